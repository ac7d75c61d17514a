package query

import (
	"fmt"
	"slices"

	"jitdash/internal/format"
	"jitdash/query/internal/promql"
)

// divide decides how the plan deals with unlike fleets: one comparison for each,
// or only the fleet that holds both groups, or a warning that they are pooled.
func (d *discovery) divide(p *plan, pair pairing) error {
	baseline, candidate := pair.baseline.targets, pair.candidate.targets
	if pair.candidate.Metric == "" {
		// A fleet whose candidates are all down must not be left out as having none.
		down := slices.DeleteFunc(slices.Clone(p.app.down), func(t *target) bool { return !pair.candidate.Matchers.Match(t.labels) })
		candidate = slices.Concat(candidate, down)
	}
	labels := fleetLabels
	if d.Split != "" && d.Split != "none" {
		if !p.app.hasLabel(d.Split) {
			return noMatch("--split", promql.Selector{Matchers: promql.Present(d.Split)}, []*application{p.app})
		}
		labels = append([]string{d.Split}, labels...)
	}
	for _, label := range labels {
		all := values(slices.Concat(baseline, candidate), label)
		both := slices.DeleteFunc(values(baseline, label), func(v string) bool { return !slices.Contains(values(candidate, label), v) })
		asked := label == d.Split && p.split == ""
		switch {
		case asked && len(both) == 0:
			return fmt.Errorf("--split %s: none of its values (%s) holds both groups\nSplit by another label, or give --split none", label, list(all))
		case !asked && (len(all) < 2 || label == p.split || pair.isAbout(label) || follows(label, p.split, slices.Concat(baseline, candidate))):
			continue
		case len(both) == 0:
			p.warn("unlike_fleets", fmt.Sprintf("The groups also differ in %s (%s against %s), which may explain any change.",
				label, list(values(baseline, label)), list(values(candidate, label))))
			continue
		case !asked && (d.Split == "none" || len(both) > 1 && p.split != ""):
			p.warn("fleets_pooled", fmt.Sprintf("Hosts of several values of %s are pooled (%s). Compare them apart with --split %s or --filter.", label, list(all), label))
			continue
		}
		if asked || len(both) > 1 {
			p.split, p.splitValues = label, both
		}
		if left := slices.DeleteFunc(all, func(v string) bool { return slices.Contains(both, v) }); len(left) > 0 {
			p.warn("fleets_left_out", fmt.Sprintf("Left out, as it holds only one of the groups: %s %s.", format.Plain(label), list(left)))
			within := promql.OneOf(label, both...)
			outside := func(t *target) bool { return !within.Match(t.labels) }
			baseline, candidate = slices.DeleteFunc(slices.Clone(baseline), outside), slices.DeleteFunc(slices.Clone(candidate), outside)
			p.scope, p.filter = slices.Concat(p.scope, within), slices.Concat(p.filter, within)
		}
	}
	return nil
}

func (p pairing) isAbout(label string) bool {
	return slices.Contains(slices.Concat(p.baseline.Matchers, p.candidate.Matchers).Names(), label)
}

// follows reports whether each value of the split has one value of the label.
func follows(label, split string, targets []*target) bool {
	seen := map[string]string{}
	for _, t := range targets {
		if value, ok := seen[t.labels[split]]; ok && value != t.labels[label] {
			return false
		}
		seen[t.labels[split]] = t.labels[label]
	}
	return true
}
