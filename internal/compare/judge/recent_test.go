package judge

import (
	"testing"
	"time"

	. "jitdash/internal/dev/fleettest"
)

func TestRecent(t *testing.T) {
	late := Plan{Speed: Switching(0.83, 720, 1.3)}
	testRule(t, Recent, []example{
		{name: "after 12 good hours", minutes: 735, cand: late,
			standing: Breached, relative: 0.3, want: Evidence{Length: 15 * time.Minute}},
		{name: "five minutes in", minutes: 725, cand: late,
			standing: Suspect, relative: 0.3, want: Evidence{Length: 5 * time.Minute}},
		{name: "within the hosts' luck, but not as before", minutes: 735, cand: late,
			budget: Budget{MemoryIncrease: 0.25, HostSpread: 0.3}, standing: Suspect, want: Evidence{Cause: Worsened}},
		{name: "within the hosts' luck all along", minutes: 735, cand: Plan{Speed: Steady(1.3)},
			budget: Budget{MemoryIncrease: 0.25, HostSpread: 0.3}},
		{name: "a slowdown that both share", minutes: 735, base: late, cand: late},
	})
}
