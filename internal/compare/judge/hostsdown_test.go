package judge

import (
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestHostsDown(t *testing.T) {
	stuckIn := func(sides ...int) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for side, g := range []*fleet.Group{s.Baseline, s.Candidate} {
				EachHost(g, func(_ int64, host *fleet.Host) { host.Signals[fleet.Up] = SeriesOf(0, 60, Steady(1)) })
				down := SeriesOf(0, 60, Steady(0))
				if slices.Contains(sides, side) {
					g.Hosts["stuck"] = &fleet.Host{Name: "stuck", Signals: map[fleet.Signal]*fleet.Series{fleet.Up: down}}
				}
			}
		}
	}
	testCheck(t, hostsDown, []example{
		{name: "all up", change: stuckIn()},
		{name: "one never came up", change: stuckIn(candidate),
			standing: result.Suspect, says: "14% of recent scrapes of yjit failed: stuck"},
		{name: "one on each side", change: stuckIn(baseline, candidate)},
	})
}
