package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fleettest"
)

func TestTotalTime(t *testing.T) {
	waiting := func(factor float32) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for _, route := range s.Candidate.Routes {
				for i := range route[fleet.TotalTime].Sum.Values {
					route[fleet.TotalTime].Sum.Values[i] *= factor
				}
			}
		}
	}
	testRule(t, TotalTime, []example{
		{name: "longer waits", change: waiting(1.5), standing: Suspect, relative: 0.5},
		{name: "all of it in Ruby", cand: fleettest.Plan{Speed: fleettest.Steady(1.5)},
			standing: Suspect, want: Evidence{Cause: InRuby}},
		{name: "a little longer", change: waiting(1.05)},
	})
}
