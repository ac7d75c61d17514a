package judge

import (
	"testing"

	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestBothFailing(t *testing.T) {
	outage, over := Plan{Failing: Switching(0.001, 30, 1)}, Plan{Failing: Switching(1, 30, 0.001)}
	testCheck(t, bothFailing, []example{
		{name: "an outage", base: outage, cand: outage, standing: result.Suspect, says: "100% of requests fail"},
		{name: "one that is over", base: over, cand: over},
	})
}
