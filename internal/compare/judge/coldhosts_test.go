package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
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
	testRule(t, ColdHosts, []example{
		{name: "half", change: restarted(3)},
		{name: "most", change: restarted(5), standing: Waiting, want: Evidence{Values: [2]float64{5, 6}}},
	})
}
