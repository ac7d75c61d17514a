// Package stats holds the intervals, quantiles and tests behind a verdict, on
// plain numbers. Changes and interval widths are in natural-log units, in which
// 0.01 is about 1%. docs/method.md explains the choices.
package stats

import "math"

// MaxBlocks is the most blocks into which a window is cut. Blocks lengthen with
// the window, so that they outgrow the correlation between neighbouring steps.
const MaxBlocks = 15

// Multiplier returns how many standard errors an interval needs to hold at every
// look, not only at one, with probability 1 − alpha. It is infinite when there
// are too few blocks.
func Multiplier(blocks int, alpha float64) float64 {
	n := float64(blocks)
	r := 1 / (n + 1)
	p := math.Pow(r*alpha*alpha, 1/n)
	if blocks < 2 || p <= r {
		return math.Inf(1)
	}
	return math.Sqrt((n - 1) * (1 - p) / (p - r))
}

// TimeTerm returns the half-width that noise over time calls for, given the
// estimate with each block left out in turn (a block jackknife).
func TimeTerm(leftOut []float64, alpha float64) float64 {
	n := float64(len(leftOut))
	var mean, squares float64
	for _, v := range leftOut {
		mean += v / n
	}
	for _, v := range leftOut {
		squares += (v - mean) * (v - mean)
	}
	return unboundedIfNaN(Multiplier(len(leftOut), alpha) * math.Sqrt((n-1)/n*squares))
}

// MinPlacebos is the fewest placebo deploys that can measure drift.
const MinPlacebos = 12

// DriftTerm returns the half-width of a before/after change, given the changes
// that the same comparison finds at times when nothing was deployed. It is 2.5
// times their root mean square at an alpha of 0.05, and follows the normal
// quantile for other alphas.
func DriftTerm(placebos []float64, alpha float64) float64 {
	if len(placebos) < MinPlacebos {
		return math.Inf(1)
	}
	var squares float64
	for _, v := range placebos {
		squares += v * v
	}
	return 2.5 * probit(alpha/2) / probit(0.025) * math.Sqrt(squares/float64(len(placebos)))
}

// Host is one host's level, as a logarithm, and its part in its group's figure.
type Host struct{ Level, Weight float64 }

// Spread is how much like hosts differ, and how many stand in each group.
type Spread struct {
	SD    float64
	Hosts [2]float64 // effective numbers: hosts that carry little count for little
}

// priorHosts is how many hosts' worth of evidence the assumed spread counts for.
const priorHosts = 4

// HostSpread pools the spread seen within each group with an assumed one, which
// is all there is to go on for one host against one.
func HostSpread(groups [2][]Host, assumed float64) Spread {
	var spread Spread
	squares := priorHosts * assumed * assumed
	for g, hosts := range groups {
		var weight, weightSquares, mean, variance float64
		for _, h := range hosts {
			weight += h.Weight
			weightSquares += h.Weight * h.Weight
			mean += h.Weight * h.Level
		}
		if spread.Hosts[g] = 1; weight <= 0 {
			continue
		}
		mean /= weight
		for _, h := range hosts {
			variance += h.Weight / weight * (h.Level - mean) * (h.Level - mean)
		}
		spread.Hosts[g] = weight * weight / weightSquares
		squares += spread.Hosts[g] * variance
	}
	spread.SD = math.Sqrt(squares / spread.freedom())
	return spread
}

func (s Spread) freedom() float64 { return s.Hosts[0] + s.Hosts[1] - 2 + priorHosts }

// Term returns the half-width that chance differences between hosts call for.
// Waiting does not shrink it.
func (s Spread) Term() float64 {
	v := s.freedom()
	student := 1.96 + 2.37/v + 3.6/(v*v) // the 97.5% point, to 0.3% from 4 degrees of freedom up
	return unboundedIfNaN(student * s.SD * math.Sqrt(1/s.Hosts[0]+1/s.Hosts[1]))
}

func unboundedIfNaN(halfWidth float64) float64 {
	if math.IsNaN(halfWidth) {
		return math.Inf(1)
	}
	return halfWidth
}
