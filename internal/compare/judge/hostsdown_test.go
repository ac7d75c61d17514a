package judge

import (
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestHostsDown(t *testing.T) {
	stuckIn := func(sides ...int) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for side, g := range []*fleet.Group{s.Baseline, s.Candidate} {
				EachHost(g, func(_ int64, host *fleet.Host) { host.Signals[fleet.Up] = SeriesOf(0, 60, Steady(1)) })
				if down := SeriesOf(0, 60, Steady(0)); slices.Contains(sides, side) {
					g.Hosts["stuck"] = &fleet.Host{Name: "stuck", Signals: map[fleet.Signal]*fleet.Series{fleet.Up: down}}
				}
			}
		}
	}
	testRule(t, HostsDown, []example{
		{name: "all up", change: stuckIn()},
		{name: "one never came up", change: stuckIn(candidate),
			standing: Suspect, want: Evidence{Amount: 1.0 / 7, Names: []string{"stuck"}}},
		{name: "one on each side", change: stuckIn(baseline, candidate)},
	})
}
