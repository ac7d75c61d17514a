package released

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// A release wrote this recording of a simulated fleet, under the experiment "site" of testdata/stored/config.yaml.
// It also wrote saved.yaml there. With those in arms/, the config files and profiles use every key that is released.
const recording = "testdata/stored/recording.om.gz"

// summary reports on a source, and spells what each stored setting should have led to.
func summary(t *testing.T, args ...string) []string {
	t.Helper()
	out, errs, code := run(t, append([]string{"report", "--format", "json"}, args...)...)
	var report model.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || code != 0 {
		t.Fatalf("exit %d: %s%v", code, errs, err)
	}
	r := report.Results[0]
	lines := []string{
		fmt.Sprint("schema ", report.Schema, ", profile ", report.Source.Profile, ", split ", r.Split),
		r.Candidate.Selector + " against " + r.Baseline.Selector,
		fmt.Sprint(r.Window.Start.Unix(), " to ", r.Window.End.Unix(), " by ", r.StepSeconds),
		fmt.Sprint(r.Verdict.State, ", memory ", r.Guardrails.Memory),
	}
	for _, measure := range []string{"total_time", "ruby_time", "memory", "cache_hits"} {
		if c := r.Find(measure, "mean", ""); c != nil {
			lines = append(lines, fmt.Sprintf("%s %.3g %s %+.0f%%", measure, c.Baseline, c.Unit, 100*c.Change))
		}
	}
	return lines
}

var wantSummary = []string{
	"schema 1, profile site, split map[region:eu]",
	`{variant="yjit"} against {variant="interp"}`,
	"1798198200 to 1798200000 by 120",
	"better, memory ok",
	"total_time 0.07 seconds -18%",
	"ruby_time 0.05 seconds -25%",
	"memory 1.07e+09 bytes +10%",
	"cache_hits 27 per_second +0%",
}

func TestTheRecordingOpensWhole(t *testing.T) {
	if diff := cmp.Diff(wantSummary, summary(t, recording)); diff != "" {
		t.Error(diff)
	}
}

// installed copies a folder of stored files, points them at a server that holds its recording, and returns the
// config file. The server asks for the headers that are given.
func installed(t *testing.T, folder string, headers map[string]string) string {
	store := embedded.New()
	must(t, store.Load(t.Context(), folder+"/recording.om.gz", nil))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			if r.Header.Get(name) != value {
				http.Error(w, "the config file's credentials are missing", http.StatusUnauthorized)
				return
			}
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	files, err := filepath.Glob(folder + "/*.yaml")
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		moved := strings.ReplaceAll(string(text), "http://prometheus.invalid:9090", server.URL)
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(file)), []byte(moved), 0o600))
	}
	return filepath.Join(dir, "config.yaml")
}

func installedSite(t *testing.T) string {
	return installed(t, "testdata/stored", map[string]string{"X-Scope-OrgID": "site", "Authorization": "Bearer made-up"})
}

func TestTheConfigFileAndProfileOpenWhole(t *testing.T) {
	if diff := cmp.Diff(wantSummary, summary(t, "--config", installedSite(t), "--experiment", "site")); diff != "" {
		t.Error(diff)
	}
}

func TestTheSavedChoiceApplies(t *testing.T) {
	// Discovery would have them the other way round.
	const want = `{variant="interp"} against {variant="yjit"}`
	if got := summary(t, "--config", installedSite(t))[1]; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
