package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestCrashes(t *testing.T) {
	testCheck(t, crashes, []example{
		{name: "none"},
		{name: "not counted", change: func(s *fleet.Snapshot) { delete(s.Origins, fleet.CrashesKey) },
			standing: result.NotExported},
		{name: "one", change: crashing(30), standing: result.Suspect, says: "1 crash (baseline 0)"},
		{name: "one, in budget", change: crashing(30), budget: Experiment{MaxCrashes: 1}},
		{
			name:   "one on each side",
			change: func(s *fleet.Snapshot) { crashing(10)(s); CrashAt(s.Baseline.Hosts["web-1"], 40) },
		},
		{name: "one loop", change: crashing(1, 2, 3, 4, 5, 7, 9, 12, 17), standing: result.Suspect, says: "--max-crashes 9"},
		{name: "eight apart, in budget", change: crashing(1, 8, 15, 22, 29, 36, 43, 50), budget: Experiment{MaxCrashes: 100}},
		{name: "a counter with no samples", standing: result.NotExported,
			change: func(s *fleet.Snapshot) { s.Origins[string(fleet.CrashesCounted)] = fleet.Origin{} }},
		{name: "eight apart", change: crashing(1, 8, 15, 22, 29, 36, 43, 50), standing: result.Breached},
		{
			name:     "two of a lone canary",
			base:     Plan{Hosts: 19},
			cand:     Plan{Hosts: 1},
			change:   crashing(10, 40),
			standing: result.Breached,
		},
	})
}
