package discovery

import (
	"fmt"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// splitFleets decides how the plan deals with different fleets: one comparison for each,
// or only the fleet that holds both groups, or a warning that they are pooled.
func (d *discovery) splitFleets(p *plan.Plan, pair pairing) error {
	baseline, candidate := pair.baseline.targets, targets(nil)
	for _, g := range pair.candidates() {
		candidate = slices.Concat(candidate, pair.app.withDown(g))
	}
	labels := fleetLabels
	if d.Split != "" && d.Split != plan.NoSplit {
		if !pair.app.targets.have(d.Split) {
			return noMatch("--split", promql.Selector{Matchers: promql.Present(d.Split)}, []*application{pair.app})
		}
		labels = append([]string{d.Split}, labels...)
	}
	for _, label := range labels {
		everyone := slices.Concat(baseline, candidate)
		all, ours, theirs := everyone.values(label), baseline.values(label), candidate.values(label)
		both := where(ours, func(v string) bool { return slices.Contains(theirs, v) })
		asked := label == d.Split && p.Split == ""
		namesGroups := pair.baseline.Matchers.Mention(label) || pair.candidate.Matchers.Mention(label)
		switch {
		case asked && len(both) == 0:
			return fmt.Errorf("--split %s: none of its values (%s) holds both groups\n"+
				"Split by another label, or give --split none", label, list(all))
		case !asked && (len(all) < 2 || namesGroups || everyone.determine(p.Split, label)):
			continue
		case len(both) == 0:
			p.Note("unlike_fleets", result.Warning,
				"The groups also differ in %s (%s against %s), which may explain any change.", label, list(ours), list(theirs))
			continue
		case !asked && (d.Split == plan.NoSplit || len(both) > 1 && p.Split != ""):
			p.Note("fleets_pooled", result.Warning, "Hosts of several values of %s are pooled (%s). "+
				"Compare them apart with --split %[1]s or --filter.", label, list(all))
			continue
		}
		if asked || len(both) > 1 {
			p.Split, p.SplitValues = label, both
		}
		if left := where(all, func(v string) bool { return !slices.Contains(both, v) }); len(left) > 0 {
			p.Note("fleets_left_out", result.Warning,
				"Left out, as it holds only one of the groups: %s %s.", format.Plain(label), list(left))
			within := promql.OneOf(label, both...)
			baseline, candidate = baseline.matching(within), candidate.matching(within)
			p.Scope, p.Filter = slices.Concat(p.Scope, within), slices.Concat(p.Filter, within)
		}
	}
	return nil
}

// withDown adds to a group's targets those that failed their last scrape, so that a fleet
// whose candidates are all down is not left out as having none.
func (a *application) withDown(g group) targets {
	if g.Metric != "" {
		return g.targets
	}
	return slices.Concat(g.targets, a.down.matching(g.Matchers))
}

func (ts targets) matching(m promql.Matchers) targets {
	return where(ts, func(t *target) bool { return m.Match(t.labels) })
}

// determine reports whether each value of one label goes with just one value of another.
func (ts targets) determine(label, other string) bool {
	seen := map[string]string{}
	for _, t := range ts {
		if value, ok := seen[t.labels[label]]; ok && value != t.labels[other] {
			return false
		}
		seen[t.labels[label]] = t.labels[other]
	}
	return true
}

// placeArms says in which splits each arm runs.
func placeArms(p *plan.Plan, pair pairing) error {
	for i, arm := range pair.arms {
		hosts := pair.app.withDown(arm).matching(p.Scope.Keep(func(label string) bool {
			return label == p.Split || slices.Contains(fleetLabels, label)
		}))
		side := &p.Sides[i+1]
		if len(hosts) == 0 && len(arm.targets) > 0 {
			return fmt.Errorf("--arms %s: %s runs only in fleets that have no baseline\n"+
				"Pool the fleets with --split none, or leave the arm out with --candidate",
				format.Plain(p.Options.Arms), format.Plain(side.Name))
		} else if len(hosts) == 0 || p.Split == "" {
			continue
		}
		present := hosts.values(p.Split)
		side.AbsentFrom = where(p.SplitValues, func(split string) bool { return !slices.Contains(present, split) })
		if len(side.AbsentFrom) > 0 {
			p.Note("arms_left_out", result.Info, "The arm %s has no hosts in %s %s.",
				format.Plain(side.Name), format.Plain(p.Split), list(side.AbsentFrom))
		}
	}
	return nil
}
