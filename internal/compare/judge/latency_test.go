package judge

import (
	"testing"
	"time"

	"jitdash/internal/compare/estimate"
	. "jitdash/internal/dev/fleettest"
)

func TestLatency(t *testing.T) {
	needs := func(need estimate.Need, wait time.Duration, hosts int) Evidence {
		return Evidence{Forecast: estimate.Forecast{Need: need, Wait: wait, Hosts: hosts}}
	}
	testRule(t, Latency, []example{
		{name: "faster", cand: Plan{Speed: quick}, relative: -0.17},
		{name: "alike"},
		{name: "slower", cand: Plan{Speed: Steady(1.2)}, standing: Breached, relative: 0.2},
		{name: "four steps", minutes: 4, standing: Waiting, want: needs(estimate.MoreData, time.Minute, 0)},
		{name: "few requests", minutes: 10, cand: Plan{Hosts: 1, Load: Steady(25)},
			standing: Waiting, want: needs(estimate.MoreData, 30*time.Minute, 0)},
		{name: "a small change on two hosts", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.95)},
			standing: Waiting, relative: -0.05, want: needs(estimate.Swap, 0, 8)},
		{name: "no route in common", base: Plan{Mix: map[string]float64{"a": 1}}, cand: Plan{Mix: map[string]float64{"b": 1}},
			standing: Waiting, want: needs(estimate.CommonRoute, 0, 0)},
		{name: "slower for want of 304s", cand: Plan{Speed: Steady(1.3)}, standing: Suspect,
			change: answering("fast", "304", Steady(0.3), Steady(0.01)),
			want:   Evidence{Cause: FewerQuickAnswers, Names: []string{"304"}, Values: [2]float64{0.3, 0.01}}},
		{name: "slower than that explains", cand: Plan{Speed: Steady(1.7)}, standing: Breached,
			change: answering("fast", "304", Steady(0.3), Steady(0.01))},
	})
}
