package stats

import (
	"math"
	"slices"
)

// levelling holds the ways in which growth slows, from the most abrupt. Time is in units of the curve's own.
var levelling = []func(float64) float64{
	func(x float64) float64 { return min(x, 1) }, func(x float64) float64 { return -math.Expm1(-x) }, math.Log1p,
}

// Slowing returns a forecast for points whose growth clearly slows, as the rise after the last of them, or else nil.
// It is the first of the levelling curves that fits, or if none does, one with steady growth beneath it.
func Slowing(x, y []float64) (rise func(later float64) float64) {
	const (
		leastPoints = 8
		sure        = 3 * 3 // standard errors, squared
		roughness   = 0.004 // of the whole rise, by which real data departs from these curves
	)
	n := float64(len(x))
	if n < leastPoints {
		return nil
	}
	start, end := x[0], x[len(x)-1]
	fits := slices.Repeat([]fit{{residual: math.Inf(1)}}, len(levelling)+1)
	least := math.Inf(1)
	keep := func(best *fit, f fit) {
		if f.size > 0 && f.residual < best.residual {
			*best, least = f, min(least, f.residual)
		}
	}
	for i, shape := range levelling {
		for scale := (end - start) / 24; scale < 2*(end-start); scale *= 1.15 {
			alone, withLine := fitCurve(func(x float64) float64 { return shape((x - start) / scale) }, x, y)
			keep(&fits[i], alone)
			keep(&fits[len(levelling)], withLine)
		}
	}
	rough := roughness * (slices.Max(y) - slices.Min(y))
	slack, offLine := sure*least/(n-4)+n*rough*rough, centred(slices.Clone(y))
	project(centred(slices.Clone(x)), offLine)
	if !(dot(offLine, offLine) > least+slack) {
		return nil
	}
	// The best of so many fits is partly chance, so the others are allowed more.
	best := fits[slices.IndexFunc(fits, func(f fit) bool { return f.residual <= least+slack+sure*least/(n-4) })]
	return func(later float64) float64 {
		return best.size*(best.curve(end+later)-best.curve(end)) + best.slope*later
	}
}

// fit is a multiple of a curve, plus a straight line.
type fit struct {
	curve                 func(float64) float64
	size, slope, residual float64 // the last is the sum of squared residuals
}

// fitCurve fits a curve by least squares: alone, and with a line.
func fitCurve(curve func(float64) float64, x, y []float64) (alone, withLine fit) {
	var buffers [3][16]float64 // a replay makes millions of fits, which these keep off the heap
	values, line, rest := buffers[0][:0], append(buffers[1][:0], x...), append(buffers[2][:0], y...)
	for i := range x {
		values = append(values, curve(x[i]))
	}
	values, line, rest = centred(values), centred(line), centred(rest)
	size := project(values, rest)
	alone = fit{curve, size, 0, dot(rest, rest)}
	shared := project(values, line)
	if dot(line, line) < 1e-9*shared*shared*dot(values, values) {
		return alone, alone // the curve is a line already
	}
	slope := project(line, rest)
	return alone, fit{curve, size - slope*shared, slope, dot(rest, rest)}
}

// centred subtracts their mean from the values, and returns them.
func centred(values []float64) []float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	for i := range values {
		values[i] -= sum / float64(len(values))
	}
	return values
}

// project returns the multiple of x that is nearest to y, and takes it away from y.
func project(x, y []float64) float64 {
	factor := dot(x, y) / dot(x, x)
	for i := range y {
		y[i] -= factor * x[i]
	}
	return factor
}

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
