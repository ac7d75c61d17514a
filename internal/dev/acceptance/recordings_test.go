package acceptance

import (
	"path/filepath"
	"slices"
	"testing"

	"jitdash/model"
)

type recording struct {
	name, candidate string
	twins           [2]string // selectors of two groups that are alike
	means, medians  []string  // the measures that its exporter can give
}

var recordings = []recording{
	{"discourse", `{task_group="web-yjit"}`, [2]string{"task_group=web", "task_group=web-b"},
		[]string{"total_time", "ruby_time"}, []string{"total_time", "ruby_time"}},
	{"prometheus_exporter", `{yjit="true"}`, [2]string{"yjit=false,pool=a", "yjit=false,pool=b"},
		[]string{"total_time", "ruby_time"}, []string{"total_time"}},
	{"yabeda", `{variant="yjit"}`, [2]string{"variant=interp", "variant=interp2"},
		[]string{"total_time"}, []string{"total_time"}},
}

func (r recording) file() string { return filepath.Join("testdata", r.name+".om.gz") }

// The window in which the machine was quiet, and the true changes in it.
var (
	quiet       = []string{"--warmup", "0", "--since", "1798199230.884", "--until", "1798200671.137"}
	trueMeans   = map[string]float64{"total_time": -0.2059, "ruby_time": -0.3651}
	trueMedians = map[string]map[string]float64{
		"total_time": {"topics#show": -0.2141, "list#latest": -0.2382, "users#show": -0.2425,
			"categories#categories_and_latest": -0.2872},
		"ruby_time": {"topics#show": -0.4135, "list#latest": -0.4212, "users#show": -0.4998,
			"categories#categories_and_latest": -0.4497},
	}
)

// holdsTruth checks a source that holds the recording, and returns its report.
func (rec recording) holdsTruth(t *testing.T, source string) model.Report {
	t.Helper()
	got := report(t, append([]string{source}, quiet...)...)
	r := got.Results[0]
	found := len(got.Results) == 1 && got.Source.Profile == rec.name && r.Candidate.Selector == rec.candidate
	if !found || r.Verdict.State != model.Better {
		t.Fatalf("profile %s, candidate %s, verdict %v", got.Source.Profile, r.Candidate.Selector, r.Verdict)
	}
	for _, measure := range rec.means {
		c, truth := find(t, r, measure, "mean", ""), model.Number(trueMeans[measure])
		if !near(c.Change, float64(truth), 0.015) || !(c.Low < truth && truth < c.High) {
			t.Errorf("%s: %v in [%v, %v], and the truth is %v", measure, c.Change, c.Low, c.High, truth)
		}
	}
	for _, measure := range rec.medians {
		for route, truth := range trueMedians[measure] {
			if c := find(t, r, measure, "p50", route); !near(c.Change, truth, 0.06) {
				t.Errorf("%s p50 of %s: %v, and the truth is %v", measure, route, c.Change, truth)
			}
		}
	}
	twins := []string{source, "--baseline", rec.twins[0], "--candidate", rec.twins[1]}
	same := report(t, append(twins, quiet...)...).Results[0]
	if state := same.Verdict.State; state != model.Undecided && state != model.NoChange {
		t.Errorf("identical groups: %v", same.Verdict)
	}
	return got
}

func TestRecordingsGiveTheTruth(t *testing.T) {
	for _, rec := range recordings {
		t.Run(rec.name, func(t *testing.T) {
			t.Parallel()
			rec.holdsTruth(t, rec.file())
			if verdict := report(t, rec.file()).Results[0].Verdict; verdict.State != model.Better {
				t.Errorf("with no flags: %v", verdict)
			}
		})
	}
}

// recordAndReplay records a comparison, and reports on both the source and the recording alone.
func recordAndReplay(t *testing.T, args ...string) (path string, original, replay model.Report) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "saved.om.gz")
	if _, errs, code := run(t, append([]string{"record", "--output", path}, args...)...); code != 0 {
		t.Fatalf("record exited %d: %s", code, errs)
	}
	return path, report(t, args...), report(t, path)
}

func replayed(t *testing.T, args ...string) {
	t.Helper()
	_, original, replay := recordAndReplay(t, args...)
	agree(t, original, replay, 0.001, nil)
	if original.Source.Simulated != replay.Source.Simulated {
		t.Errorf("simulated: %v, and in the replay %v", original.Source.Simulated, replay.Source.Simulated)
	}
}

func TestRecordReplays(t *testing.T) {
	t.Parallel()
	replayed(t, recordings[1].file())
	replayed(t, slices.Concat([]string{recordings[2].file(), "--max-memory-increase", "1%"}, quiet)...)
}
