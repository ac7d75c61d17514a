package judge

import (
	"testing"

	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestStarved(t *testing.T) {
	dropped := Plan{Load: Switching(600, 35, 3)}
	testCheck(t, starved, []example{
		{name: "dropped", cand: dropped, standing: result.Suspect, says: "fallen to 0.50% of all, from 36.9%"},
		{name: "a quiet night", base: dropped, cand: dropped},
		{name: "always small", cand: Plan{Load: Steady(3)}},
	})
}
