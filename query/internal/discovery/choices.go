package discovery

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/choice"
	"jitdash/query/internal/plan"
)

// choices lists every grouping, with each application's likeliest pairing first and the deploys last.
func (d *discovery) choices(apps []*application) []choice.Choice {
	var likely, rest, alone, deploys []choice.Choice
	for _, app := range apps {
		filter := d.filter.String()
		if len(apps) > 1 {
			filter = app.scope.String()
		}
		proposals := app.proposals()
		for _, grouping := range app.groupings {
			groups := app.groups(grouping)
			if len(groups) < 2 {
				continue
			}
			at := slices.IndexFunc(proposals, func(p pairing) bool { return slices.ContainsFunc(groups, p.candidate.is) })
			c := choice.Choice{Application: app.name(), Filter: filter, Label: grouping.label}
			if at >= 0 {
				rank := func(g group) int {
					return weigh(g.is(proposals[at].baseline), 2) + weigh(g.is(proposals[at].candidate), 1)
				}
				slices.SortStableFunc(groups, func(a, b group) int { return rank(b) - rank(a) })
			} else if baseline, ok := baselineBeside(app, groups); ok && grouping.tunesJIT {
				slices.SortFunc(groups, func(a, b group) int { return compareNaturally(a.name, b.name) })
				groups = append([]group{baseline}, groups...)
			} else {
				c.Guessed = guessOrder(groups)
			}
			c.Arms = len(groups) > 2 && len(groups) <= plan.MaxArms+1
			for _, g := range groups {
				c.Groups = append(c.Groups, choice.Group{
					Name: g.name, Selector: g.Bare(), Hosts: len(g.hosts(app)), PerSecond: g.current().perSecond(),
				})
			}
			if at == 0 {
				likely = append(likely, c)
			} else {
				rest = append(rest, c)
			}
		}
		hasGroups := len(proposals) > 0 || slices.ContainsFunc(app.groupings, app.mayBeExperiment)
		alone = append(alone, choice.Choice{
			Application: app.name(), Filter: filter, Label: "one group", Alone: true, Insist: hasGroups || len(apps) == 1,
		})
		deploys = append(deploys, choice.Choice{Application: app.name(), Filter: filter, Label: "deploy"})
	}
	if likely == nil && len(apps) > 1 { // a host or a zone makes a grouping, and no experiment
		return slices.Concat(alone, rest, deploys)
	}
	return slices.Concat(likely, rest, alone, deploys)
}

func (g group) is(other group) bool { return g.String() == other.String() }

// guessOrder puts the likeliest baseline first, and reports whether that is only a guess: no name says so.
func guessOrder(groups []group) bool {
	rank := func(g group) int {
		_, value := subject(g.Selector)
		return weigh(soundsLikeBaseline(value), 1) - weigh(g.claims(candidateWords), 2)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Or(rank(b)-rank(a), a.seen.first()-b.seen.first()) })
	label, _ := subject(groups[0].Selector)
	// Under a label such as spot or leader, false is no baseline.
	return rank(groups[0]) == rank(groups[1]) || strings.HasPrefix(groups[0].name, label+"=")
}
