package judge

import (
	"testing"

	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestRecent(t *testing.T) {
	late := Plan{Speed: Switching(0.83, 720, 1.3)}
	testCheck(t, recent, []example{
		{name: "after 12 good hours", minutes: 735, cand: late,
			standing: result.Breached, says: "30% higher in the last 15m"},
		{name: "five minutes in", minutes: 725, cand: late,
			standing: result.Suspect, says: "30% higher in the last 5m"},
		{name: "within the host margin, but not as before", minutes: 735, cand: late,
			budget: Experiment{MaxMemoryIncrease: 0.25, HostSpread: new(0.3)}, standing: result.Suspect,
			says: "has slowed since"},
		{name: "within the host margin all along", minutes: 735, cand: Plan{Speed: Steady(1.3)},
			budget: Experiment{MaxMemoryIncrease: 0.25, HostSpread: new(0.3)}},
		{name: "a slowdown that both share", minutes: 735, base: late, cand: late},
	})
}
