package judge

import (
	"cmp"
	"math"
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
	missing := func(m int64) float64 { return float64(min(m%3, 1)) }
	testCheck(t, hostsDown, []example{
		{name: "all up", change: stuckIn()},
		{name: "one never came up", change: stuckIn(candidate),
			standing: result.Suspect, says: "yjit failed scrapes for 14% of the last 1h: stuck"},
		{name: "one among many", cand: Plan{Hosts: 30}, change: stuckIn(candidate),
			standing: result.Suspect, says: "stuck failed scrapes for 98% of the last 1h"},
		{name: "one on each side", change: stuckIn(baseline, candidate)},
		{name: "single scrapes are lost",
			change: onCandidate(func(_ int64, host *fleet.Host) { host.Signals[fleet.Up] = SeriesOf(0, 60, missing) })},
	})
}

func TestStarved(t *testing.T) {
	dropped := Plan{Load: Switching(600, 35, 3)}
	// freezing stops so many of the candidate's hosts, in turn, for 2 minutes in every 10.
	freezing := func(hosts int64) func(*fleet.Snapshot) {
		return onCandidate(func(i int64, host *fleet.Host) {
			for m := int64(0); m < 60 && i < hosts; m++ {
				if (m+2*i)%10 < 2 {
					host.Signals[fleet.Requests].Set(Epoch+m, 0)
				}
			}
		})
	}
	testCheck(t, starved, []example{
		{name: "dropped", cand: dropped, standing: result.Suspect, says: "yjit served almost nothing for 42% of the last 1h"},
		{name: "all hang now and then", change: freezing(6),
			standing: result.Suspect, says: "for 20% of the last 1h: yjit-1"},
		{name: "one does", change: freezing(1), standing: result.Suspect, says: "yjit-1 served almost nothing for 20%"},
		{name: "a quiet night", base: dropped, cand: dropped},
		{name: "always small", cand: Plan{Load: Steady(3)}},
		{name: "a ramp up", base: Plan{Load: Switching(1100, 30, 100)}, cand: Plan{Load: Switching(100, 30, 1100)}},
		{name: "too quiet to tell", base: Plan{Load: Steady(4)}, cand: Plan{Load: Steady(4)}, change: freezing(6)},
	})
}

func TestHostErrors(t *testing.T) {
	many := Plan{Hosts: 30}
	// failing gives one host of a side so many errors among its 600 requests a step.
	failing := func(host string, errors Course) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			cmp.Or(s.Baseline.Hosts[host], s.Candidate.Hosts[host]).Signals[fleet.Errors] = SeriesOf(0, 60, errors)
		}
	}
	ignored := func(s *fleet.Snapshot) {
		s.IgnoredRoutes = []string{"slow"}
		responsesOf(s.Candidate, "slow").Errors = SeriesOf(0, 60, Steady(11))
	}
	testCheck(t, hostErrors, []example{
		{name: "one among many", cand: many, change: failing("yjit-1", Steady(12)),
			standing: result.Suspect, says: "yjit-1 had many errors for 100% of the last 1h"},
		{name: "a burst", cand: many, change: failing("yjit-1", between(0.6, 50, 53, 100))},
		{name: "two bursts", cand: many, change: failing("yjit-1", func(m int64) float64 {
			return between(0.6, 10, 13, 10)(m) + between(0, 30, 33, 10)(m)
		})},
		{name: "one on each side", cand: many, change: together(failing("yjit-1", Steady(12)), failing("web-1", Steady(12)))},
		{name: "an outage of both", base: Plan{Failing: between(0, 30, 45, 0.5)},
			cand: Plan{Failing: between(0, 30, 45, 0.5)}},
		{name: "on an ignored route", cand: Plan{Hosts: 1}, change: together(failing("yjit-1", Steady(12)), ignored)},
	})
}

func TestHoles(t *testing.T) {
	gap := func(from, to int64) Plan {
		load := map[bool]float64{true: math.NaN(), false: 600}
		return Plan{Load: func(m int64) float64 { return load[from <= m && m < to] }}
	}
	testCheck(t, holes, []example{
		{name: "a few lost scrapes", cand: gap(20, 23)},
		{name: "a long hole", cand: gap(20, 40), standing: result.Suspect, says: "no data for 33% of the last 1h"},
		{name: "late in a long day", minutes: 1440, cand: gap(1400, 1420), standing: result.Suspect},
		{name: "the server was down", base: gap(20, 40), cand: gap(20, 40)},
		{name: "and has just come back", base: gap(20, 57), cand: gap(20, 57),
			standing: result.Waiting, says: "needs 2m more"},
		{name: "in the baseline", base: gap(20, 40)},
	})
}
