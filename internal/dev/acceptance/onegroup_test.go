package acceptance

import (
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

func TestEachExporterShowsOneGroupWithNoFlag(t *testing.T) {
	for name, e := range exporters(t) {
		if e.Native {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(time.Unix(1798200000, 0))
			w.Minutes, w.Scrape, w.Hosts = 5, time.Minute, w.Hosts[3:]
			r := report(t, fixture.File(t, w.Store(e))).Results[0]
			mean := find(t, r, "total_time", "mean", "")
			if r.Verdict.State != model.OneGroup || !near(mean.Candidate, 0.0575, 0.0001) || mean.Change.Known() {
				t.Errorf("%v, mean %v", r.Verdict, mean.Candidate)
			}
		})
	}
}
