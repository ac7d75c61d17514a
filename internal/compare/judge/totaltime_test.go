package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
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
	testCheck(t, totalTime, []example{
		{name: "longer waits", change: waiting(1.5), standing: result.Suspect, says: "50% higher: look at the database"},
		{name: "all of it in Ruby", cand: fleettest.Plan{Speed: fleettest.Steady(1.5)},
			standing: result.Suspect, says: "mostly in Ruby"},
		{name: "a little longer", change: waiting(1.05)},
	})
}
