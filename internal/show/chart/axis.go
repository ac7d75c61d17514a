package chart

import (
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/go-analyze/charts/chartdraw"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Axis is a scale that ends on round values. It always holds zero, so that no change looks larger than it is.
type Axis struct {
	Low, High float64
	step      float64
	label     func(float64) string
}

// noFraction matches the decimals of a whole number, as in "20.0ms".
var noFraction = regexp.MustCompile(`\.0+(\D|$)`)

// Levels returns an axis for figures in a unit.
func Levels(unit figure.Unit, values ...[]float64) Axis {
	a, base := covering(values), 1.0
	if a.High == a.Low {
		a.High = 1
	}
	if unit == figure.Bytes {
		base = math.Pow(1024, math.Floor(math.Log2(a.High-a.Low)/10))
	}
	a.label = func(v float64) string { return noFraction.ReplaceAllString(format.Value(v, unit), "$1") }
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

func covering(lists [][]float64) (a Axis) {
	for _, values := range lists {
		for _, v := range values {
			if finite(v) {
				a.Low, a.High = min(a.Low, v), max(a.High, v)
			}
		}
	}
	return a
}

// rounded divides the axis into about five steps, each 1, 2 or 5 times a power of ten times base.
func (a Axis) rounded(base float64) Axis {
	least := (a.High - a.Low) / 5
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

func (a Axis) ticks() (ticks []chartdraw.Tick) {
	for i := math.Round(a.Low / a.step); i <= math.Round(a.High/a.step); i++ {
		ticks = append(ticks, chartdraw.Tick{Value: i * a.step, Label: a.label(i * a.step)})
	}
	return ticks
}

// timeTicks names up to five round times, in UTC, between two unnamed ends.
func timeTicks(start, end time.Time) []chartdraw.Tick {
	const day = 24 * time.Hour
	every, layout := 2*day*(1+end.Sub(start)/(10*day)), "Jan 2"
	for _, length := range []time.Duration{
		day, 12 * time.Hour, 6 * time.Hour, 3 * time.Hour, 2 * time.Hour, time.Hour, 30 * time.Minute, 15 * time.Minute,
		10 * time.Minute, 5 * time.Minute, 2 * time.Minute, time.Minute, 30 * time.Second, 10 * time.Second,
	} {
		if end.Sub(start) < 5*length {
			every = length
		}
	}
	if every < time.Minute {
		layout = time.TimeOnly
	} else if every < day {
		layout = "15:04"
	}
	ticks := []chartdraw.Tick{{Value: float64(start.UnixMilli())}, {Value: float64(end.UnixMilli())}}
	for t := start.Add(every - 1).Truncate(every); !t.After(end); t = t.Add(every) {
		ticks = append(ticks, chartdraw.Tick{Value: float64(t.UnixMilli()), Label: t.UTC().Format(layout)})
	}
	return ticks
}
