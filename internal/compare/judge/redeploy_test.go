package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestRedeploy(t *testing.T) {
	deploy := onCandidate(func(_ int64, host *fleet.Host) { RestartAt(host, 215) })
	testRule(t, Redeploy, []example{
		{name: "the gain has gone", minutes: 240, cand: Plan{Speed: Switching(0.7, 215, 1.08)}, change: deploy,
			standing: Suspect, want: Evidence{Time: At(215)}},
		{name: "it lasts", minutes: 240, cand: Plan{Speed: Steady(0.7)}, change: deploy},
	})
}
