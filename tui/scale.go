package tui

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
)

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func gaps(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, max(n, 0)) }

// known returns the finite values, in a new slice.
func known(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
}

// A scale is the range of values that a picture spans.
type scale struct{ low, high float64 }

var everything = scale{math.Inf(-1), math.Inf(1)}

func (s scale) holds(v float64) bool { return s.low <= v && v <= s.high }

func (s scale) empty() bool { return s.low > s.high }

func (s scale) magnitude() float64 { return max(math.Abs(s.low), math.Abs(s.high)) }

// scaleOf spans every finite value.
func scaleOf(series ...[]float64) scale { return everything.narrowedTo(series...) }

// narrowedTo spans the finite values that the scale holds.
func (s scale) narrowedTo(series ...[]float64) scale {
	narrowed := scale{math.Inf(1), math.Inf(-1)}
	for _, values := range series {
		for _, v := range values {
			if finite(v) && s.holds(v) {
				narrowed = scale{min(narrowed.low, v), max(narrowed.high, v)}
			}
		}
	}
	return narrowed
}

// readableScale spans the series, less the values that would flatten the rest: a spike, or
// another level long ago. It has room for what lies within a share of the usual values.
func readableScale(share float64, series ...[]float64) scale {
	var usual [][]float64
	for _, values := range series {
		usual = append(usual, usualValues(values))
	}
	core := scaleOf(usual...)
	if core.empty() || core == (scale{}) { // rare events have no usual size
		return scaleOf(series...)
	}
	reach := max(2*(core.high-core.low), share*core.magnitude())
	return scale{core.low - reach, core.high + reach}.narrowedTo(series...)
}

// levelScale is the scale of some lines. It spans at least a tenth to either side, so that noise
// looks like noise. Counts and shares go from zero to some level, or further.
func levelScale(unit figure.Unit, least float64, series ...[]float64) scale {
	s := readableScale(0.3, series...)
	if (unit == figure.Count || unit == figure.Ratio) && !s.empty() {
		s = scale{min(s.low, 0), max(s.high, least)}
	}
	return s.widened(0.2)
}

func logarithms(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, v := range values {
		logs[i] = math.Log(v)
	}
	return logs
}

// logScale is levelScale for logarithms. It holds every level that lasted, the present one, and what lies near them.
func logScale(series ...[]float64) scale {
	const near, leastSpan = 0.3, 0.2
	var lasting [][]float64
	for _, values := range series {
		if values = known(values); len(values) > 0 {
			latest, brief := median(values[max(len(values)-3, 0):]), len(values)/16
			slices.Sort(values)
			lasting = append(lasting, []float64{values[brief], values[len(values)-1-brief], latest})
		}
	}
	core := scaleOf(lasting...)
	reach := max(near, (core.high-core.low)/2)
	s := scale{core.low - reach, core.high + reach}.narrowedTo(series...)
	if lack := leastSpan - (s.high - s.low); lack > 0 && !s.empty() {
		return scale{s.low - lack/2, s.high + lack/2}
	}
	return s
}

// usualValues returns values that a picture must hold: most of the later half, and the present level.
func usualValues(values []float64) []float64 {
	const tooFew = 8
	values = known(values)
	if len(values) < tooFew {
		return values
	}
	latest, later := median(values[len(values)-3:]), values[len(values)/2:]
	slices.Sort(later)
	tenth := max(len(later)/10, 1)
	return []float64{later[tenth], later[len(later)-1-tenth], latest}
}

// widened widens a scale to a share of its magnitude, so that noise in a flat
// series does not fill the picture. It does not take a scale below zero.
func (s scale) widened(share float64) scale {
	lack := s.magnitude()*share - (s.high - s.low)
	switch {
	case s == scale{}:
		return scale{0, 1}
	case lack > 0:
		return scale{s.low - lack/2, s.high + lack/2}
	}
	return s
}

// round widens a scale until each of its rows is a multiple of one round step,
// which also puts zero exactly on a row.
func (s scale) round(rows int, binary bool) scale {
	least, unit := (s.high-s.low)/float64(rows), 1.0
	if binary {
		unit = math.Pow(1024, math.Floor(math.Log2(max((s.low+s.high)/2, 1))/10))
	}
	power := unit * math.Pow(10, math.Floor(math.Log10(least/unit)))
	for _, factor := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 15, 20} {
		step := factor * power
		low, high := math.Round(s.low/step), math.Round(s.high/step)
		if spare := float64(rows-1) - (high - low); spare >= 0 {
			// Spare rows go to both ends, but not across zero.
			low -= math.Floor(spare / 2)
			if s.low >= 0 {
				low = max(low, 0)
			} else if s.high <= 0 {
				low = min(low, float64(1-rows))
			}
			return scale{low * step, (low + float64(rows-1)) * step}
		}
	}
	return s
}

// toEdges turns the values at the middle of a plot's bottom and top rows into those at its edges.
func (s scale) toEdges(rows int) scale {
	half := (s.high - s.low) / float64(rows-1) / 2
	return scale{s.low - half, s.high + half}
}

// position places a value from 0 at the bottom to 1 at the top. One beyond an end is placed there.
func (s scale) position(v float64) float64 {
	if position := (v - s.low) / (s.high - s.low); !math.IsNaN(position) {
		return min(max(position, 0), 1)
	}
	return 0
}

// level places a value on one of n levels, from 0 at the bottom.
func (s scale) level(v float64, n int) int { return int(math.Round(s.position(v) * float64(n-1))) }

func meanOf(values []float64) float64 {
	var sum, count float64
	for _, v := range values {
		if finite(v) {
			sum, count = sum+v, count+1
		}
	}
	return sum / count
}

func farthest(values []float64, from float64) float64 {
	found := math.NaN()
	for _, v := range values {
		if finite(v) && (!finite(found) || math.Abs(v-from) > math.Abs(found-from)) {
			found = v
		}
	}
	return found
}

// usualMove returns the median distance from one value to the next, or 0.
func usualMove(values []float64) float64 {
	var moves []float64
	for i := 1; i < len(values); i++ {
		moves = append(moves, math.Abs(values[i]-values[i-1]))
	}
	return median(moves)
}

// median is that of the finite values, or 0 if there are none.
func median(values []float64) float64 {
	values = known(values)
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// smoothedCurves calms the lines that have many points. Counts stay whole.
func smoothedCurves(curves []curve, unit figure.Unit) []curve {
	const leastToSmooth = 30 // points
	curves = slices.Clone(curves)
	for i, c := range curves {
		if unit != figure.Count && len(c.values) >= leastToSmooth {
			curves[i].values = smoothed(c.values, max(0.03*math.Abs(median(c.values)), 5*usualMove(c.values)))
		}
	}
	return curves
}

// smoothed averages each value with two neighbours on each side. It leaves out those
// that differ from it by more than a jump, so that spikes, steps and gaps stay as they are.
func smoothed(values []float64, jump float64) []float64 {
	weights, smooth := [...]float64{1, 3, 4, 3, 1}, make([]float64, len(values))
	for i, own := range values {
		var sum, total float64
		for j := max(i-2, 0); j < min(i+3, len(values)); j++ {
			weight := weights[j-i+2]
			if math.Abs(values[j]-own) <= jump {
				sum, total = sum+weight*values[j], total+weight
			}
		}
		smooth[i] = sum / total
	}
	return smooth
}
