package terms

import (
	"fmt"
	"slices"
	"time"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// once merges the copies of each series, where targets are stored twice. It takes their mean: the
// largest would count a request twice when one copy has it in this step and another in the next.
// A copy that missed scrapes in a step, and so understates its rates, is left out of that step.
func (s side) once(expr string) string {
	if len(s.Copies) == 0 {
		return expr
	}
	eachCopy := slices.Concat(s.hostLabels(), s.Copies)
	busiest := s.Total.Series(plan.Count, s.Own(), s.matchers(), s.MatchRoutes([]plan.Labels{s.BusiestRoute}))
	scrapes := promql.By("max", eachCopy, promql.Over("count_over_time", busiest, s.RateWindow()))
	fewer := fmt.Sprintf("%s < on (%s) group_left () %s",
		scrapes, promql.Labels(s.hostLabels()), promql.By("max", s.hostLabels(), scrapes))
	return promql.Without("avg", s.Copies, promql.On(expr, "unless", eachCopy, fewer))
}

// highestCopy merges the copies of a reading into the highest.
func highestCopy(p *plan.Plan, expr string) string {
	if len(p.Copies) == 0 {
		return expr
	}
	return promql.Without("max", p.Copies, expr)
}

// readCounter merges a counter's copies first, so that an event counts once whichever of them saw it first.
func (w Writer) readCounter(series string, native bool, memory time.Duration) promql.Counter {
	return promql.NewCounter(series, func(sample string) string {
		if native {
			sample = "histogram_count(" + sample + ")"
		}
		return highestCopy(w.Plan, sample)
	}, w.Step, memory)
}
