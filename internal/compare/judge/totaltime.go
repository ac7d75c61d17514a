package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// totalTime catches a candidate that spends less time in Ruby and yet keeps its users waiting longer.
var totalTime = &check{
	code: "total_time", title: "total time", looksFor: "slower responses", judges: figure.TotalTime.Mean(),
	run: func(j *Judgement) result.Finding {
		if j.study.Deciding == figure.TotalTime {
			return ok() // it is judged already
		}
		change, above := j.study.MeanAbove(figure.TotalTime, j.timed(), recentLimit)
		if !above {
			return ok()
		}
		rise := func(e estimate.Estimate) float64 { return e.Value[candidate] - e.Value[baseline] }
		if 2*rise(j.Latency) > rise(change) {
			return suspect("Total time is %s, mostly in Ruby", higherOrLower(change))
		}
		return suspect("Total time is %s: look at the database and other waits", higherOrLower(change))
	},
}
