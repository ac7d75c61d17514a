package model

import (
	"math"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

// Thresholds on a change are in natural-log units, in which 0.01 is about 1%.
const (
	leastChange    = 0.01 // an interval must clear this to be better or worse
	noChangeMargin = 0.05 // and lie within this to be no change
	overallAlpha   = 0.05 // the chance that an interval ever misses; routes share it
	leastSteps     = 5
)

// cells is what one side saw of one route: per step, a count of requests and
// some sums over them, such as their seconds or how many fell in each bucket.
type cells struct {
	count *fleet.Series
	sums  []*fleet.Series
	// logs is set when the columns hold levels instead, to be averaged as logarithms.
	logs bool
}

// extent returns the steps that all of the series store.
func (c *cells) extent() span {
	steps := extent(c.count)
	for _, column := range c.sums {
		steps = steps.within(extent(column))
	}
	return steps
}

// requests returns the count of a step within the extent, or 0 if it has no usable cell.
func (c *cells) requests(step int64) float64 {
	count, first := c.count.Values[step-c.count.First], c.sums[0].Values[step-c.sums[0].First]
	if count > 0 && (first > 0 || first <= 0 && !c.logs) {
		return float64(count)
	}
	return 0
}

// stratum is one route on both sides. Requests are compared only within one, so
// that another mix of routes does not pass for another speed.
type stratum [2]cells

// statistic turns one side's columns, per request, into a figure.
type statistic func(means []float64, requests float64) float64

func plainMean(means []float64, _ float64) float64 { return means[0] }

// tally weighs the two sides of some strata against each other. How depends on
// whether they ran at the same time.
type tally interface {
	// load replaces the tally's contents. There is at least one stratum.
	load(strata []stratum)
	// change returns an estimate with no interval. Its means last until the next call.
	change(sides [2]span, of statistic) estimate
	// estimate adds the time term, and leaves the host term to its caller.
	estimate(sides [2]span, of statistic, alpha float64) estimate
}

// estimate is a figure on both sides, and how far its change can be trusted.
type estimate struct {
	value  [2]float64
	means  [2][]float64 // the columns behind each value
	count  [2]float64   // requests
	weight float64      // of these strata in a mix-adjusted figure
	steps  int

	theta      float64 // ln(candidate ÷ baseline)
	timeTerm   float64 // infinite with too little data
	hostTerm   float64
	distortion float64 // of a percentile by its bucket
}

// logRatio is NaN unless both figures are positive.
func logRatio(value [2]float64) float64 {
	if theta := math.Log(value[candidate] / value[baseline]); value[baseline] > 0 && Number(theta).Known() {
		return theta
	}
	return math.NaN()
}

func (e estimate) fewest() float64 { return min(e.count[baseline], e.count[candidate]) }

// bounds returns the interval of theta, and NaN where it is unbounded.
func (e estimate) bounds() (low, high float64) {
	half := e.timeTerm + e.hostTerm
	if math.IsInf(half, 0) {
		return math.NaN(), math.NaN()
	}
	low, high = e.theta-half, e.theta+half
	return low - e.distortion*math.Abs(low), high + e.distortion*math.Abs(high)
}

// relative returns the change and its interval as shares of the baseline.
func (e estimate) relative() (change, low, high float64) {
	low, high = e.bounds()
	return math.Expm1(e.theta), math.Expm1(low), math.Expm1(high)
}

// outcome judges a figure of which less is better.
func (e estimate) outcome() State {
	switch low, high := e.bounds(); {
	case math.IsNaN(e.value[baseline] + e.value[candidate]):
		return Unknown
	case high < -leastChange:
		return Better
	case low > leastChange:
		return Worse
	case low >= -noChangeMargin && high <= noChangeMargin:
		return NoChange
	}
	return Undecided
}

// fill puts the estimate into a comparison.
func (e estimate) fill(c *Comparison) {
	change, low, high := e.relative()
	c.Baseline, c.Candidate = figureOf(e.value[baseline]), figureOf(e.value[candidate])
	c.Change, c.Low, c.High = figureOf(change), figureOf(low), figureOf(high)
	c.Outcome = e.outcome()
}

// figureOf returns a value as a Number, which is missing unless it is finite.
func figureOf(value float64) Number {
	if !Number(value).Known() {
		return missing
	}
	return Number(value)
}

// figure says how to estimate one thing from a tally.
type figure struct {
	statistic statistic
	fewest    float64 // requests that the smaller group needs for an interval
	alpha     float64
	hosts     *hostLevels

	quantile float64   // set for a percentile
	edges    []float64 // set if it is read from buckets
}

func (a *analysis) estimate(t tally, f figure, sides [2]span) estimate {
	e := t.estimate(sides, f.statistic, f.alpha)
	if e.steps < leastSteps || e.fewest() < f.fewest {
		e.timeTerm = math.Inf(1)
	}
	if f.quantile > 0 && e.fewest() < f.fewest {
		e.theta = math.NaN() // a handful of slow requests would set it
	}
	e.hostTerm = a.hostTerm(f.hosts, sides)
	if f.edges == nil || e.steps == 0 {
		return e
	}
	if e.distortion = stats.Distortion(f.widestBucket(e)); e.distortion >= 1 {
		e.value, e.theta = [2]float64{math.NaN(), math.NaN()}, math.NaN()
	}
	return e
}

// widestBucket returns the wider of the buckets that hold each side's percentile.
func (f figure) widestBucket(e estimate) (lower, upper float64) {
	lower, upper = stats.Bucket(f.edges, e.means[baseline], f.quantile)
	if l, u := stats.Bucket(f.edges, e.means[candidate], f.quantile); u/l > upper/lower {
		return l, u
	}
	return lower, upper
}

// comparison completes c with a figure over the whole window, and its course.
func (a *analysis) comparison(c Comparison, t tally, f figure) (Comparison, estimate) {
	looks := overallLooks
	if c.Route != nil {
		looks = routeLooks
	}
	var e estimate
	var known [2]span
	at := func(to int64) estimate {
		if sides := a.timed(to); sides != known || e.means[baseline] == nil {
			e, known = a.estimate(t, f, sides), sides
		}
		return e
	}
	a.followChange(&c.Trend, looks, at)
	at(a.window.to)
	e.fill(&c)
	switch {
	case e.steps == 0 && a.anyWarming(a.window.to):
		c.Remark = "warming up"
	case e.steps == 0:
		c.Remark = "no traffic"
	case e.value[baseline] == 0:
		c.Remark = "baseline is zero"
	case e.steps < leastSteps || e.fewest() < f.fewest:
		c.Remark = "too little data"
	case math.IsInf(e.timeTerm, 0) && a.rollout != nil:
		c.Remark = "too little history"
	}
	return c, e
}
