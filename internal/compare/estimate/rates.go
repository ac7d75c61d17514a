package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

const (
	ErrorGap    = 0.0005 // error rates closer than this count as equal
	MinErrors   = 10     // fewer show nothing
	SurgeFactor = 5      // times the usual rate of errors is a surge

	errorSpread  = 0.55 // is t × spread for the host margin, with hosts' error rates 20% apart
	lastingShare = 0.8  // the share of blocks that must agree
)

// Rates compares the shares of responses that ended in some way, such as an error.
// Its LogRatio is smoothed, so that it exists when a side has no such response.
type Rates struct {
	Estimate
	Events [2]float64
	Higher [2]float64 // the share of blocks in which each side's rate was the higher
}

// countRates is given each side's totals of responses and of events among them.
func countRates(totals [2]*fleet.Totals, sides Spans) (r Rates) {
	for side, t := range totals {
		r.Count[side], r.Events[side] = t.Pair(sides[side])
		r.Value[side] = r.Events[side] / r.Count[side]
	}
	r.LogRatio, r.NoiseMargin = smoothedRatio(r.Events, r.Count), math.Inf(1)
	return r
}

// hostFactor returns sqrt(1/HA + 1/HB) for the mean numbers of hosts, by which their spread shrinks in the gap.
func hostFactor(v *fleet.View, sides Spans) float64 {
	var sum float64
	for side, g := range v.Sides {
		hostSteps, _ := g.Presence.Pair(sides[side])
		sum += 1 / max(hostSteps/float64(sides[side].Steps()), 1)
	}
	return math.Sqrt(sum)
}

// estimateRates is countRates with a confidence interval.
func estimateRates(v *fleet.View, totals [2]*fleet.Totals, sides Spans) Rates {
	r := countRates(totals, sides)
	var leftOut [stats.MaxBlocks]float64
	blocks := int(min(sides[baseline].Steps(), sides[candidate].Steps(), stats.MaxBlocks))
	for i := range blocks {
		var rate, events, count [2]float64
		for side, t := range totals {
			n, found := t.Pair(sides[side].Part(i, blocks))
			rate[side], events[side], count[side] = found/n, r.Events[side]-found, r.Count[side]-n
		}
		leftOut[i] = smoothedRatio(events, count)
		for side := range rate {
			if rate[side] > rate[1-side] {
				r.Higher[side] += 1 / float64(blocks)
			}
		}
	}
	// Errors come in bursts, which no normal curve fits, so the margin for hosts is added in full.
	r.NoiseMargin = stats.Jackknife(leftOut[:blocks]).Margin(totalAlpha) + errorSpread*hostFactor(v, sides)
	return r
}

// smoothedRatio shares one more event between the sides, by their traffic.
func smoothedRatio(events, count [2]float64) float64 {
	extra := 1 / (count[baseline] + count[candidate])
	return logRatio([2]float64{events[baseline]/count[baseline] + extra, events[candidate]/count[candidate] + extra})
}

// Outcome is Worse or Better only for a difference that matters and that lasts. It is never NoChange: identical
// hosts differ in their error rates by more than that margin.
func (r Rates) Outcome() result.Standing {
	low, high := r.Bounds()
	switch {
	case math.IsNaN(r.LogRatio):
		return result.Unknown
	case low > 0 && r.Exceeds(candidate, 1) && r.Lasts(candidate):
		return result.Worse
	case high < 0 && r.Exceeds(baseline, 1) && r.Lasts(baseline):
		return result.Better
	}
	return result.Undecided
}

// Lasts reports whether a side's rate was the higher nearly all along, which a burst is not.
func (r Rates) Lasts(side int) bool { return r.Higher[side] >= lastingShare-1e-9 }

// Exceeds reports whether a side's rate is at least factor times the other's, by a gap
// and on a number of events that matter.
func (r Rates) Exceeds(side int, factor float64) bool {
	own, other := r.Value[side], r.Value[1-side]
	return own >= factor*other && own-other >= ErrorGap && math.Round(r.Events[side]) >= MinErrors
}

// shown returns the estimate with the plain ratio of the rates as its change,
// and an interval wide enough to hold the smoothed one's.
func (r Rates) shown() Estimate {
	e := r.Estimate
	e.LogRatio = logRatio(r.Value)
	e.NoiseMargin += math.Abs(e.LogRatio - r.LogRatio)
	return e
}
