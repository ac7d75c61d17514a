package table

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
)

// ClearDetails removes some steps from the series that the plan calls details.
func (t *Table) ClearDetails(steps fleet.Span) {
	gone := func(s *fleet.Series) bool {
		s.Clear(steps.From, steps.To)
		return s.Empty()
	}
	for _, host := range t.Hosts() {
		for _, process := range host.Processes {
			maps.DeleteFunc(process.Signals, func(signal fleet.Signal, s *fleet.Series) bool {
				return t.plan.IsDetail(string(signal)) && gone(s)
			})
		}
	}
	for _, m := range t.plan.BucketMeasures(true) {
		for _, g := range t.Groups() {
			for _, route := range g.Routes {
				if timing := route[m]; timing != nil {
					timing.Buckets = slices.DeleteFunc(timing.Buckets, func(b fleet.Bucket) bool { return gone(b.Count) })
				}
			}
		}
	}
}

// JudgesWithoutDetails reports whether the verdict can do without them. Its tail is judged
// by Ruby time's buckets unless every group has those of total time, with the same edges.
func (t *Table) JudgesWithoutDetails() bool {
	if !t.plan.IsDetail(fleet.RubyTime.BucketsKey()) {
		return true
	}
	var layout []fleet.Bucket
	for _, g := range t.Groups() {
		found := false
		for _, route := range g.Routes {
			total := route[fleet.TotalTime]
			if total == nil || len(total.Buckets) < 2 {
				continue
			}
			found = true
			if layout == nil {
				layout = total.Buckets
			}
			if !slices.EqualFunc(layout, total.Buckets, func(a, b fleet.Bucket) bool { return a.Upper == b.Upper }) {
				return false
			}
		}
		if !found {
			return false
		}
	}
	return true
}
