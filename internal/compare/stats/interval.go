// Package stats holds the confidence intervals, quantiles and tests behind a verdict, on
// plain numbers. Changes and margins of error are in natural-log units, in which
// 0.01 is about 1%. docs/method.md explains the choices.
package stats

import "math"

// MaxBlocks is the most blocks into which a window is cut. Blocks lengthen with
// the window, so that they outgrow the correlation between neighbouring steps.
const MaxBlocks = 15

// Multiplier returns how many standard errors a confidence interval needs in order to hold every
// time that it is looked at, not only once, with probability 1 − alpha. It is infinite when there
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

// NoiseMargin returns the margin of error for noise over time, given the
// estimate with each block left out in turn (a block jackknife).
func NoiseMargin(leftOut []float64, alpha float64) float64 {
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

// MinPretendDeploys is the fewest pretend deploys that can measure drift.
const MinPretendDeploys = 12

// DriftMargin returns the margin of error of a before/after change, given the changes
// that the same comparison finds at times when nothing was deployed. It is 2.5
// times their root mean square at an alpha of 0.05, and follows the normal
// quantile for other alphas.
func DriftMargin(changes []float64, alpha float64) float64 {
	if len(changes) < MinPretendDeploys {
		return math.Inf(1)
	}
	var squares float64
	for _, v := range changes {
		squares += v * v
	}
	return 1.25 * OneLookMultiplier(alpha) * math.Sqrt(squares/float64(len(changes)))
}

// OneLookMultiplier returns how many standard errors an interval needs if it is looked at once: 2 at an alpha of 0.05.
func OneLookMultiplier(alpha float64) float64 { return 2 * probit(alpha/2) / probit(0.025) }

func unboundedIfNaN(margin float64) float64 {
	if math.IsNaN(margin) {
		return math.Inf(1)
	}
	return margin
}
