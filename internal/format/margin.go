package format

import (
	"math"
	"strconv"
)

// Margin formats, in percentage points, how far the interval [low, high] reaches
// from a change on its longer side. It is Missing from 100 points on, where an
// interval is too lopsided for one figure.
func Margin(change, low, high float64) string {
	points := 100 * math.Max(change-low, high-change)
	switch {
	case math.IsNaN(points) || math.Abs(points) >= 99.5:
		return Missing
	case points >= 9.95:
		return strconv.FormatFloat(points, 'f', 0, 64)
	}
	return strconv.FormatFloat(points, 'f', 1, 64)
}
