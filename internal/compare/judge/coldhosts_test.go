package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestColdHosts(t *testing.T) {
	restarted := func(hosts int64) func(*fleet.Snapshot) {
		return onCandidate(func(i int64, host *fleet.Host) {
			if i < hosts {
				RestartAt(host, 55)
			}
		})
	}
	testCheck(t, coldHosts, []example{
		{name: "half", change: restarted(3)},
		{name: "most", change: restarted(5), standing: result.Waiting, says: "5 of 6 hosts"},
	})
}
