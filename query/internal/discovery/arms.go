package discovery

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/format"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// mostValues is how many values of the arms' label are examined. Most may be long gone, as old releases are.
const mostValues = 64

// pairArms compares each value of the label d.Arms with one baseline.
func (d *discovery) pairArms(apps []*application) (pairing, error) {
	labelled := where(apps, func(app *application) bool { return app.groupingBy(d.Arms) != nil })
	if len(labelled) == 0 {
		return pairing{}, noMatch("--arms", promql.Selector{Matchers: promql.Present(d.Arms)}, apps)
	}
	if d.Baseline != nil {
		labelled = where(apps, func(app *application) bool { return len(app.group(*app.viaInfo(d.Baseline), nil).targets) > 0 })
		if len(labelled) == 0 {
			return pairing{}, noMatch("--baseline", *d.Baseline, apps)
		}
	}
	if len(labelled) > 1 {
		// Otherwise staging would stand in for a production whose arms have not come up.
		return d.ambiguous(apps, "--arms "+format.Plain(d.Arms)+" fits several applications; name one with --filter:")
	}
	app := labelled[0]
	by := app.groupingBy(d.Arms)
	if by == nil {
		return pairing{}, noMatch("--arms", promql.Selector{Matchers: promql.Present(d.Arms)}, labelled)
	}
	pair, err := d.armsOf(app, by)
	if err != nil {
		return pairing{}, fmt.Errorf("--arms %s: %w", format.Plain(d.Arms), err)
	}
	return pair, nil
}

// groupingBy returns the grouping of a label, or nil. A label of the request metrics comes before an info metric's.
func (a *application) groupingBy(label string) *grouping {
	all := where(a.groupings, func(g *grouping) bool { return g.label == label && len(g.options) > 0 })
	if len(all) == 0 {
		return nil
	}
	return all[max(slices.IndexFunc(all, func(g *grouping) bool { return g.byDeployment }), 0)]
}

func (d *discovery) armsOf(app *application, by *grouping) (pair pairing, err error) {
	if len(by.options) > mostValues {
		return pair, tooManyArms(slices.Collect(maps.Keys(by.options)))
	}
	pair = pairing{app: app, armsBy: by, baselineFound: d.Baseline == nil}
	values := app.valuesOf(by)
	if d.Baseline != nil {
		pair.baseline = app.group(*app.viaInfo(d.Baseline), nil)
	} else if pair.baseline, err = app.baselineFor(by, values); err != nil {
		return pair, err
	}
	for _, value := range values {
		if pair.isBaseline(value) {
			continue
		}
		arm, wanted, err := app.narrow(value, app.viaInfo(d.Candidate))
		if err != nil {
			return pair, err
		} else if wanted {
			pair.arms = append(pair.arms, arm)
		}
	}
	pair.retireArms(d.sincePoint())
	return pair, pair.settleArms(values)
}

// sincePoint returns the point of the grid that holds --since, or -1.
func (d *discovery) sincePoint() int {
	if d.Since.IsZero() {
		return -1
	}
	grid := d.history()
	return int(d.Since.Sub(grid.begins(0)) / grid.Step)
}

// valuesOf returns a group for each value of a label, in the order in which a person would list them.
// One whose hosts all fail their scrapes, and never served, has no targets.
func (a *application) valuesOf(by *grouping) []group {
	options := maps.Clone(by.options)
	if by.metric == "" && !by.byDeployment {
		for _, value := range where(a.down.values(by.label), func(value string) bool { return value != "" }) {
			options[value] = promql.Selector{Matchers: promql.OneOf(by.label, value)}
		}
	}
	var groups []group
	for _, value := range slices.SortedFunc(maps.Keys(options), compareNaturally) {
		if g := a.group(options[value], nil); len(g.targets) > 0 || a.isDown(g) {
			groups = append(groups, g)
		}
	}
	return groups
}

// isDown reports whether some of a group's hosts failed their last scrape.
func (a *application) isDown(g group) bool {
	return g.Metric == "" && len(a.down.matching(g.Matchers)) > 0
}

var digits = regexp.MustCompile(`\d+`)

// compareNaturally puts 48MiB before 128MiB.
func compareNaturally(a, b string) int {
	padded := func(text string) string {
		return digits.ReplaceAllStringFunc(text, func(n string) string { return strconv.Itoa(1000+len(n)) + n })
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}

// baselineFor finds the baseline among a label's values or, as for a setting that only a JIT has, beside them.
// It never guesses: against the wrong baseline, slower reads as FASTER.
func (a *application) baselineFor(by *grouping, values []group) (group, error) {
	served := where(values, func(g group) bool { return len(g.targets) > 0 })
	if running := where(served, func(g group) bool { return g.seen.now() }); len(running) > 1 {
		served = running
	}
	for _, test := range []func(group) bool{
		func(g group) bool {
			label, value := subject(g.Selector)
			// Under a label such as spot or leader, which has two values, false is no baseline.
			isSwitch := len(served) == 2 && strings.HasPrefix(g.name, label+"=") && !hasAny(words(label), jitWords)
			return soundsLikeBaseline(value) && !isSwitch
		},
		func(g group) bool { return !g.claims(candidateWords) },
		func(g group) bool { return g.jitShare() == 0 && !g.claims(candidateWords) },
	} {
		if found := where(served, test); len(found) == 1 && len(served) > 1 && !by.tunesJIT {
			return found[0], nil
		}
	}
	if baseline, ok := a.baselineBeside(served); ok {
		return baseline, nil
	}
	example := by.label + `="VALUE"`
	if by.metric != "" || by.byDeployment {
		example = values[0].Bare()
	}
	return group{}, fmt.Errorf("nothing shows which is the baseline among %s\nName it, as in --baseline '%s'",
		list(names(values)), format.Plain(example))
}

// baselineBeside returns the baseline that would be found without arms, if it is sure and none of the groups.
func (a *application) baselineBeside(groups []group) (group, bool) {
	proposals := a.proposals()
	if len(proposals) == 0 {
		return group{}, false
	}
	baseline := proposals[0].baseline
	sure := !slices.ContainsFunc(proposals[0].others, func(g group) bool { return !g.claims(candidateWords) })
	beside := where(groups, func(g group) bool { return !overlap(g.hosts(a), baseline.hosts(a)) })
	label, _ := subject(baseline.Selector)
	among := slices.ContainsFunc(groups, func(g group) bool { own, _ := subject(g.Selector); return own == label })
	return baseline, sure && !among && len(beside) > 0
}

func names(groups []group) (all []string) {
	for _, g := range groups {
		all = append(all, g.name)
	}
	return all
}

// isBaseline reports whether a value of the arms' label is the baseline's, and so no arm.
func (p pairing) isBaseline(value group) bool {
	baseline, by := p.baseline, p.armsBy
	label, text := subject(value.Selector)
	switch {
	case value.is(baseline):
		return true
	case baseline.Metric == by.metric && baseline.Matchers.Mention(label) && !by.byDeployment:
		return baseline.Matchers.Keep(func(name string) bool { return name == label }).Match(plan.Labels{label: text})
	case baseline.Metric != "" && by.metric != "":
		return false // a master without the JIT puts its host in both
	}
	return len(value.targets) > 0 && p.app.within(value, baseline.Selector)
}

// within reports whether a selector has matched all of a group's targets.
func (a *application) within(g group, s promql.Selector) bool {
	return !slices.ContainsFunc(g.targets, func(t *target) bool { return a.when(t, s).and(a.when(t, g.Selector)).last() < 0 })
}

// narrow returns the part of a value's group that --candidate picks, and whether there is any.
func (a *application) narrow(value group, candidate *promql.Selector) (arm group, wanted bool, err error) {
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
		return value, false, fmt.Errorf("--candidate %s cannot narrow %s, as they are on unlike metrics\n"+
			"Narrow both groups with --filter", candidate, value.Selector)
	}
	s := value.Selector
	s.Matchers = slices.Concat(others.Keep(func(name string) bool { return !s.Matchers.Mention(name) }), s.Matchers)
	if s.Metric != "" && s.String() != value.String() {
		for _, t := range value.targets {
			t.mark(s, both(t))
		}
	}
	arm = a.group(s, nil)
	arm.name = value.name
	return arm, true, nil
}

// retireArms leaves out the arms that ended before the window began, at a given point or with the experiment.
// One that fell silent since then stays, for that may be its own doing.
func (p *pairing) retireArms(since int) {
	if since < 0 {
		since = p.began()
	}
	ended := func(arm group) bool { return len(arm.targets) > 0 && arm.seen.last() < since }
	p.retired, p.arms = where(p.arms, ended), where(p.arms, func(arm group) bool { return !ended(arm) })
}

// settleArms checks that the arms can be compared, and takes their hosts out of the baseline.
func (p *pairing) settleArms(values []group) error {
	served := p.candidates()
	if len(p.arms) == 0 || len(served) == 0 {
		return fmt.Errorf("no arm has served beside the baseline, %s. The values are %s",
			p.baseline.Selector, list(names(values)))
	} else if len(p.arms) > plan.MaxArms {
		return tooManyArms(names(p.arms))
	}
	rivals := make([]*promql.Selector, len(served))
	for i, arm := range served {
		rivals[i], p.candidate = &arm.Selector, arm
		if err := cmp.Or(p.checkOverlap(), p.app.checkApart(arm, served[:i])); err != nil {
			return err
		}
	}
	if p.baseline = p.app.group(p.baseline.Selector, rivals...); len(p.baseline.targets) == 0 {
		return fmt.Errorf("every host of the baseline, %s, is in an arm too\nNarrow the arms with --candidate",
			p.baseline.Selector)
	}
	p.candidate = served[0]
	return nil
}

// checkApart refuses arms that an info metric finds on the same host for longer than a change of arms would take.
func (a *application) checkApart(arm group, others []group) error {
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
	return fmt.Errorf("there are %d values (%s), and the limit is %d arms\nPick some with --candidate, or with --filter",
		len(values), list(values), plan.MaxArms)
}

// armNames names the baseline and then the arms, each unlike the others.
func (d *discovery) armNames(pair pairing) []string {
	all := []string{cmp.Or(d.Names[0], groupName(pair.baseline.Selector), "baseline")}
	short := names(pair.arms)
	for i, arm := range pair.arms {
		if slices.Contains(slices.Concat(all[:1], short[:i], short[i+1:]), arm.name) {
			label, value := subject(arm.Selector)
			arm.name = label + "=" + strconv.Quote(value)
		}
		all = append(all, arm.name)
	}
	return all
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
				format.Plain(p.Arms), format.Plain(side.Name))
		} else if len(hosts) == 0 || p.Split == "" {
			continue
		}
		side.AbsentFrom = where(p.SplitValues, func(split string) bool { return !slices.Contains(hosts.values(p.Split), split) })
		if len(side.AbsentFrom) > 0 {
			p.Notes = append(p.Notes, plan.ArmsLeftOut.Info("The arm %s has no hosts in %s %s.",
				format.Plain(side.Name), format.Plain(p.Split), list(side.AbsentFrom)))
		}
	}
	if len(pair.retired) > 0 {
		p.Notes = append(p.Notes, plan.ArmsLeftOut.Info(
			"Left out, as it ended before the window began: %s.", list(names(pair.retired))))
	}
	return nil
}
