package terms

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
)

// extraTerms returns the user's own measures.
func (s side) extraTerms() []Term {
	var terms []Term
	for _, m := range s.Options.Measures {
		if !s.OneSided() && (s.byInfo() || !strings.Contains(m.Query, plan.GroupPlaceholder)) {
			s.Unusable[m.Name] = "cannot tell the groups apart: its query needs $group, and the groups a label of their own"
			continue
		}
		matchers := cmp.Or(slices.Concat(s.Filter, s.selector.Matchers).String(), `job=~".*"`)
		expr := "(" + strings.ReplaceAll(m.Query, plan.GroupPlaceholder, matchers) + "\n)" // the query may end in a comment
		terms = append(terms, Term{expr, extraBatch, func(found promapi.Series) {
			g, n := s.Table.Group(s.index, found.Labels[s.Split]), len(found.Points)
			if g == nil || n > 0 && g.Extras[m.Name].Has(s.StepOf(found.Points[n-1].Time)) {
				by := strings.TrimSuffix("sum by ("+s.Split+")", " by ()")
				s.Unusable[m.Name] = "must give one series for each group: wrap it in " + by
				return
			}
			s.Table.Add(table.Entry(&g.Extras, m.Name), found, 1)
		}, []string{m.Key()}})
	}
	return terms
}
