package judge

import (
	"testing"

	. "jitdash/internal/dev/fleettest"
)

func TestBothFailing(t *testing.T) {
	outage, over := Plan{Failing: Switching(0.001, 30, 1)}, Plan{Failing: Switching(1, 30, 0.001)}
	testRule(t, BothFailing, []example{
		{name: "an outage", base: outage, cand: outage, standing: Suspect, want: Evidence{Amount: 1}},
		{name: "one that is over", base: over, cand: over},
	})
}
