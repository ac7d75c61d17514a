package chart

import (
	"fmt"
	"math"
	"regexp"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Axis is a scale that ends on round values.
type Axis struct {
	Low, High float64
	step      float64
	label     func(float64) string
}

// leastSpan is how far a scale reaches either way from its middle, so that noise is not drawn as drama.
const leastSpan = 0.1

// endingZeros matches the decimals that say nothing, as in "20.0ms" and "1.50s".
var endingZeros = regexp.MustCompile(`(?:\.0+|(\.\d*[1-9])0+)(\D|$)`)

// Levels returns an axis for figures in a unit. That of counts and of shares begins at zero.
func Levels(unit figure.Unit, values ...[]float64) Axis {
	a, base := covering(values), 1.0
	middle := (a.Low + a.High) / 2
	a.Low, a.High = min(a.Low, middle-leastSpan*math.Abs(middle)), max(a.High, middle+leastSpan*math.Abs(middle))
	a.label = func(v float64) string { return endingZeros.ReplaceAllString(format.Value(v, unit), "$1$2") }
	switch unit {
	case figure.Count:
		a.Low, a.High = min(a.Low, 0), max(a.High, 4) // so that each step is whole
	case figure.Ratio:
		a.Low, a.High = min(a.Low, 0), max(a.High, 0.001) // so that one error does not fill the chart
	case figure.Bytes:
		name := "MiB"
		base = 1 << 20
		if a.High >= 1<<30 {
			name, base = "GiB", 1<<30
		}
		a.label = func(v float64) string { return fmt.Sprintf("%.4g%s", v/base, name) }
	}
	if a.High == a.Low {
		a.High = base
	}
	return a.rounded(base)
}

// Changes returns an axis for relative changes, which reaches at least 5% either way.
func Changes(values ...[]float64) Axis {
	a := covering(append(values, []float64{-0.05, 0.05}))
	a.label = func(v float64) string {
		if v == 0 {
			return "0"
		}
		return fmt.Sprintf("%+.0f%%", 100*v)
	}
	return a.rounded(1)
}

func covering(lists [][]float64) Axis {
	a := Axis{Low: math.Inf(1), High: math.Inf(-1)}
	for _, values := range lists {
		for _, v := range values {
			if finite(v) {
				a.Low, a.High = min(a.Low, v), max(a.High, v)
			}
		}
	}
	if a.Low > a.High {
		return Axis{}
	}
	return a
}

// rounded divides the axis into about four steps, each 1, 2 or 5 times a power of ten times base.
func (a Axis) rounded(base float64) Axis {
	least := (a.High - a.Low) / 4
	power := base * math.Pow(10, math.Floor(math.Log10(least/base)))
	for _, times := range []float64{10, 5, 2, 1} {
		if times*power >= least {
			a.step = times * power
		}
	}
	a.Low, a.High = a.step*math.Floor(a.Low/a.step), a.step*math.Ceil(a.High/a.step)
	return a
}

func (a Axis) clamp(v float64) float64 { return min(max(v, a.Low), a.High) }

// place returns where a value lies on the axis, from 0 to 1.
func (a Axis) place(v float64) float64 { return (a.clamp(v) - a.Low) / (a.High - a.Low) }

func (a Axis) ticks() (ticks []float64) {
	for i := math.Round(a.Low / a.step); i <= math.Round(a.High/a.step); i++ {
		ticks = append(ticks, i*a.step)
	}
	return ticks
}

const day = 24 * time.Hour

// timeTicks returns a few round times in UTC, and the layout to write them in. The last leaves room for its label.
func timeTicks(start time.Time, length time.Duration) (times []time.Time, layout string) {
	const most = 5
	every, layout := day*(1+length/(most*day)), "Jan 2"
	for _, minutes := range []time.Duration{720, 360, 180, 120, 60, 30, 15, 10, 5, 2, 1} {
		if length < most*minutes*time.Minute {
			every, layout = minutes*time.Minute, "15:04"
		}
	}
	for t := start.Add(every - 1).Truncate(every); t.Sub(start) <= length-length/20; t = t.Add(every) {
		times = append(times, t)
	}
	return times, layout
}
