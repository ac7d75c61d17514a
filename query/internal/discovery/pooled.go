package discovery

import (
	"maps"
	"slices"
	"strings"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/query/internal/plan"
)

// noteLeftOut says which values of the candidate's label are on no side.
func noteLeftOut(p *plan.Plan, pair pairing) {
	if len(pair.retired) > 0 {
		p.Note("arms_left_out", result.Info, "Ended before the window: %s.", list(names(pair.retired)))
	}
	if len(pair.unwanted) > 0 {
		p.Note("arms_left_out", result.Info, "Left out by --candidate: %s.", list(names(pair.unwanted)))
	}
	label, _ := subject(pair.candidate.Selector)
	app := pair.app
	by := app.groupingBy(label)
	if by == nil || len(pair.arms) > 0 {
		return
	}
	compared := slices.Concat(pair.baseline.targets, pair.candidate.targets)
	left := where(app.groups(by), func(g group) bool {
		return g.seen.now() && !pair.predates(g) &&
			!slices.ContainsFunc(g.current(), func(t *target) bool { return slices.Contains(compared, t) })
	})
	if len(left) > 0 {
		standing := result.WarningIf(slices.ContainsFunc(left, func(g group) bool { return g.claims(candidateWords) }))
		p.Note("arms_left_out", standing, "Also running, and left out: %s. Compare every value with --arms %s.",
			list(names(left)), format.Plain(label))
	}
}

// predates reports whether a group is only what the baseline's hosts counted before they had the label.
func (p pairing) predates(g group) bool {
	_, value := subject(g.Selector)
	return value == "" && overlap(g.hosts(p.app), p.baseline.hosts(p.app))
}

// notePooled says when one side holds different JITs, different settings of one, or several values of its own label.
func notePooled(p *plan.Plan, pair pairing) {
	app := pair.app
	for i, side := range pair.planned() {
		// The kind of JIT comes first, since its settings differ with it.
		for _, test := range []func(*grouping, []group) bool{
			func(_ *grouping, values []group) bool { return severalJITs(values) },
			func(by *grouping, _ []group) bool { return by.tunesJIT },
			func(by *grouping, _ []group) bool {
				isOwn := by.metric == side.Metric && side.Matchers.Mention(by.label)
				return i > 0 && isOwn && !slices.Contains(fleetLabels, by.label)
			},
		} {
			by, values := pooledIn(p, app, side, test)
			if by == nil {
				continue
			}
			var parts []string
			for _, value := range values {
				parts = append(parts, value.name+" on "+format.Count(len(value.hosts(app)), "host", "hosts"))
			}
			p.Note("arms_pooled", result.WarningIf(by.tunesJIT || severalJITs(values)),
				"The group %s pools different values of %s: %s. Compare them apart with --arms %[2]s.",
				format.Plain(p.Sides[i].Name), format.Plain(by.label), format.Plain(strings.Join(parts, ", ")))
			break
		}
	}
}

// pooledIn returns the first grouping that divides a side's hosts in one split and passes a test, with its parts.
func pooledIn(p *plan.Plan, a *application, side group, test func(*grouping, []group) bool) (*grouping, []group) {
	for _, by := range a.groupings {
		if len(by.options) < 2 || len(by.options) > maxGroups || a.namesHosts(by.label) && !by.byDeployment {
			continue
		}
		for _, split := range p.SplitValues {
			hosts := where(side.targets, func(t *target) bool {
				return t.labels[p.Split] == split && a.when(t, side.Selector).now()
			})
			if parts := divide(a, hosts, by); len(parts) > 1 && test(by, parts) {
				return by, parts
			}
		}
	}
	return nil, nil
}

// divide sorts targets by their present value of a label. A target with several, as just after
// a change or beside a master without the JIT, counts under the one that came last and is no baseline's.
func divide(a *application, all targets, by *grouping) (parts []group) {
	byValue := map[string]targets{}
	for _, t := range all {
		newest, rank := "", -1
		for _, value := range slices.Sorted(maps.Keys(by.options)) {
			seen := a.when(t, by.options[value])
			if r := seen.first() + weigh(!soundsLikeBaseline(value), len(seen)); seen.now() && r > rank {
				newest, rank = value, r
			}
		}
		if rank >= 0 {
			byValue[newest] = append(byValue[newest], t)
		}
	}
	for _, value := range slices.SortedFunc(maps.Keys(byValue), compareNaturally) {
		part := a.group(by.options[value])
		part.targets = byValue[value]
		parts = append(parts, part)
	}
	return parts
}

// severalJITs reports whether the names of some groups speak of more than one JIT.
func severalJITs(groups []group) bool {
	named := where(jitWords, func(word string) bool {
		return word != "jit" && slices.ContainsFunc(groups, func(g group) bool { return g.claims([]string{word}) })
	})
	return len(named) > 1
}

// settingsOf lists the info metrics' labels and gauges of which a new value would change the arms or their notes.
func settingsOf(pair pairing) (settings []plan.Setting) {
	for _, by := range pair.app.groupings {
		if by.metric == "" || !by.tunesJIT && !by.namesJIT && by != pair.armsBy {
			continue
		}
		setting := plan.Setting{Metric: by.metric}
		if by.label != by.metric {
			setting.Label = by.label
		}
		settings = append(settings, setting)
	}
	return settings
}
