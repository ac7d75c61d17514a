package table

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// Down is a host's signal in the steps in which it is known to be a side's, and failed a scrape.
const Down fleet.Signal = "down"

// Snapshots returns a copy of common for each split and each of its arms. They share the table's memory.
func (t *Table) Snapshots(common fleet.Snapshot) []*fleet.Snapshot {
	var all []*fleet.Snapshot
	for _, split := range t.plan.SplitValues {
		s, stored := common, t.splits[split]
		s.Split, s.Step, s.Warmup, s.Deploy = stored.Split, stored.Step, stored.Warmup, t.plan.Deploy
		s.Baseline = t.withoutStrangers(stored.Baseline)
		s.Baseline.Starting, s.Probe = t.starting(0, split, s), t.plan.Probe()
		candidates := t.candidates(split, s)
		if t.plan.Arms != "" {
			s.Arms = candidates
		}
		s.Jobs, s.IgnoredRoutes = t.plan.Kind == profile.Jobs, t.plan.IgnoredRoutes
		withoutRubyTime := func(why result.Finding) {
			s.Origins, s.Findings = maps.Clone(s.Origins), append(slices.Clone(s.Findings), why)
			delete(s.Origins, string(fleet.RubyTime))
		}
		if wait := t.missingWait(split, fleet.Between(s.From, s.To)); wait != "" {
			withoutRubyTime(plan.RubyTimeIncomplete.Warning("Ruby-only time cannot be derived, since some hosts lack %s.", wait))
		} else if route, found := impossibleRoute(&s, candidates); found && len(t.plan.Timings[fleet.RubyTime].Minus) > 0 {
			withoutRubyTime(plan.RubyTimeImpossible.Warning("Total time decides, since the waits of %s add up to more than "+
				"its total, as they do with load_async. The probe measures Ruby time itself.", cmp.Or(route, "a request")))
		}
		for _, s.Candidate = range candidates {
			all = append(all, new(s))
		}
	}
	return all
}

// candidates returns the groups of a split that are compared with a snapshot's baseline, or for before/after that one.
func (t *Table) candidates(split string, s fleet.Snapshot) (groups []*fleet.Group) {
	if len(t.plan.Sides) == 1 {
		return []*fleet.Group{s.Baseline}
	}
	for side := 1; side < len(t.plan.Sides); side++ {
		if !slices.Contains(t.plan.Sides[side].AbsentFrom, split) {
			g := t.withoutStrangers(t.Group(side, split))
			g.Starting, groups = t.starting(side, split, s), append(groups, g)
		}
	}
	return groups
}

// starting reports whether discovery has just seen a side serve, although no whole step has.
func (t *Table) starting(side int, split string, s fleet.Snapshot) bool {
	for _, host := range t.Group(side, split).Hosts {
		if !host.Signals[fleet.Requests].Empty() || !host.Signals[Down].Empty() {
			return false
		}
	}
	since := s.To - s.StepAt(t.plan.Newest)
	return t.plan.Sides[side].Serving && len(result.Faults(s.Findings)) == 0 && since >= 0 && since < 2
}

// serves tells a host of the application from another target that shares its labels.
func serves(host *fleet.Host) bool { return !host.Signals[fleet.Lifetime].Empty() }

// withoutStrangers leaves out the targets that neither served nor failed a scrape.
// It keeps a half of a split host that has only crashed.
func (t *Table) withoutStrangers(g *fleet.Group) *fleet.Group {
	shown := *g
	shown.Hosts = maps.Clone(g.Hosts)
	maps.DeleteFunc(shown.Hosts, func(_ string, h *fleet.Host) bool {
		crashedHalf := len(t.plan.HalfLabels) > 0 && (len(h.Crashes) > 0 || len(h.UnlabelledCrashes) > 0 && h.HasWorkers())
		return !serves(h) && !crashedHalf && h.Signals[Down].Empty() && h.Signals[fleet.SumsMissing].Empty()
	})
	return &shown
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
					if requests, seconds = requests+count, seconds+float64(sum); sum < 0 {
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
