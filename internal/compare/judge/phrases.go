package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// This file has the phrases that several checks share.

// speed describes a change in the deciding time: "Ruby time 17% lower".
func (j *Judgement) speed(e estimate.Estimate) string { return describeChange(j.study.Costs.Time)(e) }

// describeChange returns a function that does so for any cost.
func describeChange(c *estimate.Cost) func(estimate.Estimate) string {
	return func(e estimate.Estimate) string { return costName(c) + " " + higherOrLower(e) }
}

func costName(c *estimate.Cost) string {
	switch {
	case c.Measure == figure.CPUPerRequest:
		return "CPU per request"
	case c.IsP99():
		return c.Measure.Name() + " p99"
	}
	return c.Measure.Name() + " time"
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
