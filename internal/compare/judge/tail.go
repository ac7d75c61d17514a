package judge

import (
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// tail catches a few stalled requests, which the mean would hide. Their share may be twice
// the baseline's, and 2 in 1,000 more.
var tail = &check{
	code: "tail", title: "tail latency", looksFor: "more very slow requests",
	shows: figure.Key{Measure: figure.TotalTime, Stat: figure.P99},
	run: func(j *Judgement) result.Finding {
		s, budgets := j.study, j.stallBudgets()
		if f, stopped := j.stopped(budgets, "histogram or summary"); stopped {
			return f
		}
		// Percentiles come only after warm-up, and a summary's later still.
		young := int64(j.Latency.Steps) < s.Steps(2*recentLength)
		if budgets == nil && (!young || !exportsPercentiles(s)) {
			return notExported("a histogram or a summary of request time")
		}
		return j.bound(budgets...)
	},
}

func (j *Judgement) stallBudgets() (budgets []budget) {
	for _, cost := range j.study.Costs.Stalls {
		b := budget{Cost: cost, limit: math.Ln2, breach: math.Ln2, onlySigns: true}
		b.remedy = "A few requests stall, whatever the mean does: look for pauses to compile, for GC or for a lock"
		b.describe = func(e estimate.Estimate) string {
			floor := estimate.StallFloor(e.SmallerCount())
			share := func(side int) float64 { return math.Round((e.Value[side]-floor)*1e6) / 1e6 }
			return fmt.Sprintf("%s of requests take over %s %s", format.Rate(share(candidate)),
				format.Value(cost.Edge, figure.Seconds), j.baselineHad(share(baseline), figure.Ratio))
		}
		if cost.Edge == 0 {
			// A summary's p99 is that of a typical process in a typical step, which proves too little to roll back.
			b.limit, b.breach, b.describe = math.Ln2/estimate.TailLeverage, math.Inf(1), describeChange(cost)
		}
		budgets = append(budgets, b)
	}
	return budgets
}

func exportsPercentiles(s *estimate.Study) bool {
	return slices.ContainsFunc([]figure.Measure{figure.TotalTime, s.Deciding}, func(measure figure.Measure) bool {
		return s.Exports(measure.BucketsKey()) || s.Exports(measure.QuantilesKey())
	})
}
