package result

import (
	"encoding/json"
	"math"
)

// Number is a figure that may be missing. Missing and unbounded figures are NaN
// in Go and null in JSON, never 0.
type Number float64

// Missing is the Number that stands for no figure.
var Missing = Number(math.NaN())

// NumberOf returns a value as a Number, which is missing unless it is finite.
func NumberOf(value float64) Number {
	if !Number(value).Known() {
		return Missing
	}
	return Number(value)
}

// Known reports whether there is a figure.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON writes the figure, or null.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads a figure, or null as a missing one.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Missing
	return json.Unmarshal(text, (*float64)(n))
}
