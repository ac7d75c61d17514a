//go:build integration

package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// Four applications on one server: one that was never compared, one that was rolled out, one that was switched
// off under the same labels, and one whose candidate went silent.
func TestOneGroupAndEndingsOnRealServers(t *testing.T) {
	w := fixture.New(time.Now())
	w.Minutes = 60
	off := runs("web-1b", "canary", 40, 0)
	off.Candidate = false
	stories := map[string][]fixture.Host{
		"alone":  {runs("web-1a", "yjit", 0, 0), runs("web-1b", "yjit", 0, 0)},
		"rolled": {runs("web-1a", "interp", 0, 40), runs("web-1a", "yjit", 40, 0), runs("web-1b", "yjit", 0, 0)},
		"undone": {runs("web-1a", "stable", 0, 0), runs("web-1b", "canary", 0, 40), off},
		"died":   {runs("web-1a", "interp", 0, 0), runs("web-1b", "yjit", 0, 40)},
	}
	store := embedded.New()
	for job, hosts := range stories {
		w.Hosts = hosts
		w.Play(fixture.Parse(t, strings.NewReplacer("shop", job, "$host", job+"-$host").Replace(gauged)),
			func(s fixture.Sample) { store.Append(s.Labels, s.Time.UnixMilli(), s.Value) })
	}
	file := fixture.File(t, store)
	for _, kind := range testserver.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			url := testserver.Load(t, kind, file).URL
			for job, want := range map[string]string{
				"alone":  "2 ONE GROUP  The JIT is on in 2 of 2 workers; nothing to compare",
				"rolled": "2 ONE GROUP  The JIT is on in 2 of 2 workers since",
				"undone": "2 ONE GROUP  The JIT is off in 2 of 2 workers since",
				"died":   "3 CANNOT TELL  No data from yjit",
			} {
				out, errs, code := run(t, "check", url, "--filter", "job="+job, "--until", fmt.Sprint(w.End.Unix()))
				if got := fmt.Sprint(code, " ", out); !strings.HasPrefix(got, want) {
					t.Errorf("%s: %s%s", job, got, errs)
				}
			}
			_, original, replay := recordAndReplay(t, url, "--filter", "job=rolled", "--until", fmt.Sprint(w.End.Unix()))
			for _, r := range []model.Report{original, replay} {
				last, _ := r.LastComparison()
				if len(last.Results) != 1 || last.Results[0].Window.Start.After(w.At(2)) ||
					!near(last.Results[0].Deciding().Change, -0.25, 0.01) ||
					!near(r.Results[0].Deciding().Candidate, 0.0375, 0.001) {
					t.Errorf("from %s: %v, and last %v", r.Source.Kind, r.Results[0].Verdict, last.Results)
				}
			}
		})
	}
}
