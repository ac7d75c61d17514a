package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestRedeploy(t *testing.T) {
	deploy := onCandidate(func(_ int64, host *fleet.Host) { RestartAt(host, 215) })
	testCheck(t, redeploy, []example{
		{name: "the gain has gone", minutes: 240, cand: Plan{Speed: Switching(0.7, 215, 1.08)}, change: deploy,
			standing: result.Suspect, says: "since the deploy at 00:55 UTC"},
		{name: "it lasts", minutes: 240, cand: Plan{Speed: Steady(0.7)}, change: deploy},
	})
}
