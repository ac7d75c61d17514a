package discovery

import "slices"

// Choice is a set of groups that could be compared or, with no groups, an application's deploys.
type Choice struct {
	Application, Filter, Label string
	Groups                     []Group // the likeliest baseline, then the likeliest candidate
}

// Group is one value of a Choice's label.
type Group struct {
	Name, Selector string
	Hosts          int
	PerSecond      float64
}

// Ambiguous is the error for data that allows no single comparison.
type Ambiguous struct {
	Problem string
	Choices []Choice
}

func (e *Ambiguous) Error() string { return e.Problem }

// choices lists every grouping, with each application's likeliest pairing first and the deploys last.
func (d *discovery) choices(apps []*application) []Choice {
	var likely, rest, deploys []Choice
	for _, app := range apps {
		filter := d.Filter.String()
		if len(apps) > 1 {
			filter = app.scope.String()
		}
		proposals := app.proposals()
		proposed := func(g group) int {
			if len(proposals) == 0 {
				return 0
			}
			return weigh(g.String() == proposals[0].baseline.String(), 2) +
				weigh(g.String() == proposals[0].candidate.String(), 1)
		}
		rank := func(g group) int { return 2*proposed(g) + weigh(!g.claims(candidateWords), 1) }
		for _, grouping := range app.groupings {
			groups := app.groups(grouping)
			slices.SortStableFunc(groups, func(a, b group) int { return rank(b) - rank(a) })
			choice := Choice{Application: app.name(), Filter: filter, Label: grouping.label}
			for _, g := range groups {
				hosts := g.current().values(app.hostLabel)
				choice.Groups = append(choice.Groups, Group{g.name, g.Bare(), len(hosts), g.perSecond()})
			}
			if len(groups) > 1 && proposed(groups[0]) > 0 {
				likely = append(likely, choice)
			} else if len(groups) > 1 {
				rest = append(rest, choice)
			}
		}
		deploys = append(deploys, Choice{Application: app.name(), Filter: filter, Label: "deploy"})
	}
	return slices.Concat(likely, rest, deploys)
}
