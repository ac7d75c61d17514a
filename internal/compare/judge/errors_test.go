package judge

import (
	"slices"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestErrors(t *testing.T) {
	none, tenfold := Plan{Failing: Steady(0)}, [2]float64{0.001, 0.01}
	burst := func(m int64) float64 { return map[int64]float64{20: 0.2}[m] + 0.001 }
	// One host fails 30 more requests in each of some minutes.
	bursts := func(minutes ...int64) Plan {
		return Plan{Hosts: 1, Load: Steady(500), Failing: func(m int64) float64 {
			return map[bool]float64{true: 0.06}[slices.Contains(minutes, m)] + 0.001
		}}
	}
	testRule(t, Errors, []example{
		{name: "alike", want: Evidence{Values: [2]float64{0.001, 0.001}}},
		{name: "none at all", base: none, cand: none},
		{name: "tenfold", cand: Plan{Failing: Steady(0.01)}, standing: Breached, want: Evidence{Values: tenfold}},
		{name: "a burst", cand: Plan{Failing: burst}, standing: Suspect, want: Evidence{Values: [2]float64{0.001, 0.00433}}},
		{name: "a small burst that is over", minutes: 40, cand: bursts(10)},
		{name: "a small burst just now", minutes: 40, cand: bursts(30), standing: Suspect},
		{name: "two small bursts", minutes: 40, cand: bursts(5, 15), standing: Suspect},
		{name: "as far apart as like hosts can be", base: Plan{Hosts: 3}, cand: Plan{Hosts: 3, Failing: Steady(0.00153)}},
		{name: "twice as many all along", cand: Plan{Failing: Steady(0.0021)}, standing: Breached},
		{name: "late in a long day", minutes: 1440, cand: Plan{Failing: Switching(0.001, 1425, 0.01)},
			standing: Breached, want: Evidence{Values: tenfold, Length: 15 * time.Minute}},
		{name: "a few against none", minutes: 5, base: none, cand: Plan{Hosts: 1, Load: Steady(250), Failing: Steady(0.004)},
			standing: Waiting, want: Evidence{Length: 5 * time.Minute}},
		{name: "behind a burst in the baseline", minutes: 8, base: Plan{Failing: Switching(0.04, 1, 0.001)},
			cand: Plan{Failing: Steady(0.01)}, standing: Waiting},
		{name: "no status", standing: NotExported,
			change: onCandidate(func(_ int64, host *fleet.Host) { delete(host.Signals, fleet.Responses) })},
	})
}
