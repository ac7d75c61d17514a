package acceptance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

// exporters returns every fixture by name.
func exporters(t *testing.T) map[string]fixture.Exporter {
	t.Helper()
	paths, err := filepath.Glob("../../../query/testdata/exporters/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no fixtures", err)
	}
	all := map[string]fixture.Exporter{}
	for _, path := range paths {
		all[strings.TrimSuffix(filepath.Base(path), ".txt")] = fixture.Read(t, path)
	}
	return all
}

func givesKnownAnswer(t *testing.T, e fixture.Exporter, got model.Report) {
	t.Helper()
	r, verdict := got.Results[0], model.Better
	if got.Source.Profile != e.Profile || r.Baseline.Hosts != 3 || r.Candidate.Hosts != 3 {
		t.Errorf("profile %s, %d hosts against %d", got.Source.Profile, r.Baseline.Hosts, r.Candidate.Hosts)
	}
	for _, want := range e.Wants {
		c := find(t, r, want.Measure, want.Stat, want.Route)
		figures := map[string]model.Number{"change": c.Change, "baseline": c.Baseline, "candidate": c.Candidate}
		for key, figure := range figures {
			known, err := strconv.ParseFloat(want.Options[key], 64)
			tolerance := map[bool]float64{true: 0.005, false: 0.02 * known}[key == "change"]
			if want.Measure == "error_rate" {
				tolerance *= 5 // whole errors, of which each host has about 25
			}
			if err == nil && !near(figure, known, tolerance) {
				t.Errorf("%s %s %s: %s is %v, want %v", want.Measure, want.Stat, want.Route, key, figure, known)
			}
		}
		if !strings.Contains(c.Method, want.Options["method"]) {
			t.Errorf("%s %s: the method %q lacks %q", want.Measure, want.Stat, c.Method, want.Options["method"])
		}
		if state := want.Options["verdict"]; state != "" {
			verdict = model.Standing(state)
		}
	}
	if r.Verdict.State != verdict {
		t.Errorf("verdict %v, want %s", r.Verdict, verdict)
	}
}

func TestEachExporterGivesItsKnownAnswer(t *testing.T) {
	for name, e := range exporters(t) {
		if e.Native {
			continue // no file can hold it; the integration suite sends it to a server
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := fixture.File(t, fixture.New(time.Unix(1798200000, 0)).Store(e))
			givesKnownAnswer(t, e, report(t, file))
		})
	}
}

// The hosts' first step holds only seconds of their requests.
func TestAPartialFirstStepDoesNotMoveCPUPerRequest(t *testing.T) {
	e := exporters(t)["discourse_nomad"]
	givesKnownAnswer(t, e, report(t, fixture.File(t, fixture.New(time.Unix(1798200050, 0)).Store(e))))
}

func TestEachProfileHasAFixture(t *testing.T) {
	covered := map[string]bool{}
	for _, e := range exporters(t) {
		covered[e.Profile] = len(e.Wants) > 0
	}
	paths, _ := filepath.Glob("../../../query/profiles/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no profiles")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		if err != nil || strings.Contains(string(text), "total_time:") && !covered[name] {
			t.Errorf("%s has no fixture in query/testdata/exporters", name)
		}
	}
}
