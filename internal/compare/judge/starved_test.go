package judge

import (
	"testing"

	. "jitdash/internal/dev/fleettest"
)

func TestStarved(t *testing.T) {
	dropped := Plan{Load: Switching(600, 35, 3)}
	testRule(t, Starved, []example{
		{name: "dropped", cand: dropped, standing: Suspect, want: Evidence{Values: [2]float64{0.369, 3.0 / 603}}},
		{name: "a quiet night", base: dropped, cand: dropped},
		{name: "always small", cand: Plan{Load: Steady(3)}},
	})
}
