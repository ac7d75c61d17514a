package fleet

import "math"

// Span is the steps [From, To).
type Span struct{ From, To int64 }

// Between returns the steps [from, to).
func Between(from, to int64) Span { return Span{from, to} }

// Steps returns how many steps the span has.
func (s Span) Steps() int64 { return max(s.To-s.From, 0) }

// Holds reports whether a step is in the span.
func (s Span) Holds(step int64) bool { return s.From <= step && step < s.To }

// Within returns the part of the span that lies in another.
func (s Span) Within(outer Span) Span { return Span{max(s.From, outer.From), min(s.To, outer.To)} }

// Last returns the span's last so many steps.
func (s Span) Last(steps int64) Span { return Span{max(s.From, s.To-steps), s.To} }

// Earlier returns the span moved back by so many steps.
func (s Span) Earlier(steps int64) Span { return Span{s.From - steps, s.To - steps} }

// Part returns the i-th of n nearly equal parts.
func (s Span) Part(i, n int) Span {
	return Span{s.From + s.Steps()*int64(i)/int64(n), s.From + s.Steps()*int64(i+1)/int64(n)}
}

// What follows are functions, since a method of Series would show through
// model.Snapshot and so be public for good.

// Extent returns the steps that a series stores.
func Extent(series *Series) Span {
	if series.Empty() {
		return Span{}
	}
	return Span{series.First, series.End()}
}

// Stored returns a series' own values for the part of a span that it stores,
// and the step of the first.
func Stored(series *Series, in Span) (values []float32, first int64) {
	if in = in.Within(Extent(series)); in.Steps() == 0 {
		return nil, in.From
	}
	return series.Values[in.From-series.First : in.To-series.First], in.From
}

// Sum adds up a series, and counts the steps that have a value.
func Sum(series *Series, in Span) (sum float64, steps int) {
	values, _ := Stored(series, in)
	for _, v := range values {
		if !math.IsNaN(float64(v)) {
			sum += float64(v)
			steps++
		}
	}
	return sum, steps
}

// Blank returns a series with room for a span and no values.
func Blank(in Span) *Series {
	series := &Series{}
	if in.Steps() > 0 {
		series.Reserve(in.From, in.To)
	}
	return series
}

// AddAt adds a value to a step for which the series has room. A step stays
// missing until something is added to it.
func AddAt(series *Series, step int64, value float64) {
	if cell := &series.Values[step-series.First]; math.IsNaN(float64(*cell)) {
		*cell = float32(value)
	} else if !math.IsNaN(value) {
		*cell += float32(value)
	}
}

// AddSeries adds a series to a total, in the steps for which the total has room.
func AddSeries(total, series *Series) {
	values, first := Stored(series, Extent(total))
	cells, _ := Stored(total, Span{first, first + int64(len(values))})
	for i, v := range values {
		if sum := cells[i] + v; !math.IsNaN(float64(sum)) {
			cells[i] = sum
		} else if !math.IsNaN(float64(v)) {
			cells[i] = v
		}
	}
}
