package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestWarmup(t *testing.T) {
	started := func(minute int64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) { StartGroup(s, s.Candidate, minute) }
	}
	testCheck(t, warmup, []example{
		{name: "warm", change: started(40)},
		{name: "just started", change: started(58), standing: result.Waiting, says: "8m left"},
	})
}
