package judge

import (
	"fmt"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestJustNow(t *testing.T) {
	// just gives news to so many hosts of each side.
	just := func(latest fleet.Latest, baselines, candidates int64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for g, n := range map[*fleet.Group]int64{s.Baseline: baselines, s.Candidate: candidates} {
				for i := range n {
					g.Hosts[fmt.Sprint(g.Name, "-", i+1)].Latest = latest
				}
			}
		}
	}
	lost, down := fleet.Latest{FailedScrapes: 1}, fleet.Latest{FailedScrapes: 2}
	crashed, restarted := fleet.Latest{Crashes: 1}, fleet.Latest{Restarted: true}
	three, many := Plan{Hosts: 3}, Plan{Hosts: 20}
	testCheck(t, justNow, []example{
		{name: "no news"},
		{name: "every host lost a scrape", cand: three, change: just(lost, 0, 3),
			standing: result.Suspect, says: "scrapes: yjit-1, yjit-2, yjit-3"},
		{name: "the only host lost a scrape", cand: Plan{Hosts: 1}, change: just(lost, 0, 1),
			standing: result.Suspect, says: "scrapes: yjit-1"},
		{name: "one of three lost one scrape", cand: three, change: just(lost, 0, 1)},
		{name: "one of three lost two", cand: three, change: just(down, 0, 1),
			standing: result.Suspect, says: "scrapes: yjit-1"},
		{name: "one of twenty lost two", cand: many, change: just(down, 0, 1)},
		{name: "down alike", change: just(down, 2, 2)},
		{name: "a page has never answered", change: func(s *fleet.Snapshot) { s.NeverAnswered = []string{"web-9"} },
			standing: result.Suspect, says: "scrapes: web-9"},
		{name: "a crash", cand: many, change: just(crashed, 0, 1),
			standing: result.Suspect, says: "yjit-1, in the candidate, just crashed"},
		{name: "a crash on each side", change: just(crashed, 1, 1)},
		{name: "a crash within the budget", change: just(crashed, 0, 1),
			budget: Experiment{MaxMemoryIncrease: 1, MaxCrashes: 1}},
		{name: "a restart", change: just(restarted, 0, 1),
			standing: result.Suspect, says: "yjit-1, in the candidate, just restarted"},
		{name: "a restart among twenty", cand: many, change: just(restarted, 0, 1)},
		{name: "the baseline restarts", change: just(restarted, 1, 0)},
	})
}
