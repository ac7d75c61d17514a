package tui

import (
	"math"
	"slices"
)

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// A scale is the range of values that a picture spans.
type scale struct{ low, high float64 }

// scaleOf spans every finite value, and reports whether there is one.
func scaleOf(series ...[]float64) (scale, bool) {
	s := scale{math.Inf(1), math.Inf(-1)}
	for _, values := range series {
		for _, v := range values {
			if finite(v) {
				s = scale{min(s.low, v), max(s.high, v)}
			}
		}
	}
	return s, s.low <= s.high
}

// widened widens a scale to a share of its magnitude, so that noise in a flat
// series does not fill the picture. It does not take a scale below zero.
func (s scale) widened(share float64) scale {
	lack := max(math.Abs(s.low), math.Abs(s.high))*share - (s.high - s.low)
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
		unit = math.Pow(1024, math.Floor(math.Log2(max(s.high, 1))/10))
	}
	power := unit * math.Pow(10, math.Floor(math.Log10(least/unit)))
	for _, factor := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 15, 20} {
		step := factor * power
		low, high := math.Round(s.low/step), math.Round(s.high/step)
		if dropOrder := float64(rows-1) - (high - low); dropOrder >= 0 {
			// Spare rows go to both ends, but not across zero.
			if low -= math.Floor(dropOrder / 2); s.low >= 0 {
				low = max(low, 0)
			} else if s.high <= 0 {
				low = min(low, float64(1-rows))
			}
			return scale{low * step, (low + float64(rows-1)) * step}
		}
	}
	return s
}

// level places a finite value on one of n levels, from 0 at the bottom.
func (s scale) level(v float64, n int) int {
	position := (v - s.low) / (s.high - s.low)
	if !finite(position) {
		return 0
	}
	return int(math.Round(min(max(position, 0), 1) * float64(n-1)))
}

// resample fits values to a number of columns. Of several values in one column
// it keeps the farthest from the mean, so that a spike survives. A column with no
// finite value is NaN.
func resample(values []float64, columns int) []float64 {
	fitted := slices.Repeat([]float64{math.NaN()}, max(columns, 0))
	var sum, count float64
	for _, v := range values {
		if finite(v) {
			sum, count = sum+v, count+1
		}
	}
	if count == 0 {
		return fitted
	}
	mean := sum / count
	for x := range fitted {
		from := x * len(values) / columns
		for _, v := range values[from:max((x+1)*len(values)/columns, from+1)] {
			if finite(v) && (!finite(fitted[x]) || math.Abs(v-mean) > math.Abs(fitted[x]-mean)) {
				fitted[x] = v
			}
		}
	}
	return fitted
}

// The full block is left out, so that sparklines in adjacent rows do not merge.
var sparkLevels = []rune("▁▂▃▄▅▆▇")

// spark draws values on a scale that also holds their peers.
func (st style) spark(values []float64, width int, peers ...[]float64) line {
	s, _ := scaleOf(append(peers, values)...)
	s = s.widened(0.3)
	bars := make([]rune, max(width, 0))
	for x, v := range resample(values, width) {
		bars[x] = ' '
		if finite(v) {
			bars[x] = sparkLevels[s.level(v, len(sparkLevels))]
		}
	}
	return st.text(string(bars))
}

// beforeAfterSpark draws before and after as one sparkline, since they share no time.
func beforeAfterSpark(before, after []float64, width int) line {
	bars := newCellRow(width, ' ')
	for _, side := range []line{baseline.spark(before, width, after), candidate.spark(after, width, before)} {
		for x, glyph := range []rune(side.String()) {
			if glyph != ' ' {
				bars[x] = cell{glyph, side[0].style}
			}
		}
	}
	return bars.line()
}

// gauge draws a share from 0 to 1 as a bar.
func (st style) gauge(share float64, width int) line {
	if !finite(share) {
		return nil
	}
	filled := scale{0, 1}.level(share, max(width, 0)+1)
	return concat(st.repeat("━", filled), faint.repeat("─", width-filled))
}
