package query

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/query/internal/promapi"
)

// extraTerms returns the user's own measures.
func (p *Poller) extraTerms(side int) []term {
	plan := p.plan
	var terms []term
	for _, m := range plan.Measures {
		if len(plan.sides) == 2 && (plan.sides[side].Metric != "" || !strings.Contains(m.Query, groupPlaceholder)) {
			p.unusable[m.Name] = "cannot tell the groups apart: its query needs $group, and the groups a label of their own"
			continue
		}
		matchers := cmp.Or(slices.Concat(plan.filter, plan.sides[side].Matchers).String(), `job=~".*"`)
		expr := "(" + strings.ReplaceAll(m.Query, groupPlaceholder, matchers) + "\n)" // the query may end in a comment
		terms = append(terms, term{expr, extraBatch, []string{m.Name}, func(found promapi.Series) {
			g := p.group(side, found.Labels[plan.split])
			if g == nil || len(found.Points) > 0 && g.Extras[m.Name].Has(p.stepOf(found.Points[len(found.Points)-1].Time)) {
				by := strings.TrimSuffix("sum by ("+plan.split+")", " by ()")
				p.unusable[m.Name] = "must give one series for each group: wrap it in " + by
				return
			}
			p.add(entry(&g.Extras, m.Name), found, 1)
		}})
	}
	return terms
}
