package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// This file has the phrases that several checks share.

// speed describes a change in the deciding time: "Ruby time 17% lower".
func (j *Judgement) speed(e estimate.Estimate) string {
	if e.Outcome() == result.NoChange {
		return j.study.Deciding.Name() + " time within " + format.Percent(estimate.NoChangeMargin)
	}
	return j.study.Deciding.Name() + " time " + higherOrLower(e)
}

// negligible is the change that rounds to 0%.
const negligible = 0.005

// higherOrLower describes a change: "17% lower".
func higherOrLower(e estimate.Estimate) string {
	switch change, _, _ := e.Relative(); {
	case change >= 9.5:
		return format.Value(change+1, figure.Count) + " times as high"
	case math.Abs(change) < negligible:
		return "about the same"
	case change < 0:
		return format.Percent(change) + " lower"
	default:
		return format.Percent(change) + " higher"
	}
}

// baselineHad gives the baseline's figure, to follow the candidate's: "(baseline 0.10%)".
func (j *Judgement) baselineHad(value float64, unit figure.Unit) string {
	return "(" + j.words.Was + " " + format.Value(value, unit) + ")"
}

// inTheLast says how far back a check looked: " in the last 15m".
func (j *Judgement) inTheLast(sides estimate.Spans) string {
	return " in the last " + j.length(sides[candidate].Steps())
}

// length formats so many steps as a duration.
func (j *Judgement) length(steps int64) string { return format.Duration(j.study.Duration(steps)) }
