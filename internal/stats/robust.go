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

// Slowing fits a parabola to evenly spaced points. If its bend is surely downwards, it
// returns the slope now and the time in which that falls by a factor of e; else ok is false.
func Slowing(x, y []float64) (slope, decay float64, ok bool) {
	const leastPoints, sure = 8, 3 // standard errors
	n := float64(len(x))
	if n < leastPoints {
		return 0, 0, false
	}
	along, rest := centred(x), centred(y)
	rate := project(along, rest)
	for i := range along {
		along[i] *= along[i]
	}
	bends := centred(along)
	bend := project(bends, rest)
	if !(bend < 0 && bend*bend*dot(bends, bends)*(n-3) > sure*sure*dot(rest, rest)) {
		return 0, 0, false
	}
	half := (x[len(x)-1] - x[0]) / 2
	early, late := rate-bend*half, rate+bend*half // the slopes of the two halves
	if late <= 0 {
		return 0, half, true
	}
	return late * math.Sqrt(late/early), half / math.Log(early/late), true
}

// centred returns the values less their mean.
func centred(values []float64) []float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	moved := make([]float64, len(values))
	for i, v := range values {
		moved[i] = v - sum/float64(len(values))
	}
	return moved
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
