package discovery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"jitdash/internal/format"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// mostValues is how many values of the arms' label are examined. Most may be long gone, as old releases are.
const mostValues = 64

// pairArms compares each value of the label d.Arms with one baseline.
func (d *discovery) pairArms(apps []*application) (pairing, error) {
	anyValue := promql.Selector{Matchers: promql.Present(d.Arms)}
	labelled := where(apps, func(app *application) bool { return app.groupingBy(d.Arms) != nil })
	if len(labelled) == 0 {
		return pairing{}, noMatch("--arms", anyValue, apps)
	}
	if d.baseline != nil {
		hasBaseline := func(app *application) bool { return len(app.group(*app.viaInfo(d.baseline)).targets) > 0 }
		labelled = where(apps, hasBaseline)
		if len(labelled) == 0 {
			return pairing{}, noMatch("--baseline", *d.baseline, apps)
		}
	}
	if len(labelled) > 1 {
		// Otherwise staging would stand in for a production whose arms have not come up.
		return d.ambiguous(apps, "--arms "+format.Plain(d.Arms)+" fits several applications; name one with --filter:")
	}
	app := labelled[0]
	by := app.groupingBy(d.Arms)
	if by == nil {
		return pairing{}, noMatch("--arms", anyValue, labelled)
	}
	pair, err := armFinder{app, by}.pair(d.request, d.history())
	if err != nil {
		return pairing{}, fmt.Errorf("--arms %s: %w", format.Plain(d.Arms), err)
	}
	return pair, nil
}

// armFinder makes arms of the values of one label.
type armFinder struct {
	*application
	by *grouping
}

// pair sets the values that the request asks for against its baseline, or else the one that it finds.
func (a armFinder) pair(r request, history grid) (pair pairing, err error) {
	if len(a.by.options) > mostValues {
		return pair, tooManyArms(slices.Collect(maps.Keys(a.by.options)))
	}
	pair = pairing{app: a.application, armsBy: a.by, baselineFound: r.baseline == nil}
	values := a.values()
	if r.baseline != nil {
		pair.baseline = a.group(*a.viaInfo(r.baseline))
	} else if pair.baseline, err = a.findBaseline(values); err != nil {
		return pair, err
	}
	for _, value := range values {
		if a.isBaseline(value, pair.baseline) {
			continue
		}
		if arm, wanted, err := a.narrow(value, a.viaInfo(r.candidate)); err != nil {
			return pair, err
		} else if wanted {
			pair.arms = append(pair.arms, arm)
		} else if value.seen.now() {
			pair.unwanted = append(pair.unwanted, value)
		}
	}
	began := pair.began()
	if !r.Since.IsZero() {
		began = int(r.Since.Sub(history.begins(0)) / history.Step)
	}
	// An arm that fell silent since the window began stays, for that may be its own doing.
	ended := func(arm group) bool { return len(arm.targets) > 0 && arm.seen.last() < began }
	pair.retired, pair.arms = where(pair.arms, ended), slices.DeleteFunc(pair.arms, ended)
	return a.settle(pair, values)
}

// values returns a group for each value of the label, in the order in which a person would list them.
// One whose hosts all fail their scrapes, and never served, has no targets.
func (a armFinder) values() []group {
	by := a.by
	options := maps.Clone(by.options)
	if by.metric == "" && !by.byDeployment {
		for _, value := range where(a.down.values(by.label), func(value string) bool { return value != "" }) {
			options[value] = promql.Selector{Matchers: promql.OneOf(by.label, value)}
		}
	}
	var groups []group
	for _, value := range slices.SortedFunc(maps.Keys(options), compareNaturally) {
		if g := a.group(options[value]); len(a.withDown(g)) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

// within reports whether a selector has matched all of a group's targets.
func (a armFinder) within(g group, s promql.Selector) bool {
	outside := func(t *target) bool { return a.when(t, s).and(a.when(t, g.Selector)).last() < 0 }
	return !slices.ContainsFunc(g.targets, outside)
}

// narrow returns the part of a value's group that --candidate picks, and whether there is any.
func (a armFinder) narrow(value group, candidate *promql.Selector) (arm group, wanted bool, err error) {
	if candidate == nil {
		return value, true, nil
	}
	label, text := subject(value.Selector)
	others := candidate.Matchers.Keep(func(name string) bool { return name != label })
	if len(value.targets) == 0 {
		own := candidate.Matchers.Keep(func(name string) bool { return name == label })
		return value, own.Match(plan.Labels{label: text}), nil
	}
	both := func(t *target) presence { return a.when(t, *candidate).and(a.when(t, value.Selector)) }
	if !slices.ContainsFunc(value.targets, func(t *target) bool { return both(t).last() >= 0 }) {
		return value, false, nil
	}
	// An info metric of the same scrape has the target's labels, so that one selector can say both.
	joinable := candidate.Metric == value.Metric && candidate.Equals == nil ||
		candidate.Metric == "" && a.infoJoins[value.Metric].SameTarget()
	if !joinable {
		if a.within(value, *candidate) {
			return value, true, nil
		}
		return value, false, fmt.Errorf("--candidate %s cannot narrow %s, as they are on different metrics\n"+
			"Narrow both groups with --filter", candidate, value.Selector)
	}
	s := value.Selector
	s.Matchers = slices.Concat(others.Keep(func(name string) bool { return !s.Matchers.Mention(name) }), s.Matchers)
	if s.Metric != "" && s.String() != value.String() {
		for _, t := range value.targets {
			t.mark(s, both(t))
		}
	}
	arm = a.group(s)
	arm.name = value.name
	return arm, true, nil
}

// settle checks that the arms can be compared, and takes their hosts out of the baseline.
func (a armFinder) settle(p pairing, values []group) (pairing, error) {
	served := p.candidates()
	if len(p.arms) == 0 || len(served) == 0 {
		return p, fmt.Errorf("the values are %s, which leaves no arm beside the baseline, %s",
			list(names(values)), p.baseline.Selector)
	} else if len(p.arms) > plan.MaxArms {
		return p, tooManyArms(names(p.arms))
	}
	rivals := make([]*promql.Selector, len(served))
	for i, arm := range served {
		rivals[i], p.candidate = &arm.Selector, arm
		if err := cmp.Or(p.checkOverlap(), a.checkApart(arm, served[:i])); err != nil {
			return p, err
		}
	}
	p.baseline = a.group(p.baseline.Selector, rivals...)
	if len(p.baseline.targets) == 0 {
		return p, fmt.Errorf("every host of the baseline, %s, is in an arm too\nNarrow the arms with --candidate",
			p.baseline.Selector)
	}
	p.candidate = served[0]
	return p, nil
}

// checkApart refuses arms that an info metric finds on the same host for longer than a change of arms would take.
func (a armFinder) checkApart(arm group, others []group) error {
	for _, other := range others {
		shared := where(arm.targets, func(t *target) bool {
			both := a.when(t, arm.Selector).and(a.when(t, other.Selector))
			return both.now() && (both.at(len(both)-2) && both.at(len(both)-3) || both.count() == t.seen.count())
		})
		if len(shared) > 0 {
			return fmt.Errorf("%s and %s both run on %s, whose requests do not say which served them\n"+
				"Give each host one arm, or put the label on the request metrics",
				format.Plain(other.name), format.Plain(arm.name), list(shared.values(a.hostLabel)))
		}
	}
	return nil
}

func tooManyArms(values []string) error {
	return fmt.Errorf("there are %d arms (%s), and the limit is %d\nPick some with --candidate or --filter",
		len(values), list(values), plan.MaxArms)
}
