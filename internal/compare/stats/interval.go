// Package stats holds the confidence intervals, quantiles and tests behind a verdict, on
// plain numbers. Changes and margins of error are in natural-log units, in which
// 0.01 is about 1%. The comment of package estimate explains the choices.
package stats

import "math"

// MaxBlocks is the most blocks into which a window is cut. Blocks lengthen with
// the window, so that they outgrow the correlation between neighbouring steps.
const MaxBlocks = 15

// looks is how many separate chances to be wrong a day of watching a growing window amounts to.
const looks = 16

// Multiplier returns how many standard errors a confidence interval needs in order to hold every time that it is
// looked at, not only once, with probability 1 − alpha. It is Student's t for a standard error from so many
// samples, by Gleason's approximation: at an alpha of 0.05, 6.4 for five samples, 3.6 for 15 and 3.0 for very many.
// It is infinite for fewer than five.
func Multiplier(samples, alpha float64) float64 {
	if !(samples >= 5) {
		return math.Inf(1)
	}
	freedom, z := samples-1, probit(alpha/looks/2)
	return math.Sqrt(freedom * math.Expm1(z*z*(freedom-1.5)/(freedom-1)/(freedom-1)))
}

// Variance is that of an estimate, and the number of samples that show it.
type Variance struct{ Value, Samples float64 }

// Jackknife returns the variance of an estimate, given its value with each block left out in turn.
func Jackknife(leftOut []float64) Variance {
	n := float64(len(leftOut))
	var mean, squares float64
	for _, v := range leftOut {
		mean += v / n
	}
	for _, v := range leftOut {
		squares += (v - mean) * (v - mean)
	}
	return Variance{(n - 1) / n * squares, n}
}

// Margin returns the margin of error that a variance gives.
func (v Variance) Margin(alpha float64) float64 {
	return unboundedIfNaN(Multiplier(v.Samples, alpha) * math.Sqrt(v.Value))
}

// MarginGiven is Margin for a variance of which a part is known from more samples. Only the rest
// needs the wide multiplier of few samples, and the whole is never taken for less than that part.
func (v Variance) MarginGiven(part Variance, alpha float64) float64 {
	if !(part.Samples > v.Samples && part.Value > 0) {
		return v.Margin(alpha)
	}
	v.Value = max(v.Value-part.Value, 0)
	return math.Hypot(part.Margin(alpha), v.Margin(alpha))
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
