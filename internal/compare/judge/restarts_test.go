package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// killed restarts hosts in turn as their liveness probes would, which is no deploy.
func killed(hosts int64) func(*fleet.Snapshot) {
	return onCandidate(func(i int64, host *fleet.Host) {
		if i < hosts {
			RestartAt(host, 20+i)
			host.Signals[fleet.Restarts] = SeriesOf(20+i, 21+i, Steady(1))
		}
	})
}

func TestRestarts(t *testing.T) {
	testCheck(t, restarts, []example{
		{name: "one", change: killed(1)},
		{name: "six", change: killed(6), standing: result.Suspect,
			says: "6 unexplained restarts (baseline 0): find the cause, or accept them with --max-crashes 5"},
		{name: "six, accepted", change: killed(6), budget: Experiment{MaxCrashes: 5}},
		{name: "a deploy", change: onCandidate(func(i int64, host *fleet.Host) { RestartAt(host, 20+i) })},
	})
}
