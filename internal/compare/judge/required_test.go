package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
)

func TestRequired(t *testing.T) {
	requiring := func(g Guardrails) Budget { return Budget{MemoryIncrease: 0.25, Require: g} }
	crashesCounted := func(counted bool) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			if s.Origins[fleet.CrashesKey] = (fleet.Origin{Method: "a counter"}); !counted {
				delete(s.Origins, fleet.CrashesKey)
			}
		}
	}
	testRule(t, Required, []example{
		{name: "all are there", budget: requiring(Guardrails{true, true, true}), change: crashesCounted(true)},
		{name: "another is missing", budget: requiring(Guardrails{Errors: true}), change: crashesCounted(false)},
		{name: "one is missing", budget: requiring(Guardrails{true, true, true}), change: crashesCounted(false),
			standing: CannotTell, want: Evidence{Names: []string{"crashes"}}},
	})
}
