package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestMemory(t *testing.T) {
	using := func(size float64) Plan { return Plan{Memory: Steady(size * MiB)} }
	unlikeAges := func(s *fleet.Snapshot) { StartGroup(s, s.Baseline, -3*1440); StartGroup(s, s.Candidate, 0) }
	testCheck(t, memory, []example{
		{name: "in budget", cand: using(2360), relative: 0.18},
		{name: "just over", cand: using(2540), standing: result.Suspect, relative: 0.27},
		{name: "far over", cand: using(3200), standing: result.Breached, relative: 0.6},
		{name: "far over, at another age", cand: using(3200), change: unlikeAges,
			standing: result.Suspect, says: "of similar age"},
		{name: "a larger budget", cand: using(3200), budget: Experiment{MaxMemoryIncrease: 0.7}},
		{name: "not exported", change: func(s *fleet.Snapshot) { delete(s.Origins, "pss") }, standing: result.NotExported},
		{name: "within a size", cand: Plan{Memory: Steady(2900 * MiB)}, budget: Experiment{MaxMemoryBytes: 1000 * MiB}},
		{name: "over a size", cand: Plan{Memory: Steady(2400 * MiB)}, standing: result.Breached,
			budget: Experiment{MaxMemoryIncrease: 0.25, MaxMemoryBytes: 100 * MiB}},
		{name: "fewer, larger workers", base: Plan{Workers: 4}, cand: Plan{Workers: 2}, change: byRSS},
		{name: "more workers of the same size", cand: Plan{Workers: 4, Memory: Steady(4000 * MiB)}, change: byRSS,
			standing: result.Breached, relative: 1},
	})
}

// byRSS leaves the hosts with no PSS, and the same figures as RSS.
func byRSS(s *fleet.Snapshot) {
	s.Origins[string(fleet.RSS)] = s.Origins[string(fleet.PSS)]
	delete(s.Origins, string(fleet.PSS))
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		for _, host := range g.Hosts {
			for _, p := range host.Processes {
				p.Signals[fleet.RSS] = p.Signals[fleet.PSS]
			}
		}
	}
}
