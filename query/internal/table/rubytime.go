package table

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// whyNoRubyTime reports whether Ruby time, derived as total time less the waits, would be wrong.
func (t *Table) whyNoRubyTime(split string, s *fleet.Snapshot, candidates []*fleet.Group) (result.Finding, bool) {
	if len(t.plan.Timings[fleet.RubyTime].Minus) == 0 {
		return result.Finding{}, false
	}
	if wait := t.missingWait(split, fleet.Between(s.From, s.To)); wait != "" {
		return result.Newf("ruby_time_incomplete", result.Warning,
			"Ruby-only time cannot be derived, since some hosts lack %s.", wait), true
	}
	route, found := impossibleRoute(s, candidates)
	return result.Newf("ruby_time_impossible", result.Warning, "Total time decides, since the waits of %s add up to "+
		"more than its total, as they do with load_async. The probe measures Ruby time itself.",
		cmp.Or(route, "a request")), found
}

// missingWait names a time that is subtracted to derive Ruby time, if it matters
// and part of a group lacks it. That part's Ruby time would hold the whole wait.
func (t *Table) missingWait(split string, window fleet.Span) string {
	const matters = 0.02 // of total time, and of a group's host time
	for _, wait := range t.plan.Timings[fleet.RubyTime].Minus {
		var seconds, total, lackingShare float64
		for side := range t.plan.Sides {
			var steps, lacking float64
			for _, host := range t.Group(side, split).Hosts {
				own, all := host.Signals[fleet.Signal(wait.Name)], host.Signals[fleet.TotalSeconds]
				for step := max(window.From, all.Start()); step < min(window.To, all.End()); step++ {
					if own.Has(step) && all.Has(step) {
						steps, seconds, total = steps+1, seconds+own.At(step), total+all.At(step)
					} else if all.At(step) > 0 && all.Has(step-1) { // a new host's first wait may come a step late
						steps, lacking = steps+1, lacking+1
					}
				}
			}
			lackingShare = max(lackingShare, lacking/max(steps, 1))
		}
		if lackingShare > matters && seconds > matters*total {
			return wait.Name
		}
	}
	return ""
}

// impossibleRoute finds a route whose Ruby time is below zero on a side, over the window or in many of its steps.
func impossibleRoute(s *fleet.Snapshot, candidates []*fleet.Group) (route string, found bool) {
	const leastRequests, manySteps = 20, 0.1
	for _, g := range append([]*fleet.Group{s.Baseline}, candidates...) {
		for _, name := range slices.Sorted(maps.Keys(g.Routes)) {
			timing := g.Routes[name][fleet.RubyTime]
			if timing == nil {
				continue
			}
			var requests, seconds, negative float64
			sums, first := timing.Sum.Stored(fleet.Between(s.From, s.To))
			for i, sum := range sums {
				if count := timing.Count.At(first + int64(i)); count > 0 && !math.IsNaN(float64(sum)) {
					requests, seconds = requests+count, seconds+float64(sum)
					if sum < 0 {
						negative += count
					}
				}
			}
			if negative >= leastRequests && (seconds < 0 || negative > manySteps*requests) {
				return name, true
			}
		}
	}
	return "", false
}
