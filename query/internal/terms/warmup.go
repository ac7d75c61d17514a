package terms

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// WarmupPercentiles returns the terms for the percentiles of all hosts, cold ones too. They are only drawn.
func (w Writer) WarmupPercentiles() (terms []Term) {
	w.Table = w.Table.Unmasked()
	for _, s := range w.sides() {
		for _, m := range []fleet.Measure{fleet.RubyTime, fleet.TotalTime} {
			t := s.Timings[m]
			if !t.Mean.Exists() || len(t.Minus) > 0 {
				continue
			}
			terms = append(terms, s.percentiles(m).terms(fleet.Span{})...)
			if t.Quantiles.Exists() { // the routes' quantiles are weighted by their requests
				count := Term{Expr: promql.By("sum", s.byRoute(), s.within(s.rate(t.Mean, plan.Count, t.Match)))}
				count.Store = func(found promapi.Series) {
					if timing := s.Table.Timing(s.index, found.Labels, m); timing != nil {
						s.Table.Add(timing.Count, found, s.Step.Seconds())
					}
				}
				terms = append(terms, count)
			}
		}
	}
	for i := range terms {
		terms[i].Batch = Batch{Name: "percentiles in warm-up", Optional: true}
	}
	return terms
}
