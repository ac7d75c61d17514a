package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Median sorts the values and returns their middle, or NaN if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Slope returns the median slope between all pairs of points (Theil-Sen), which
// a few outliers do not move. Steady is set when three pairs in four rise by at
// least half as much, so that neither noise nor one jump passes for growth.
func Slope(x, y []float64) (slope float64, steady bool) {
	slopes := make([]float64, 0, len(x)*len(x)/2)
	for i := range x {
		for j := range i {
			slopes = append(slopes, (y[i]-y[j])/(x[i]-x[j]))
		}
	}
	slope = Median(slopes)
	return slope, slope > 0 && slopes[len(slopes)/4] >= slope/2
}

// Slowing fits a parabola to evenly spaced points. If its bend is surely downwards, it
// returns the slope now and the time in which that falls by a factor of e; else ok is false.
func Slowing(x, y []float64) (slope, decay float64, ok bool) {
	const leastPoints, sure = 8, 3 // standard errors
	n := float64(len(x))
	if n < leastPoints {
		return 0, 0, false
	}
	middle, variance := stat.PopMeanVariance(x, nil)
	level, rate := stat.LinearRegression(x, y, nil, false)
	bends, residuals := make([]float64, len(x)), make([]float64, len(x))
	for i := range x {
		bends[i], residuals[i] = (x[i]-middle)*(x[i]-middle)-variance, y[i]-level-rate*x[i]
	}
	_, bend := stat.LinearRegression(bends, residuals, nil, true)
	r := stat.Correlation(bends, residuals, nil)
	if !(r < 0 && r*r*(n-3) > sure*sure*(1-r*r)) {
		return 0, 0, false
	}
	half := (x[len(x)-1] - x[0]) / 2
	early, late := rate-bend*half, rate+bend*half // the slopes of the two halves
	if late <= 0 {
		return 0, half, true
	}
	return late * math.Sqrt(late/early), half / math.Log(early/late), true
}
