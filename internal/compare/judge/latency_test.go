package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestLatency(t *testing.T) {
	testCheck(t, latency, []example{
		{name: "faster", cand: Plan{Speed: quick}, relative: -0.17},
		{name: "alike"},
		{name: "slower", cand: Plan{Speed: Steady(1.2)}, standing: result.Breached, relative: 0.2},
		{name: "four steps", minutes: 4, standing: result.Waiting, says: "Too little data: needs about 1m more"},
		{name: "few requests", minutes: 10, cand: Plan{Hosts: 1, Load: Steady(5)},
			standing: result.Waiting, says: "needs about 30m more"},
		{name: "no gain shown, and surely not 5% slower", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.92)},
			relative: -0.08},
		{name: "a small change on two hosts", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.98)},
			standing: result.Waiting, relative: -0.02, says: "waiting will not change that"},
		{name: "the same, while they restart", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.98)},
			change: deployAt(55, baseline, candidate), standing: result.Waiting, says: "2% lower, not proven yet. "},
		{name: "the same, in noise", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.98), Noise: 0.12},
			standing: result.Waiting, says: "waiting may not settle it"},
		{name: "no route in common", base: Plan{Mix: map[string]float64{"a": 1}}, cand: Plan{Mix: map[string]float64{"b": 1}},
			standing: result.Waiting, says: "no route in common"},
		{name: "slower for want of 304s", cand: Plan{Speed: Steady(1.3)}, standing: result.Suspect,
			change: answering("fast", "304", Steady(0.3), Steady(0.01)),
			says:   "status 304 is on 1.00% of requests (baseline 30.0%)"},
		{name: "a load tester flatters the baseline", cand: Plan{Speed: quick}, change: tested(baseline, 0.001),
			standing: result.Suspect, says: "on routes that the baseline gets more of"},
		{name: "far slower on a route that it gets a little less of", cand: Plan{Speed: quick}, standing: result.Breached,
			change: func(s *fleet.Snapshot) {
				addRoute(s, s.Baseline, "search", Steady(2000), 0.1)
				addRoute(s, s.Candidate, "search", Steady(1500), 0.3)
			}},
		{name: "slower on every route, in another mix", standing: result.Breached, relative: 0.3,
			cand: Plan{Speed: Steady(1.3), Mix: map[string]float64{"fast": 0.5, "slow": 0.5}}},
		{name: "slower than that explains", cand: Plan{Speed: Steady(1.7)}, standing: result.Breached,
			change: answering("fast", "304", Steady(0.3), Steady(0.01))},
	})
}
