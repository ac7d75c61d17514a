package judge

import (
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestErrors(t *testing.T) {
	none := Plan{Failing: Steady(0)}
	burst := func(m int64) float64 { return map[int64]float64{20: 0.2}[m] + 0.001 }
	// One host fails 30 more requests in each of some minutes.
	bursts := func(minutes ...int64) Plan {
		return Plan{Hosts: 1, Load: Steady(500), Failing: func(m int64) float64 {
			return map[bool]float64{true: 0.06}[slices.Contains(minutes, m)] + 0.001
		}}
	}
	testCheck(t, errorRate, []example{
		{name: "alike"},
		{name: "none at all", base: none, cand: none},
		{name: "tenfold", cand: Plan{Failing: Steady(0.01)}, standing: result.Breached, says: "1.00% (baseline 0.10%)"},
		{name: "a burst", cand: Plan{Failing: burst}, standing: result.Suspect, says: "0.43% (baseline 0.10%)"},
		{name: "a small burst that is over", minutes: 40, cand: bursts(10)},
		{name: "a small burst just now", minutes: 40, cand: bursts(30), standing: result.Suspect},
		{name: "one burst in the first minutes", minutes: 5, standing: result.Suspect,
			cand: Plan{Hosts: 1, Failing: Switching(0.021, 3, 0.0012)}},
		{name: "two small bursts", minutes: 40, cand: bursts(5, 15), standing: result.Suspect},
		{name: "as far apart as like hosts can be", base: Plan{Hosts: 3}, cand: Plan{Hosts: 3, Failing: Steady(0.00153)}},
		{name: "twice as many all along", cand: Plan{Failing: Steady(0.0021)}, standing: result.Breached},
		{name: "late in a long day", minutes: 1440, cand: Plan{Failing: Switching(0.001, 1425, 0.01)},
			standing: result.Breached, says: "1.00% (baseline 0.10%) in the last 15m"},
		{name: "a few against none", minutes: 5, base: none, cand: Plan{Hosts: 1, Load: Steady(250), Failing: Steady(0.004)},
			standing: result.Waiting, says: "needs about 5m more"},
		{name: "behind a burst in the baseline", minutes: 8, base: Plan{Failing: Switching(0.04, 1, 0.001)},
			cand: Plan{Failing: Steady(0.01)}, standing: result.Waiting},
		{name: "no status", standing: result.NotExported,
			change: onCandidate(func(_ int64, host *fleet.Host) { delete(host.Signals, fleet.Responses) })},
	})
}
