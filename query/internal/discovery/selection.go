package discovery

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/choice"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
	"jitdash/query/internal/promql"
)

const severalApplications = "several applications could be meant; choose one:"

// pair decides what to compare. When nothing points to a candidate, both sides are the whole application.
func (d *discovery) pair(apps []*application) (pairing, error) {
	if d.RequiredDesign() != fleet.OneGroup {
		return d.pairGroups(apps)
	} else if len(apps) == 1 {
		return whole(apps[0]), nil
	}
	pair, err := d.pairGroups(apps) // the groups tell which application is meant
	if err != nil {
		return pair, err
	}
	return whole(pair.app), nil
}

func whole(app *application) pairing {
	all := app.group(promql.Selector{})
	return pairing{app: app, baseline: all, candidate: all}
}

func (d *discovery) pairGroups(apps []*application) (pairing, error) {
	switch {
	case d.Arms != "":
		return d.pairArms(apps)
	case d.baseline != nil || d.candidate != nil:
		return d.pairAsTold(apps)
	case d.BeforeAfter():
		return d.pairWithPast(apps)
	}
	var best []pairing
	for _, app := range apps {
		if proposals := app.proposals(); len(proposals) > 0 {
			if slices.ContainsFunc(proposals, proposals[0].rivalOf) {
				return d.ambiguous(apps, app.name()+" has more than one group that could be the candidate; choose one:")
			}
			best = append(best, proposals[0])
		}
	}
	switch {
	case len(best) == 0 && len(apps) == 1 && apps[0].idleHalf() != "":
		return pairing{}, fmt.Errorf("the workers with %s have served no request\n"+
			"At light load a server may favour its first workers: send more requests at once, or compare whole hosts",
			apps[0].idleHalf())
	case len(best) == 0 && len(apps) == 1:
		return d.pairWithNothing(apps[0])
	case len(best) == 0:
		return d.ambiguous(apps,
			"there are several applications, and none has a group that looks like a candidate; choose one:")
	case len(apps) > 1 && len(d.filter) > 0:
		return d.ambiguous(apps, "--filter matches several applications; narrow it to one:")
	case len(best) > 1:
		return d.ambiguous(apps, severalApplications)
	}
	return best[0], nil
}

// pairWithPast makes the whole application both sides, to be compared before and after a deploy.
func (d *discovery) pairWithPast(apps []*application) (pairing, error) {
	if len(apps) > 1 {
		choices := d.choices(apps)
		return pairing{}, &choice.AmbiguousError{Problem: severalApplications, Choices: choices[len(choices)-len(apps):]}
	}
	return whole(apps[0]), nil
}

// idleHalf returns the label of some workers that report a JIT of their own, on hosts whose requests all have
// another value of that label. It returns "" if there are none.
func (a *application) idleHalf() string {
	for _, g := range a.groupings {
		if !g.namesJIT || !a.targets.have(g.label) {
			continue
		}
		for _, value := range slices.Sorted(maps.Keys(g.options)) {
			running := a.group(g.options[value]).seen.now()
			if running && !slices.Contains(a.targets.values(g.label), value) {
				return format.Plain(promql.OneOf(g.label, value).String())
			}
		}
	}
	return ""
}

// hasGroups reports whether the two sides can be told apart within an application.
func (d *discovery) hasGroups(app *application) bool {
	if d.Arms != "" {
		return app.groupingBy(d.Arms) != nil
	} else if d.baseline == nil && d.candidate == nil {
		return len(app.proposals()) > 0
	}
	_, err := d.pairAsTold([]*application{app})
	return err == nil
}

func (d *discovery) ambiguous(apps []*application, problem string) (pairing, error) {
	return pairing{}, &choice.AmbiguousError{Problem: problem, Choices: d.choices(apps)}
}

func (d *discovery) pairAsTold(apps []*application) (pairing, error) {
	var found []pairing
	var baselines, candidates, withBaseline int
	for _, app := range apps {
		p := pairing{app: app}
		baseline, candidate := app.viaInfo(d.baseline), app.viaInfo(d.candidate)
		if baseline != nil {
			p.baseline = app.group(*baseline, candidate)
		}
		if candidate != nil {
			p.candidate = app.group(*candidate)
		}
		baselines, candidates = baselines+len(p.baseline.targets), candidates+len(p.candidate.targets)
		withBaseline += min(len(p.baseline.targets), 1)
		if baseline == nil && len(p.candidate.targets) > 0 {
			p, _ = app.withBaseline(p.candidate, app.siblings(p.candidate), ranTogether)
		} else if candidate == nil && len(p.baseline.targets) > 0 {
			p.candidate = app.otherThan(p.baseline)
		}
		if len(p.baseline.targets) > 0 && len(p.candidate.targets) > 0 {
			found = append(found, p)
		}
	}
	switch {
	case d.baseline != nil && d.candidate != nil && d.baseline.String() == d.candidate.String():
		return pairing{}, fmt.Errorf("the groups overlap: both are %s\nGive two different selectors", d.baseline)
	case d.baseline != nil && baselines == 0:
		return pairing{}, d.noGroup("--baseline", *d.baseline, apps)
	case d.candidate != nil && candidates == 0:
		return pairing{}, d.noGroup("--candidate", *d.candidate, apps)
	case withBaseline > 1 && len(found) > 0:
		// Otherwise staging would stand in for a production whose candidate has not come up.
		return d.ambiguous(apps, "--baseline matches several applications; name one with --filter:")
	case len(found) == 0 && (d.baseline == nil || d.candidate == nil):
		return d.ambiguous(apps, "the other group is not clear; give both --baseline and --candidate:")
	case len(found) == 0:
		return d.ambiguous(apps, "--baseline and --candidate match different applications; choose groups within one:")
	case len(found) > 1:
		return d.ambiguous(apps, severalApplications)
	}
	return found[0], found[0].checkOverlap()
}

// viaInfo reads a matcher on a label that only an info metric has as a selector on that metric.
func (a *application) viaInfo(s *promql.Selector) *promql.Selector {
	if s == nil || s.Metric != "" || len(s.Matchers) != 1 || a.targets.have(s.Matchers[0].Name) {
		return s
	}
	for _, g := range a.groupings {
		if g.metric == "" || g.label != s.Matchers[0].Name {
			continue
		}
		if exact, ok := g.options[s.Matchers[0].Value]; ok && s.Matchers[0].Type == labels.MatchEqual {
			return &exact
		}
		joined := promql.Selector{Metric: g.metric, Matchers: s.Matchers}
		for value, option := range g.options {
			if s.Matchers[0].Matches(value) {
				for _, t := range a.targets {
					t.mark(joined, t.info[option.String()])
				}
			}
		}
		return &joined
	}
	return s
}

// siblings returns the groups that the other values of a group's label make.
func (a *application) siblings(g group) []group {
	label, _ := subject(g.Selector)
	return slices.DeleteFunc(a.groups(a.grouping(g.Metric, label)), func(other group) bool {
		return slices.ContainsFunc(other.targets, func(t *target) bool { return slices.Contains(g.targets, t) })
	})
}

// otherThan returns the candidate that goes with a baseline, if there is just one.
func (a *application) otherThan(baseline group) group {
	others := a.siblings(baseline)
	if len(others) > 1 {
		others = slices.DeleteFunc(others, func(g group) bool { return !g.claims(candidateWords) && g.jitShare() < 1 })
	}
	if len(others) != 1 {
		return group{}
	}
	return others[0]
}

func (p pairing) checkOverlap() error {
	ours := p.baseline.Matchers.Keep(p.app.variesByRequest).String()
	theirs := p.candidate.Matchers.Keep(p.app.variesByRequest).String()
	if p.baseline.Metric != "" && p.candidate.Metric != "" || ours != "" && theirs != "" && ours != theirs {
		return nil
	}
	shared := where(p.baseline.targets, func(t *target) bool {
		return p.app.when(t, p.baseline.Selector).and(p.app.when(t, p.candidate.Selector)).last() >= 0
	})
	if len(shared) == 0 {
		return nil
	}
	return fmt.Errorf("the groups overlap: %s and %s both match %s\n"+
		"Narrow one selector, so that each host is in one group",
		p.baseline.Selector, p.candidate.Selector, list(shared.values(p.app.hostLabel)))
}

// noGroup is noMatch, unless the selector fits targets whose requests cannot be read.
func (d *discovery) noGroup(flag string, s promql.Selector, apps []*application) error {
	for _, app := range apps {
		if lines := d.unseen(app.broken, app.down, s.Matchers); len(lines) > 0 && s.Metric == "" {
			return fmt.Errorf("%s %s matches no requests\n%s", flag, s, strings.Join(lines, "\n"))
		}
	}
	return noMatch(flag, s, apps)
}

// noMatch says that a selector matches nothing, and lists what it could match.
func noMatch(flag string, s promql.Selector, apps []*application) error {
	known := map[string][]string{}
	for _, app := range apps {
		for _, t := range app.targets {
			for label, value := range t.labels {
				known[label] = append(known[label], value)
			}
		}
		for _, g := range app.groupings {
			for value := range g.options {
				known[g.label] = append(known[g.label], value)
			}
		}
	}
	lines := []string{fmt.Sprintf("%s %s matches nothing", flag, s)}
	for _, label := range slices.Compact(s.Matchers.Names()) {
		if len(known[label]) > 0 {
			lines = append(lines, fmt.Sprintf("The values of %s are %s.", format.Plain(label), list(known[label])))
		} else {
			lines = append(lines, fmt.Sprintf("No host has the label %s. The labels are %s.",
				format.Plain(label), list(slices.Collect(maps.Keys(known)))))
		}
	}
	if s.Metric != "" {
		lines = append(lines,
			s.Metric+" must exist, and share job and instance, or namespace and pod, with the request metrics.")
	}
	return errors.New(strings.Join(lines, "\n"))
}
