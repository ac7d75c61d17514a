package model

import (
	"math"
	"slices"

	"jitdash/internal/fleet"
)

// span is the steps [from, to).
type span struct{ from, to int64 }

func (s span) steps() int64             { return max(s.to-s.from, 0) }
func (s span) holds(step int64) bool    { return s.from <= step && step < s.to }
func (s span) within(outer span) span   { return span{max(s.from, outer.from), min(s.to, outer.to)} }
func (s span) last(steps int64) span    { return span{max(s.from, s.to-steps), s.to} }
func (s span) earlier(steps int64) span { return span{s.from - steps, s.to - steps} }

// part returns the i-th of n nearly equal parts.
func (s span) part(i, n int) span {
	return span{s.from + s.steps()*int64(i)/int64(n), s.from + s.steps()*int64(i+1)/int64(n)}
}

// extent returns the steps that a series stores.
func extent(series *fleet.Series) span {
	if series.Empty() {
		return span{}
	}
	return span{series.First, series.End()}
}

// stored returns a series' own values for the part of a span that it stores,
// and the step of the first.
func stored(series *fleet.Series, in span) (values []float32, first int64) {
	if in = in.within(extent(series)); in.steps() == 0 {
		return nil, in.from
	}
	return series.Values[in.from-series.First : in.to-series.First], in.from
}

// sumOver adds up a series, and counts the steps that have a value.
func sumOver(series *fleet.Series, in span) (sum float64, steps int) {
	values, _ := stored(series, in)
	for _, v := range values {
		sum += float64(v)
	}
	if !math.IsNaN(sum) {
		return sum, len(values)
	}
	sum = 0
	for _, v := range values {
		if !math.IsNaN(float64(v)) {
			sum += float64(v)
			steps++
		}
	}
	return sum, steps
}

// blankSeries returns a series with room for a span and no values.
func blankSeries(in span) *fleet.Series {
	series := &fleet.Series{}
	if in.steps() > 0 {
		series.Reserve(in.from, in.to)
	}
	return series
}

// addAt adds a value to a step for which the series has room. A step stays
// missing until something is added to it.
func addAt(series *fleet.Series, step int64, value float64) {
	if cell := &series.Values[step-series.First]; math.IsNaN(float64(*cell)) {
		*cell = float32(value)
	} else if !math.IsNaN(value) {
		*cell += float32(value)
	}
}

// addSeries adds a series to a total, in the steps for which the total has room.
func addSeries(total, series *fleet.Series) {
	values, first := stored(series, extent(total))
	cells, _ := stored(total, span{first, first + int64(len(values))})
	for i, v := range values {
		if sum := cells[i] + v; !math.IsNaN(float64(sum)) {
			cells[i] = sum
		} else if !math.IsNaN(float64(v)) {
			cells[i] = v
		}
	}
}

// ledger keeps running totals of a few columns, with a row for each step that
// has data. The sum over any run of steps then costs one subtraction.
type ledger struct {
	width  int
	steps  []int64
	totals []float64 // row i is the sum of the first i steps
}

// reset empties the ledger and keeps its memory.
func (l *ledger) reset(width int, rows int64) {
	l.width = width
	l.steps = slices.Grow(l.steps[:0], int(rows))
	l.totals = zeroed(slices.Grow(l.totals[:0], width*int(rows+1)), width)
}

// add appends a step, which must be later than those before it.
func (l *ledger) add(step int64, values ...float64) {
	l.steps = append(l.steps, step)
	previous := l.row(len(l.steps) - 1)
	for i, v := range values {
		l.totals = append(l.totals, previous[i]+v)
	}
}

func (l *ledger) row(i int) []float64 { return l.totals[i*l.width : (i+1)*l.width] }

// rows returns the rows between which a span's steps were added.
func (l *ledger) rows(in span) (first, end int) {
	first = l.rowAt(in.from)
	return first, max(first, l.rowAt(in.to))
}

// rowAt returns how many of the ledger's steps lie before a step.
func (l *ledger) rowAt(step int64) int {
	n := int64(len(l.steps))
	if n == 0 {
		return 0
	}
	// Steps are whole and distinct, which leaves as many places to search as there are gaps.
	least, most := min(max(n-1-(l.steps[n-1]-step), 0), n), min(max(step-l.steps[0], 0), n)
	i, _ := slices.BinarySearch(l.steps[least:most], step)
	return int(least) + i
}

// pair returns the sums of the first two columns over a span.
func (l *ledger) pair(in span) (float64, float64) {
	first, end := l.rows(in)
	from, to := l.row(first), l.row(end)
	return to[0] - from[0], to[1] - from[1]
}
