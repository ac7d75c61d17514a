package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSlowingForecastsWhatBends(t *testing.T) {
	saturating := func(x float64) float64 { return -200 * math.Expm1(-3*x) }
	for name, c := range map[string]struct {
		course func(x float64) float64
		slows  bool
		within float64 // of the true rise from 1 to 3
	}{
		"a line":             {course: func(x float64) float64 { return 100 * x }},
		"speeding up":        {course: func(x float64) float64 { return 100 * x * x }},
		"flat":               {course: func(float64) float64 { return 0 }},
		"saturating":         {saturating, true, 5},
		"a logarithm":        {func(x float64) float64 { return 50 * math.Log1p(10*x) }, true, 10},
		"a leak beneath one": {func(x float64) float64 { return saturating(3*x) + 100*x }, true, 30},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var x, y []float64
		for i := range 16 {
			x, y = append(x, float64(i)/15), append(y, 800+c.course(float64(i)/15)+random.NormFloat64())
		}
		rise, want := Slowing(x, y), c.course(3)-c.course(1)
		if (rise != nil) != c.slows {
			t.Errorf("%s: slowing is %v", name, rise != nil)
		} else if c.slows && math.Abs(rise(2)-want) > c.within {
			t.Errorf("%s: a further rise of %.1f, want %.1f", name, rise(2), want)
		}
		if Slowing(x[:7], y[:7]) != nil {
			t.Errorf("%s: seven points are enough", name)
		}
	}
}
