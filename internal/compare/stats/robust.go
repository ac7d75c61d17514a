package stats

import (
	"math"
	"slices"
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

// MostlyRises reports whether three pairs in four of some values rise, without which Slope is never steady.
func MostlyRises(y []float64) bool {
	pairs, others := len(y)*(len(y)-1)/2, 0
	for i := range y {
		for j := range i {
			if !(y[i] > y[j]) {
				others++
			}
		}
	}
	return others <= pairs/4
}
