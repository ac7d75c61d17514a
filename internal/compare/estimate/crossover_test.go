package estimate_test

import (
	"math"
	"testing"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// crossing returns two sets of two hosts that swap groups after each period, which is given as the factors on
// the candidate's time in its minutes. Set b is the candidate first, and is 25% slower than set a, at 100 ms.
// As candidates, the hosts of a set lie 0.02 to either side of it, so SS = 4·0.02² = 0.0016, and ν = 4 + 2.
func crossing(periods ...[]float64) *fleet.Snapshot {
	s := newSnapshot(0)
	sets, ms := [2]string{"a", "b"}, [2]float64{100, 125}
	for i, factors := range periods {
		base, cand := i%2, 1-i%2
		var changed []float64
		for _, factor := range factors {
			changed = append(changed, factor*ms[cand])
		}
		enterHosts(s.Baseline, sets[base], s.To, minutes(len(factors), ms[base]), 0, 0)
		enterHosts(s.Candidate, sets[cand], s.To, changed, -0.02, 0.02)
		s.To += int64(len(factors))
	}
	return s
}

// twoApart is how far the mean of two hosts at ±0.02 lies above their middle: ln cosh 0.02.
const twoApart = 0.0002

// oneSwapHosts is the host margin before it is halved: t(6)·sqrt((1/2 + 1/2)·(4·0.02² + 0.0016)/6).
var oneSwapHosts = t6 * math.Sqrt((4*0.02*0.02+0.0016)/6)

func TestACrossoverCancelsTheGapBetweenItsSets(t *testing.T) {
	// The gaps are 0.8·1.25 = 1 and 0.8/1.25 = 0.64. Each counts half, although the first lasted three times as long.
	e := wholeMean(t, study(crossing(minutes(15, 0.8), minutes(5, 0.8))), fleet.Crossover)
	wantInterval(t, e, math.Log(0.8)+twoApart, oneSwapHosts/2)
}

func TestOneSwapHalvesBothMargins(t *testing.T) {
	// Without a usual minute, the first period has (8 + 1.9)/9 = 1.1, and the second (3 + 1.2)/4 = 1.05.
	s := crossing(append(minutes(9, 1), 1.9), append(minutes(4, 1), 1.2))
	noise := math.Hypot(k10*oneOddBlock(10, math.Log(1.1)), k5*oneOddBlock(5, math.Log(1.05)))
	e := wholeMean(t, study(s), fleet.Crossover)
	wantInterval(t, e, math.Log(1.09*1.04)/2+twoApart, math.Hypot(noise, oneSwapHosts)/2)
}

func TestMoreCyclesAverageTheRestartsOut(t *testing.T) {
	// The first arrangement has ten minutes in two periods. Without a usual one, (8 + 1.18)/9 = 1.02.
	quiet, noisy := minutes(5, 1), append(minutes(4, 1), 1.18)
	change, noise := math.Log(1.018)/2+twoApart, k10*oneOddBlock(10, math.Log(1.02))
	e := wholeMean(t, study(crossing(noisy, quiet, quiet)), fleet.Crossover)
	wantInterval(t, e, change, math.Hypot(noise, oneSwapHosts)/2)

	// Two cycles divide the assumed spread by √2.
	hosts := t6 * math.Sqrt((4*0.02*0.02/2+0.0016)/6)
	e = wholeMean(t, study(crossing(noisy, quiet, quiet, quiet)), fleet.Crossover)
	wantInterval(t, e, change, math.Hypot(noise, hosts)/2)
}

func TestASpanWithOneArrangementIsCorrectedByTheWindow(t *testing.T) {
	for name, periods := range map[string][][]float64{
		"the slow set is the baseline":  {minutes(10, 0.8), minutes(10, 0.8)},
		"the slow set is the candidate": {minutes(10, 0.8), minutes(10, 0.8), minutes(5, 0.8)},
	} {
		t.Run(name, func(t *testing.T) {
			// The last five minutes show 0.64 or 1, and the window shows that the sets are 1.25 apart.
			// One period has no second to average with, so the host margin is not halved.
			s := study(crossing(periods...))
			wantInterval(t, s.Mean(figure.TotalTime, s.Latest(s.To, 5*time.Minute)), math.Log(0.8)+twoApart, oneSwapHosts)
		})
	}
}

func TestTheCorrectionOfASpanBringsItsNoise(t *testing.T) {
	s := study(crossing(append(minutes(9, 1), 1.9), minutes(10, 1)))
	// The first period has a mean of 1.09. Half of that is taken for a gap between the sets, with half of its noise.
	e := s.Mean(figure.TotalTime, s.Latest(s.To, 5*time.Minute))
	near(t, "the change", e.LogRatio, math.Log(1.09)/2+twoApart)
	near(t, "the noise margin", e.NoiseMargin, k10*oneOddBlock(10, math.Log(1.1))/2)
}

func TestASwapCountsFromItsFifthStep(t *testing.T) {
	// Until then the first period stands alone, as groups.
	e := wholeMean(t, study(crossing(minutes(15, 0.8), minutes(4, 0.8))), fleet.Groups)
	near(t, "the change", e.LogRatio, math.Log(0.8*1.25)+twoApart)
}
