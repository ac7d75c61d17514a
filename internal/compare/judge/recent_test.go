package judge

import (
	"testing"

	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// between is a course that has another value for some minutes.
func between(usual float64, from, to int64, value float64) Course {
	return func(m int64) float64 { return map[bool]float64{true: value, false: usual}[from <= m && m < to] }
}

func TestRecent(t *testing.T) {
	late, farApart := Plan{Speed: Switching(0.83, 720, 1.3)}, Experiment{HostSpread: new(0.6)}
	buckets := Plan{Edges: DefaultEdges}
	testCheck(t, recent, []example{
		{name: "after 12 good hours", minutes: 735, cand: late,
			standing: result.Breached, says: "30% higher in the last 15m"},
		{name: "five minutes in", minutes: 725, cand: late,
			standing: result.Suspect, says: "30% higher in the last 5m"},
		{name: "less, for an hour", minutes: 780, cand: Plan{Speed: Switching(0.83, 720, 1.12)},
			standing: result.Breached, says: "12% higher in the last 1h"},
		{name: "as little as hosts drift", minutes: 780, cand: Plan{Speed: Switching(0.83, 720, 1.09)},
			standing: result.Suspect, says: "9% higher in the last 1h"},
		{name: "a little, for 15 minutes", minutes: 735, cand: Plan{Speed: Switching(0.83, 720, 1.09)}},
		{name: "it has passed, and is remembered", minutes: 735, cand: Plan{Speed: between(0.83, 100, 120, 1.3)},
			standing: result.Breached, says: "in the 15m to 23:14 UTC. That stands until a deploy"},
		{name: "three minutes are not", minutes: 735, cand: Plan{Speed: between(0.83, 100, 103, 2)}},
		{name: "within the host margin, but not as before", minutes: 735, cand: late, budget: farApart,
			standing: result.Suspect, says: "has changed since"},
		{name: "within the host margin all along", minutes: 735, cand: Plan{Speed: Steady(1.3)}, budget: farApart},
		{name: "a slowdown that both share", minutes: 735, base: late, cand: late},

		{name: "a queue", minutes: 735, base: Plan{Queue: Steady(0.002)}, cand: Plan{Queue: Switching(0.002, 720, 0.1)},
			standing: result.Breached, says: "Response time 51% higher in the last 15m"},
		{name: "CPU", minutes: 735, cand: Plan{OtherCPU: Switching(0, 720, 0.072)},
			standing: result.Breached, says: "CPU per request 50% higher in the last 15m"},
		{name: "stalls", minutes: 735, base: buckets, cand: buckets, change: stalling(Steady(0), Switching(0, 720, 0.02)),
			standing: result.Breached, says: "take over 2.50s (baseline 0.011%) in the last 15m"},
	})
}
