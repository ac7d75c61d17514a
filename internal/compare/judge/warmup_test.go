package judge

import (
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestWarmup(t *testing.T) {
	started := func(minute int64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) { StartGroup(s, s.Candidate, minute) }
	}
	testRule(t, Warmup, []example{
		{name: "warm", change: started(40)},
		{name: "just started", change: started(58), standing: Waiting, want: Evidence{Length: 8 * time.Minute}},
	})
}
