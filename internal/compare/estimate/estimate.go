package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// Thresholds on a change are in natural-log units, in which 0.01 is about 1%.
const (
	MinChange      = 0.01 // a confidence interval must clear this to be better or worse
	NoChangeMargin = 0.05 // and lie within this to be no change
	MinSteps       = 5    // for an interval
	MinRequests    = 200  // that the smaller side needs for an interval on a mean
	sliceRequests  = 30   // or on that of a route, a host or the last minutes, which neither passes nor rolls back
	totalAlpha     = 0.05 // the chance that an interval ever misses

	// hostAllowance widens the host margin, since each swing of the noise gives a gap between hosts a new chance to show.
	hostAllowance = 1.2
)

// Estimate is a figure on both sides, its change, and the two margins of error that make up its confidence interval.
type Estimate struct {
	Value [2]float64
	Count [2]float64 // requests
	Steps int        // in which both sides had some

	LogRatio    float64 // ln(candidate ÷ baseline), less Correction
	Correction  float64 // the part of the raw gap that comes from differences between the hosts
	NoiseMargin float64 // for noise over time; infinite with too little data
	HostMargin  float64 // for the differences between hosts that are not corrected
	// Excused is how much of a rise something other than the candidate may explain. A budget allows so much more.
	Excused float64

	standardError float64      // of the noise over time
	bucketError   float64      // the share by which a percentile's bucket may stretch the change
	weight        float64      // of these routes in a figure over all routes
	means         [2][]float64 // the columns behind each value; they last until the estimator's next call
	fixedNoise    float64      // the part of the noise margin that waiting does not shrink
	swapped       bool         // a swap of the groups has corrected it
	shortHistory  bool         // the noise margin is infinite because there is too little history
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

// SmallerCount returns the requests of the smaller side.
func (e Estimate) SmallerCount() float64 { return min(e.Count[baseline], e.Count[candidate]) }

// Bounds returns the confidence interval of LogRatio, and NaN where it is unbounded.
func (e Estimate) Bounds() (low, high float64) {
	half := math.Hypot(e.NoiseMargin, e.HostMargin)
	if math.IsInf(half, 0) {
		return math.NaN(), math.NaN()
	}
	low, high = e.LogRatio-half, e.LogRatio+half
	return low - e.bucketError*math.Abs(low), high + e.bucketError*math.Abs(high)
}

// Relative returns the change and its interval as shares of the baseline.
func (e Estimate) Relative() (change, low, high float64) {
	low, high = e.Bounds()
	return orNaN(math.Expm1(e.LogRatio)), orNaN(math.Expm1(low)), orNaN(math.Expm1(high))
}

// Difference returns what the change amounts to, in the figure's unit.
func (e Estimate) Difference() float64 {
	if e.Correction == 0 {
		return e.Value[candidate] - e.Value[baseline]
	}
	return e.Value[baseline] * math.Expm1(e.LogRatio)
}

// Outcome says where the whole interval lies. Less is better.
func (e Estimate) Outcome() result.Standing {
	switch low, high := e.Bounds(); {
	case math.IsNaN(e.Value[baseline] + e.Value[candidate]):
		return result.Unknown
	case high < -MinChange:
		return result.Better
	case low > MinChange:
		return result.Worse
	case low >= -NoChangeMargin && high <= NoChangeMargin:
		return result.NoChange
	}
	return result.Undecided
}

// statistic turns one side's columns, per request, into a figure.
type statistic func(means []float64, requests float64) float64

func plainMean(means []float64, _ float64) float64 { return means[0] }

// both returns the figure of each side. If the means are of logarithms, it undoes that.
func (of statistic) both(means [2][]float64, requests float64, logs bool) (value [2]float64) {
	for side := range value {
		value[side] = of(means[side], requests)
		if logs {
			value[side] = math.Exp(value[side])
		}
	}
	return value
}

// estimator compares the two sides of some pairs. The Design chooses which one.
type estimator interface {
	// load replaces the contents. There is at least one pair.
	load(pairs []pair)
	// change returns an estimate with no interval.
	change(sides Spans, of statistic) Estimate
	// estimate adds the noise margin, and leaves the host margin to its caller.
	estimate(sides Spans, of statistic, alpha float64) Estimate
}

// method is one figure's data, and how to estimate its change.
type method struct {
	data        estimator
	statistic   statistic
	minRequests float64 // that the smaller side needs for an interval
	alpha       float64
	slices      int // that share alpha for their noise, if several do. They all meet the same luck in their hosts
	hosts       *hostLevels
	// uncorrected is set if the hosts' levels are those of another figure. They then widen the interval,
	// and do not move the change.
	uncorrected bool
	earlierGap  Estimate // before the switch; it has no steps if unknown

	quantile float64   // set for a percentile
	edges    []float64 // set if it is read from buckets
}

// estimate returns the change over some steps, with both its margins.
func (m *method) estimate(design Design, sides Spans) Estimate {
	e := m.data.estimate(sides, m.statistic, m.noiseAlpha())
	if !m.hasEnough(e) {
		e.NoiseMargin = math.Inf(1)
	}
	if m.quantile > 0 && e.SmallerCount() < m.minRequests {
		e.LogRatio = math.NaN() // a handful of slow requests would set it
	}
	design.allowForHosts(&e, m, sides)
	if m.edges != nil && e.Steps > 0 {
		e.bucketError = stats.BucketError(widestBucket(m.edges, e.means, m.quantile))
	}
	if e.bucketError >= 1 {
		e.Value, e.LogRatio = [2]float64{math.NaN(), math.NaN()}, math.NaN()
	}
	return e
}

// roughly returns the change, corrected only by the earlier gap.
func (m *method) roughly(sides Spans) float64 {
	change := m.data.change(sides, m.statistic).LogRatio
	if m.uncorrected {
		return change
	}
	return change - m.earlierGap.LogRatio
}

func (m *method) noiseAlpha() float64 { return m.alpha / float64(max(m.slices, 1)) }

// among returns the method for one of so many slices.
func (m method) among(slices int) method {
	m.slices, m.minRequests = max(m.slices, 1)*slices, sliceRequests
	return m
}

func (m *method) hasEnough(e Estimate) bool {
	return e.Steps >= MinSteps && e.SmallerCount() >= m.minRequests
}

// hostMargin returns the margin of error for hosts that differ by some spread.
func (m *method) hostMargin(spread stats.Spread, prior stats.Prior) float64 {
	return hostAllowance * spread.Margin(prior, m.alpha, m.hosts.student)
}

// correct takes the gap between the hosts out of a change. What is left to allow for is how far each host's own
// change differs from the others'.
func (m *method) correct(e *Estimate, gap float64, ownChanges stats.Spread) {
	e.HostMargin = m.hostMargin(ownChanges, restartSpread)
	if m.uncorrected {
		e.HostMargin += math.Abs(gap)
	} else {
		e.LogRatio, e.Correction = e.LogRatio-gap, gap
	}
}
