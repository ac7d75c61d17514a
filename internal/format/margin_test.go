package format

import (
	"math"
	"testing"
)

func TestMarginTakesTheLongerSide(t *testing.T) {
	for want, interval := range map[string][3]float64{
		"3.4":   {-0.172, -0.203, -0.138},
		"30":    {0.05, -0.2, 0.35},
		Missing: {0.5, -0.5, math.NaN()},
	} {
		if got := Margin(interval[0], interval[1], interval[2]); got != want {
			t.Errorf("Margin(%v) = %s, want %s", interval, got, want)
		}
	}
}
