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
	return 1.25 * OneLook(alpha) * math.Sqrt(squares/float64(len(placebos)))
}

// OneLook returns how many standard errors an interval needs at a single look: 2 at an alpha of 0.05.
func OneLook(alpha float64) float64 { return 2 * probit(alpha/2) / probit(0.025) }

func unboundedIfNaN(halfWidth float64) float64 {
	if math.IsNaN(halfWidth) {
		return math.Inf(1)
	}
	return halfWidth
}
