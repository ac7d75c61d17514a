package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// scaling multiplies one time of each of the candidate's routes.
func scaling(measure fleet.Measure, factor float32) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for _, route := range s.Candidate.Routes {
			for i := range route[measure].Sum.Values {
				route[measure].Sum.Values[i] *= factor
			}
		}
	}
}

func TestTotalTime(t *testing.T) {
	queueing := func(seconds float64, byRoute bool) Plan { return Plan{Queue: Steady(seconds), QueueByRoute: byRoute} }
	jobs := func(s *fleet.Snapshot) { s.Jobs = true }
	testCheck(t, totalTime, []example{
		{name: "longer waits", change: scaling(fleet.TotalTime, 1.5),
			standing: result.Breached, says: "Total time 50% higher"},
		{name: "all of it in Ruby", cand: Plan{Speed: Steady(1.5)}, standing: result.Breached, says: "mostly in Ruby"},
		{name: "perhaps too long", change: scaling(fleet.TotalTime, 1.11), standing: result.Suspect},
		{name: "perhaps not", change: scaling(fleet.TotalTime, 1.09),
			standing: result.Waiting, says: "not proven under +10%"},
		{name: "a little longer", change: scaling(fleet.TotalTime, 1.05)},
		// A request takes 192 ms.
		{name: "a longer queue", base: queueing(0.002, false), cand: queueing(0.080, false),
			standing: result.Breached, says: "Response time 40% higher", relative: 0.403},
		{name: "the same by route", base: queueing(0.002, true), cand: queueing(0.080, true),
			standing: result.Breached, says: "Response time 40% higher"},
		{name: "a queue that is four times a short one", base: queueing(0.001, false), cand: queueing(0.004, false)},
		{name: "jobs share their queue", base: queueing(0.002, true), cand: queueing(0.080, true), change: jobs},
		{name: "only the baseline's is known", base: queueing(0.002, false),
			standing: result.CannotTell, says: "No queue time from yjit"},
		{name: "only the candidate's is", cand: queueing(0.002, false)},
	})
}

func TestRubyTimeMustAgreeWithTotalTime(t *testing.T) {
	derived := func(s *fleet.Snapshot) { s.RubyTimeDerived = true }
	for name, c := range map[string]struct {
		example
		want fleet.Measure
	}{
		"the candidate counts its waits twice": {
			example{change: together(derived, scaling(fleet.RubyTime, 0.7))}, fleet.TotalTime,
		},
		"it counts none": {example{change: together(derived, scaling(fleet.RubyTime, 1.3))}, fleet.TotalTime},
		"both fall":      {example{cand: Plan{Speed: quick}, change: derived}, fleet.RubyTime},
		"the waits grow a little": {
			example{cand: Plan{Speed: quick}, change: together(derived, scaling(fleet.TotalTime, 1.03))}, fleet.RubyTime,
		},
		"CPU time is measured": {example{change: scaling(fleet.RubyTime, 0.7)}, fleet.RubyTime},
	} {
		if got := c.judge().study.Deciding; got != c.want {
			t.Errorf("%s: %s decides, want %s", name, got, c.want)
		}
	}
}
