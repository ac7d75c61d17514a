package model

import (
	"cmp"
	"fmt"
	"math"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
	"jitdash/internal/stats"
)

const (
	errorGap       = 0.0005 // rates closer than this are level
	errorSpread    = 0.4    // stands in for the host term's t × spread
	errorLean      = 0.8    // the share of blocks that must agree, which a burst is not
	levelResponses = 6000   // that each group needs for "no change"
	leastErrors    = 10
	suspectFactor  = 2 // times the baseline's rate over the window
	surgeFactor    = 5 // and over the last minutes, where bursts weigh more
	tellingErrors  = 3 // against a clean baseline, enough to wait for more
	ruledOutFactor = 10
)

// countResponses fills in the side's ledger of responses and errors.
func (g *side) countResponses(in span) {
	responses, errors := blankSeries(in), blankSeries(in)
	for _, m := range g.hosts {
		addSeries(responses, m.Signals[fleet.Responses])
		addSeries(errors, m.Signals[fleet.Errors])
	}
	g.outcomes.reset(2, in.steps())
	for step := in.from; step < in.to; step++ {
		if all, failed := responses.At(step), errors.At(step); all > 0 && failed > 0 {
			g.outcomes.add(step, all, failed)
		} else if all > 0 {
			g.outcomes.add(step, all, 0)
		}
	}
}

// errorRates compares the shares of requests that failed. Its theta is smoothed,
// so that it exists when a side has no errors.
type errorRates struct {
	estimate
	errors [2]float64
	higher [2]float64 // the share of blocks in which each side's rate was the higher
}

// countErrors returns the rates, with an unbounded interval.
func (a *analysis) countErrors(sides [2]span) (r errorRates) {
	for side, g := range a.groups {
		r.count[side], r.errors[side] = g.outcomes.pair(sides[side])
		r.value[side] = r.errors[side] / r.count[side]
	}
	r.theta, r.timeTerm = smoothedRatio(r.errors, r.count), math.Inf(1)
	return r
}

func (a *analysis) estimateErrors(sides [2]span) errorRates {
	r := a.countErrors(sides)
	var hosts [2]float64
	for side, g := range a.groups {
		hostSteps, _ := g.presence.pair(sides[side])
		hosts[side] = max(hostSteps/float64(sides[side].steps()), 1)
	}
	r.hostTerm = errorSpread * math.Sqrt(1/hosts[baseline]+1/hosts[candidate])

	var leftOut [stats.MaxBlocks]float64
	blocks := int(min(sides[baseline].steps(), sides[candidate].steps(), stats.MaxBlocks))
	for i := range blocks {
		var rate, errors, count [2]float64
		for side, g := range a.groups {
			n, failed := g.outcomes.pair(sides[side].part(i, blocks))
			rate[side], errors[side], count[side] = failed/n, r.errors[side]-failed, r.count[side]-n
		}
		leftOut[i] = smoothedRatio(errors, count)
		for side := range rate {
			if rate[side] > rate[1-side] {
				r.higher[side] += 1 / float64(blocks)
			}
		}
	}
	r.timeTerm = stats.TimeTerm(leftOut[:blocks], overallAlpha)
	return r
}

// smoothedRatio shares one more error between the sides, by their traffic.
func smoothedRatio(errors, count [2]float64) float64 {
	extra := 1 / (count[baseline] + count[candidate])
	return logRatio([2]float64{errors[baseline]/count[baseline] + extra, errors[candidate]/count[candidate] + extra})
}

func (r errorRates) outcome() State {
	const rounding = 1e-9
	low, high := r.bounds()
	level := r.value[baseline] + 1/(r.count[baseline]+r.count[candidate])
	switch {
	case math.IsNaN(r.theta):
		return Unknown
	case low > 0 && r.exceeds(candidate, 1) && r.higher[candidate] >= errorLean-rounding:
		return Worse
	case high < 0 && r.exceeds(baseline, 1) && r.higher[baseline] >= errorLean-rounding:
		return Better
	case r.fewest() >= levelResponses && level*max(math.Expm1(high), -math.Expm1(low)) < errorGap:
		return NoChange
	}
	return Undecided
}

// exceeds reports whether a side's rate is so many times the other's, by a gap
// and on a number of errors that matter.
func (r errorRates) exceeds(side int, factor float64) bool {
	own, other := r.value[side], r.value[1-side]
	return own >= factor*other && own-other >= errorGap && math.Round(r.errors[side]) >= leastErrors
}

// tooEarly reports whether a tenfold rise that would matter is not yet ruled out.
// Latency can settle before errors have had time to show.
func (r errorRates) tooEarly() bool {
	errors, rate := math.Round(r.errors[candidate]), r.value
	if r.exceeds(candidate, 1) && r.higher[candidate] > r.higher[baseline] {
		// A burst in the baseline may hide the size of the rise.
		if _, high := r.bounds(); !(high < math.Log(ruledOutFactor)) {
			return true
		}
	}
	matters := (ruledOutFactor-1)*rate[baseline] >= errorGap || errors >= tellingErrors && rate[candidate]-rate[baseline] >= errorGap
	return matters && r.count[candidate] > 0 && stats.CountCeiling(errors)/r.count[candidate] >= ruledOutFactor*rate[baseline]
}

// errorCheck is the error guardrail and the figures that set it.
type errorCheck struct {
	standing Guardrail
	whole    errorRates
	cause    errorRates // the whole window's, or the last minutes'
	lately   bool
}

func (a *analysis) checkErrors(to int64) errorCheck {
	whole := a.estimateErrors(a.watched(to))
	if math.IsNaN(whole.theta) {
		return errorCheck{standing: NotExported, whole: whole}
	}
	if whole.outcome() == Worse {
		return errorCheck{Breached, whole, whole, false}
	}
	// The last minutes are a fresh draw at every look, so they must clear more.
	latest := a.latest(to, recentLength)
	recent := a.countErrors(latest)
	if recent.exceeds(candidate, suspectFactor) {
		recent = a.estimateErrors(latest)
	}
	switch low, _ := recent.bounds(); {
	case recent.outcome() == Worse && low > math.Log(suspectFactor):
		return errorCheck{Breached, whole, recent, true}
	case whole.exceeds(candidate, suspectFactor):
		return errorCheck{Suspect, whole, whole, false}
	case recent.exceeds(candidate, surgeFactor):
		return errorCheck{Suspect, whole, recent, true}
	}
	return errorCheck{standing: OK, whole: whole}
}

func (a *analysis) compareErrors(r errorRates) Comparison {
	c := Comparison{
		Measure: "error_rate", Stat: "mean", Unit: "ratio", Label: "Error rate",
		Method:  cmp.Or(a.Origins[string(fleet.Errors)].Method, "errors/responses"),
		Queries: a.queries(string(fleet.Errors), string(fleet.Responses)),
	}
	r.shown().fill(&c)
	c.Outcome = r.outcome()
	switch {
	case c.Outcome == Unknown:
		c.Remark = "no traffic"
	case r.errors == [2]float64{}:
		c.Remark = "no errors"
	case !c.Change.Known():
		c.Remark = fmt.Sprintf("%s against %s", format.Value(r.errors[candidate], "count"), format.Value(r.errors[baseline], "count"))
	}
	a.followChange(&c.Trend, overallLooks, func(to int64) estimate { return a.estimateErrors(a.watched(to)).shown() })

	var s stratum
	for side, g := range a.groups {
		s[side] = cells{count: blankSeries(a.window), sums: []*fleet.Series{blankSeries(a.window)}}
		for _, step := range g.outcomes.steps {
			all, failed := g.outcomes.pair(span{step, step + 1})
			s[side].count.Set(step, all)
			s[side].sums[0].Set(step, failed)
		}
	}
	burst := func(errors, count, rate float64) bool {
		return errors >= leastErrors && errors/count > surgeFactor*rate
	}
	followLevels(a.pointsKeepingSpikes(s, burst), s, []statistic{plainMean}, &c.Trend)
	return c
}

// shown returns the estimate with the plain ratio of the rates as its change,
// and an interval wide enough to hold the smoothed one's.
func (r errorRates) shown() estimate {
	e := r.estimate
	e.theta = logRatio(r.value)
	e.timeTerm += math.Abs(e.theta - r.theta)
	return e
}
