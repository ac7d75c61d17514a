package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestData(t *testing.T) {
	untimed := func(s *fleet.Snapshot) {
		for _, route := range s.Candidate.Routes {
			route[fleet.RubyTime].Count.Clear(Epoch+50, s.To)
		}
	}
	testCheck(t, candidateData, []example{
		{name: "two late samples", cand: Plan{LastStep: 58}},
		{name: "silent", cand: Plan{LastStep: 40},
			standing: result.CannotTell, says: "No data from yjit for 20m"},
		{name: "timings that stop", change: untimed,
			standing: result.CannotTell, says: "No Ruby time from yjit for 10m"},
	})
	testCheck(t, baselineData, []example{
		{name: "only the candidate is silent", cand: Plan{LastStep: 40}},
		{name: "idle", base: Plan{Load: Switching(600, 57, 0)},
			standing: result.CannotTell, says: "No traffic from web for 3m"},
	})
}
