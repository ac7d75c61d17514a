package fleet

import (
	"math"
	"slices"
)

// Series holds one value per step, and NaN where there is none. It stores only
// the span from its first value to its last, so that short-lived pods and
// workers stay cheap, and it stores float32, which halves a day of buckets.
// A nil Series is empty and can be read.
type Series struct {
	First  int64 // the step of Values[0]
	Values []float32
}

var missing = float32(math.NaN())

// Blank returns a series with room for a span and no values.
func Blank(in Span) *Series {
	series := &Series{}
	if in.Steps() > 0 {
		series.Reserve(in.From, in.To)
	}
	return series
}

// At returns the value of a step, or NaN.
func (s *Series) At(step int64) float64 {
	if s == nil || step < s.First || step >= s.End() {
		return math.NaN()
	}
	return float64(s.Values[step-s.First])
}

// Has reports whether the step has a value.
func (s *Series) Has(step int64) bool { return !math.IsNaN(s.At(step)) }

// Start returns the first step stored.
func (s *Series) Start() int64 {
	if s == nil {
		return 0
	}
	return s.First
}

// End returns the step after the last one stored.
func (s *Series) End() int64 {
	if s == nil {
		return 0
	}
	return s.First + int64(len(s.Values))
}

// Empty reports whether the series has no value at all.
func (s *Series) Empty() bool { return s == nil || len(s.Values) == 0 }

// Last returns the newest value in the steps [from, to) and its step.
func (s *Series) Last(from, to int64) (value float64, step int64, ok bool) {
	if s == nil {
		return math.NaN(), 0, false
	}
	for step = min(to, s.End()) - 1; step >= max(from, s.First); step-- {
		if s.Has(step) {
			return s.At(step), step, true
		}
	}
	return math.NaN(), 0, false
}

// Extent returns the steps that the series stores.
func (s *Series) Extent() Span {
	if s.Empty() {
		return Span{}
	}
	return Span{s.First, s.End()}
}

// Stored returns the series' own values for the part of a span that it stores,
// and the step of the first.
func (s *Series) Stored(in Span) (values []float32, first int64) {
	in = in.Within(s.Extent())
	if in.Steps() == 0 {
		return nil, in.From
	}
	return s.Values[in.From-s.First : in.To-s.First], in.From
}

// Sum adds up the values in a span, and counts the steps that have one.
func (s *Series) Sum(in Span) (sum float64, steps int) {
	values, _ := s.Stored(in)
	for _, v := range values {
		if !math.IsNaN(float64(v)) {
			sum += float64(v)
			steps++
		}
	}
	return sum, steps
}

// AddAt adds a value to a step for which the series has room. A step stays
// missing until something is added to it.
func (s *Series) AddAt(step int64, value float64) {
	if cell := &s.Values[step-s.First]; math.IsNaN(float64(*cell)) {
		*cell = float32(value)
	} else if !math.IsNaN(value) {
		*cell += float32(value)
	}
}

// Add adds another series, in the steps for which this one has room.
func (s *Series) Add(other *Series) {
	values, first := other.Stored(s.Extent())
	cells, _ := s.Stored(Span{first, first + int64(len(values))})
	for i, v := range values {
		if sum := cells[i] + v; !math.IsNaN(float64(sum)) {
			cells[i] = sum
		} else if !math.IsNaN(float64(v)) {
			cells[i] = v
		}
	}
}

// Set stores a value. NaN and infinities are not values, and are ignored.
func (s *Series) Set(step int64, value float64) {
	v := float32(value)
	if math.IsNaN(value) || math.IsInf(float64(v), 0) {
		return
	}
	s.Reserve(step, step+1)
	s.Values[step-s.First] = v
}

// Reserve makes room for the steps [from, to), so that setting them in any
// order costs one allocation at most.
func (s *Series) Reserve(from, to int64) {
	if len(s.Values) == 0 {
		s.First = from
	}
	first, end := min(from, s.First), max(to, s.End())
	had, lead, size := len(s.Values), int(s.First-first), int(end-first)
	if size == had {
		return
	}
	if lead > 0 || size > cap(s.Values) {
		// Headroom stays small: append's doubling would double the process.
		grown := make([]float32, size, size+size/32+4)
		copy(grown[lead:], s.Values)
		s.Values = grown
	}
	s.First, s.Values = first, s.Values[:size]
	fill(s.Values[:lead])
	fill(s.Values[lead+had:])
}

// Clear removes the values of the steps [from, to).
func (s *Series) Clear(from, to int64) {
	from, to = max(from, s.First), min(to, s.End())
	if from < to {
		fill(s.Values[from-s.First : to-s.First])
	}
	for len(s.Values) > 0 && !s.Has(s.End()-1) {
		s.Values = s.Values[:len(s.Values)-1]
	}
	for len(s.Values) > 0 && !s.Has(s.First) {
		s.First, s.Values = s.First+1, s.Values[1:]
	}
}

// Clone returns a copy that shares nothing with s.
func (s *Series) Clone() *Series {
	if s == nil {
		return &Series{}
	}
	return &Series{First: s.First, Values: slices.Clone(s.Values)}
}

func fill(values []float32) {
	for i := range values {
		values[i] = missing
	}
}
