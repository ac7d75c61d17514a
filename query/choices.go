package query

import (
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
			// The likelier baseline comes first, and the likelier candidate second.
			slices.SortStableFunc(groups, func(a, b group) int { return weigh(a.claims(candidateWords), 1) - weigh(b.claims(candidateWords), 1) })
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
