package judge

import (
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestData(t *testing.T) {
	untimed := func(s *fleet.Snapshot) {
		for _, route := range s.Candidate.Routes {
			route[fleet.RubyTime].Count.Clear(Epoch+50, s.To)
		}
	}
	testRule(t, CandidateData, []example{
		{name: "two late samples", cand: Plan{LastStep: 58}},
		{name: "silent", cand: Plan{LastStep: 40},
			standing: CannotTell, want: Evidence{Cause: NoSamples, Side: candidate, Length: 20 * time.Minute}},
		{name: "timings that stop", change: untimed,
			standing: CannotTell, want: Evidence{Cause: NoTimings, Side: candidate, Length: 10 * time.Minute}},
	})
	testRule(t, BaselineData, []example{
		{name: "only the candidate is silent", cand: Plan{LastStep: 40}},
		{name: "idle", base: Plan{Load: Switching(600, 57, 0)},
			standing: CannotTell, want: Evidence{Cause: NoTraffic, Length: 3 * time.Minute}},
	})
}
