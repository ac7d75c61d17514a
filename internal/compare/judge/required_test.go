package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestRequired(t *testing.T) {
	requiring := func(g Required) Experiment { return Experiment{MaxMemoryIncrease: 0.25, Require: g} }
	crashesCounted := func(counted bool) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			s.Origins[fleet.CrashesKey] = fleet.Origin{Method: "a counter"}
			if !counted {
				delete(s.Origins, fleet.CrashesKey)
			}
		}
	}
	noStatuses := onCandidate(func(_ int64, host *fleet.Host) {
		delete(host.Signals, fleet.Responses)
		delete(host.Signals, fleet.Errors)
	})
	testCheck(t, required, []example{
		{name: "all are there", budget: requiring(Required{true, true, true}), change: crashesCounted(true)},
		{name: "another is missing", budget: requiring(Required{Errors: true}), change: crashesCounted(false)},
		{name: "one is missing", budget: requiring(Required{true, true, true}), change: crashesCounted(false),
			standing: result.CannotTell, says: "not exported: crashes."},
		{name: "errors are missing", budget: requiring(Required{Errors: true}), change: noStatuses,
			standing: result.CannotTell, says: "give --require none"},
		{name: "the candidate is silent", budget: requiring(Required{Errors: true}), cand: Plan{LastStep: 40},
			change: noStatuses},
	})
}
