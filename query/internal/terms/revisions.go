package terms

import (
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// revisionTerms count the side's requests by what their hosts run.
func (s side) revisionTerms() []Term {
	if len(s.Revisions) == 0 {
		return nil
	}
	by := []string{s.Split}
	for _, r := range s.Revisions {
		by = append(by, r.Label)
	}
	expr := promql.By("sum", by, s.within(s.rate(s.Total, plan.Count, s.Own())))
	return []Term{{Expr: expr, Batch: timeBatch, Store: func(found promapi.Series) {
		g := s.Table.Group(s.index, found.Labels[s.Split])
		for _, r := range s.Revisions {
			if revision := r.Of(found.Labels); g != nil && revision.Value != "" {
				s.Table.Add(table.Entry(&g.Revisions, revision), found, s.Step.Seconds())
			}
		}
	}}}
}
