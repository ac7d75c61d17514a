package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const timeLimit = 0.05

// latency passes a candidate whose deciding time is surely not 5% higher. It is breached if that is surely higher.
var latency = &check{
	code: "latency", title: "latency", looksFor: "a slower candidate", judges: decidingMean,
	run: func(j *Judgement) result.Finding { return j.bound(j.timeBudget()) },
}

func (j *Judgement) timeBudget() budget {
	return budget{Cost: j.study.Costs.Time, limit: math.Log1p(timeLimit), breach: estimate.MinChange, describe: j.speed}
}

// fewerFastAnswers is for a rise that the loss of some fast responses may explain.
func (j *Judgement) fewerFastAnswers(rise, status string, shares [2]float64) result.Finding {
	return suspect("%s, but status %s is on %s of requests %s", rise, status,
		format.Rate(shares[candidate]), j.baselineHad(shares[baseline], figure.Ratio)).WithRemedy(
		"Such responses are fast, and these timings cannot tell them from full ones: wait until the shares are similar")
}
