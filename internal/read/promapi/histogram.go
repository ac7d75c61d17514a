package promapi

import "math"

// Histogram is a sample of a native histogram.
type Histogram struct {
	Time       int64
	Count, Sum float64
	Buckets    []Bucket
}

// Bucket is the count of a native histogram between two bounds.
type Bucket struct{ Lower, Upper, Count float64 }

// Coarse widens a fine exponential bucket to one of two per doubling. These
// share their bounds with every finer schema, and bound a day's memory.
func (b Bucket) Coarse() Bucket {
	const finest, kept = 256, 2
	position := math.Log2(b.Upper) * finest
	if b.Lower <= 0 || math.Abs(position-math.Round(position)) > 1e-6 || math.Log2(b.Upper/b.Lower) > 1.001/kept {
		return b
	}
	index := math.Ceil(math.Round(position) * kept / finest)
	return Bucket{Lower: math.Exp2((index - 1) / kept), Upper: math.Exp2(index / kept), Count: b.Count}
}
