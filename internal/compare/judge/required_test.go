package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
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
	testCheck(t, required, []example{
		{name: "all are there", budget: requiring(Required{true, true, true}), change: crashesCounted(true)},
		{name: "another is missing", budget: requiring(Required{Errors: true}), change: crashesCounted(false)},
		{name: "one is missing", budget: requiring(Required{true, true, true}), change: crashesCounted(false),
			standing: result.CannotTell, says: "not exported: crashes."},
	})
}
