// Package estimate measures how a figure differs between two sides, and how far
// that can be trusted, under a Design. It knows no budget and gives no verdict.
// docs/method.md explains the intervals.
package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// Thresholds on a change are in natural-log units, in which 0.01 is about 1%.
const (
	LeastChange    = 0.01 // an interval must clear this to be better or worse
	NoChangeMargin = 0.05 // and lie within this to be no change
	LeastSteps     = 5    // for an interval
	LeastRequests  = 1000 // that the smaller side needs for an interval on a mean
	overallAlpha   = 0.05 // the chance that an interval ever misses; routes share it
)

// Estimate is a figure on both sides, and how far its change can be trusted.
type Estimate struct {
	Value [2]float64
	Count [2]float64 // requests
	Steps int        // in which both sides had some

	LogRatio float64 // ln(candidate ÷ baseline), less Luck
	Luck     float64 // the part of the gap that the design puts down to the hosts
	TimeTerm float64 // the half-width that noise calls for; infinite with too little data
	HostTerm float64 // and the one that chance differences between hosts call for

	distortion   float64      // of a percentile by its bucket
	weight       float64      // of these routes in a figure over all routes
	means        [2][]float64 // the columns behind each value; they last until the estimator's next call
	fixedNoise   float64      // the part of the time term that waiting does not shrink
	exchanged    bool         // it is that of a crossover
	shortHistory bool         // the time term is infinite for want of history
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// orNaN makes an infinite figure a missing one.
func orNaN(v float64) float64 {
	if !finite(v) {
		return math.NaN()
	}
	return v
}

// logRatio is NaN unless both figures are positive.
func logRatio(value [2]float64) float64 {
	if value[baseline] > 0 {
		return orNaN(math.Log(value[candidate] / value[baseline]))
	}
	return math.NaN()
}

// Fewest returns the requests of the smaller side.
func (e Estimate) Fewest() float64 { return min(e.Count[baseline], e.Count[candidate]) }

// Bounds returns the interval of LogRatio, and NaN where it is unbounded.
func (e Estimate) Bounds() (low, high float64) {
	half := e.TimeTerm + e.HostTerm
	if math.IsInf(half, 0) {
		return math.NaN(), math.NaN()
	}
	low, high = e.LogRatio-half, e.LogRatio+half
	return low - e.distortion*math.Abs(low), high + e.distortion*math.Abs(high)
}

// Relative returns the change and its interval as shares of the baseline.
func (e Estimate) Relative() (change, low, high float64) {
	low, high = e.Bounds()
	return orNaN(math.Expm1(e.LogRatio)), orNaN(math.Expm1(low)), orNaN(math.Expm1(high))
}

// Difference returns what the change amounts to, in the figure's unit.
func (e Estimate) Difference() float64 {
	if e.Luck == 0 {
		return e.Value[candidate] - e.Value[baseline]
	}
	return e.Value[baseline] * math.Expm1(e.LogRatio)
}

// Outcome takes less to be better.
func (e Estimate) Outcome() result.Standing {
	switch low, high := e.Bounds(); {
	case math.IsNaN(e.Value[baseline] + e.Value[candidate]):
		return result.Unknown
	case high < -LeastChange:
		return result.Better
	case low > LeastChange:
		return result.Worse
	case low >= -NoChangeMargin && high <= NoChangeMargin:
		return result.NoChange
	}
	return result.Undecided
}
