package judge

import (
	"testing"

	. "jitdash/internal/dev/fleettest"
	"jitdash/internal/fleet"
)

func TestMemory(t *testing.T) {
	using := func(size float64) Plan { return Plan{Memory: Steady(size * MiB)} }
	unlikeAges := func(s *fleet.Snapshot) { StartGroup(s, s.Baseline, -3*1440); StartGroup(s, s.Candidate, 0) }
	testRule(t, Memory, []example{
		{name: "in budget", cand: using(2360), relative: 0.18},
		{name: "just over", cand: using(2540), standing: Suspect, relative: 0.27},
		{name: "far over", cand: using(3200), standing: Breached, relative: 0.6},
		{name: "far over, at another age", cand: using(3200), change: unlikeAges,
			standing: Suspect, want: Evidence{Cause: UnlikeAges}},
		{name: "a larger budget", cand: using(3200), budget: Budget{MemoryIncrease: 0.7}},
		{name: "not exported", change: func(s *fleet.Snapshot) { delete(s.Origins, "pss") }, standing: NotExported},
	})
}
