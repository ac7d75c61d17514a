package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/query/internal/promql"
)

// Choice is a set of groups that could be compared, or the deploys of an application.
type Choice struct {
	Application string
	Filter      string // picks the application
	Label       string
	Groups      []Group
	Deploys     []time.Time // newest first
}

// Group is one value of a Choice's label.
type Group struct {
	Name, Selector string
	Hosts          int
	PerSecond      float64
}

// AmbiguousError is Discover's answer when the data allows no single comparison.
// Its text lists the choices with the flags that make each.
type AmbiguousError struct {
	Choices []Choice
	problem string
}

func (e *AmbiguousError) Error() string {
	lines := []string{e.problem}
	for _, c := range e.Choices[:min(len(e.Choices), 10)] {
		flags := "    "
		if c.Filter != "" {
			flags += "--filter " + shellQuote(c.Filter) + " "
		}
		switch {
		case len(c.Groups) > 1:
			var groups []string
			for _, g := range c.Groups {
				groups = append(groups, fmt.Sprintf("%s (%s, %s)", format.Plain(g.Name), format.Count(g.Hosts, "host", "hosts"), format.Value(g.PerSecond, "per_second")))
			}
			lines = append(lines, fmt.Sprintf("  %s by %s: %s", c.Application, format.Plain(c.Label), strings.Join(groups, ", ")),
				flags+"--baseline "+shellQuote(c.Groups[0].Selector)+" --candidate "+shellQuote(c.Groups[1].Selector))
		case len(c.Deploys) > 0:
			lines = append(lines, "  "+c.Application+", before and after a deploy:")
			for _, deploy := range c.Deploys[:min(len(c.Deploys), 5)] {
				lines = append(lines, flags+"--deploy "+deploy.Format(time.RFC3339))
			}
		default:
			lines = append(lines, "  "+c.Application+", before and after its latest deploy:", flags+"--deploy auto")
		}
	}
	return strings.Join(lines, "\n")
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// bare writes a selector without the braces that it can do without.
func bare(s promql.Selector) string {
	if s.Metric == "" {
		return s.Matchers.String()
	}
	return s.String()
}

// choices lists every grouping, with each application's likeliest pairing first.
func (d *discovery) choices(apps []*application) []Choice {
	var likely, rest, deploys []Choice
	for _, app := range apps {
		base := Choice{Application: app.name(), Filter: d.filter.String()}
		if len(apps) > 1 {
			base.Filter = app.scope.String()
		}
		proposals := app.proposals()
		for _, g := range app.groupings {
			groups := app.groups(g)
			if len(groups) < 2 {
				continue
			}
			list := &rest
			if len(proposals) > 0 {
				rank := func(g group) int {
					return weigh(g.String() == proposals[0].baseline.String(), 2) + weigh(g.String() == proposals[0].candidate.String(), 1)
				}
				if slices.SortStableFunc(groups, func(a, b group) int { return rank(b) - rank(a) }); rank(groups[0]) > 0 {
					list = &likely
				}
			}
			choice := base
			choice.Label = g.label
			for _, g := range groups {
				choice.Groups = append(choice.Groups, Group{g.name, bare(g.Selector), len(values(g.current(), app.hostLabel)), g.perSecond()})
			}
			*list = append(*list, choice)
		}
		base.Label = "deploy"
		deploys = append(deploys, base)
	}
	return slices.Concat(likely, rest, deploys)
}

var errNoGroups = errors.New("no groups")

// pair decides what to compare. It returns errNoGroups when nothing in the data points to a candidate.
func (d *discovery) pair(apps []*application) (pairing, error) {
	if d.baseline != nil || d.candidate != nil {
		return d.pairAsTold(apps)
	}
	var best []pairing
	for _, app := range apps {
		if proposals := app.proposals(); len(proposals) > 0 {
			if slices.ContainsFunc(proposals, proposals[0].rivalOf) {
				return pairing{}, &AmbiguousError{d.choices(apps), app.name() + " has more than one group that could be the candidate; choose one:"}
			}
			best = append(best, proposals[0])
		}
	}
	if len(best) == 0 {
		return pairing{}, errNoGroups
	}
	return d.only(best, apps)
}

func (d *discovery) only(found []pairing, apps []*application) (pairing, error) {
	if len(found) > 1 {
		return pairing{}, &AmbiguousError{d.choices(apps), "several applications could be meant; choose one:"}
	}
	return found[0], nil
}

func (d *discovery) pairAsTold(apps []*application) (pairing, error) {
	var found []pairing
	var baselines, candidates int
	for _, app := range apps {
		p := pairing{app: app}
		baseline, candidate := app.viaInfo(d.baseline), app.viaInfo(d.candidate)
		if baseline != nil {
			p.baseline = app.group(*baseline, candidate)
		}
		if candidate != nil {
			p.candidate = app.group(*candidate, nil)
		}
		baselines, candidates = baselines+len(p.baseline.targets), candidates+len(p.candidate.targets)
		if baseline == nil && len(p.candidate.targets) > 0 {
			p, _ = app.withBaseline(p.candidate, app.siblings(p.candidate))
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
		return pairing{}, noMatch("--baseline", *d.baseline, apps)
	case d.candidate != nil && candidates == 0:
		return pairing{}, noMatch("--candidate", *d.candidate, apps)
	case len(found) == 0 && (d.baseline == nil || d.candidate == nil):
		return pairing{}, &AmbiguousError{d.choices(apps), "the other group is not clear; give both --baseline and --candidate:"}
	case len(found) == 0:
		return pairing{}, &AmbiguousError{d.choices(apps), "--baseline and --candidate match different applications; choose groups within one:"}
	}
	p, err := d.only(found, apps)
	if err != nil {
		return p, err
	}
	return p, p.checkOverlap()
}

// viaInfo reads a matcher on a label that only an info metric has as a selector on that metric.
func (a *application) viaInfo(s *promql.Selector) *promql.Selector {
	if s == nil || s.Metric != "" || len(s.Matchers) != 1 || a.hasLabel(s.Matchers[0].Name) {
		return s
	}
	for _, g := range a.groupings {
		if g.metric == "" || g.label != s.Matchers[0].Name {
			continue
		}
		if exact, ok := g.options[s.Matchers[0].Value]; ok && s.Matchers.String() == promql.OneOf(g.label, s.Matchers[0].Value).String() {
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
	label, _ := said(g.Selector)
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
	byRequest := func(g group) string {
		return g.Matchers.Keep(func(label string) bool { return slices.Contains(p.app.requestLabels(), label) }).String()
	}
	if p.baseline.Metric != "" && p.candidate.Metric != "" || byRequest(p.baseline) != "" && byRequest(p.candidate) != "" && byRequest(p.baseline) != byRequest(p.candidate) {
		return nil
	}
	shared := slices.DeleteFunc(slices.Clone(p.baseline.targets), func(t *target) bool {
		return p.app.when(t, p.baseline.Selector).and(p.app.when(t, p.candidate.Selector)).last() < 0
	})
	if len(shared) == 0 {
		return nil
	}
	return fmt.Errorf("the groups overlap: %s and %s both match %s\nNarrow one selector, so that each host is in one group",
		p.baseline.Selector, p.candidate.Selector, list(values(shared, p.app.hostLabel)))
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
	var labels []string
	for label := range known {
		labels = append(labels, label)
	}
	lines := []string{fmt.Sprintf("%s %s matches nothing", flag, s)}
	for _, label := range slices.Compact(s.Matchers.Names()) {
		if len(known[label]) > 0 {
			lines = append(lines, fmt.Sprintf("The values of %s are %s.", format.Plain(label), list(known[label])))
		} else {
			lines = append(lines, fmt.Sprintf("No host has the label %s. The labels are %s.", format.Plain(label), list(labels)))
		}
	}
	if s.Metric != "" {
		lines = append(lines, s.Metric+" must exist, and share job and instance, or namespace and pod, with the request metrics.")
	}
	return errors.New(strings.Join(lines, "\n"))
}
