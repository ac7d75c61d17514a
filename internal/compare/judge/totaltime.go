package judge

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

const responseLimit = 0.10

// totalTime bounds what users wait for: total time, and the time in the queue before it.
var totalTime = &check{
	code: "total_time", title: "response time", looksFor: "slower responses",
	judges: figure.ResponseTime.Mean(), isCost: true,
	run: func(j *Judgement) result.Finding {
		budgets := j.responseBudgets()
		if f, stopped := j.stopped(budgets, "queue time"); stopped {
			return f
		}
		f := j.bound(budgets...)
		if budgets != nil {
			f.Figure = budgets[0].Measure.Mean()
		}
		if f.Standing.NeedsAttention() && j.study.Deciding == figure.RubyTime &&
			2*j.Latency.Difference() > budgets[0].Over(j.timed()).Difference() {
			f.Text, f.Remedy = f.Text+", mostly in Ruby", ""
		}
		return f
	},
}

// responseBudgets has none if total time decides and is all there is.
func (j *Judgement) responseBudgets() []budget {
	cost, limit := j.study.Costs.Response, math.Log1p(responseLimit)
	if cost == nil {
		return nil
	}
	b := budget{Cost: cost, limit: limit, breach: limit, describe: describeChange(cost)}
	b.remedy = "Look at the database and other waits"
	if cost.Measure == figure.ResponseTime {
		b.remedy = "That is total time plus queue time: look at the wait for a worker, the database and other waits"
	}
	return []budget{b}
}
