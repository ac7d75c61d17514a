package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

const (
	maxPoints = 120
	// The change is estimated at this many points, and interpolated between them.
	overallPoints = 24
	routePoints   = 4
)

// Timeline divides a window into equal points. The last may be short.
type Timeline struct {
	window fleet.Span
	Grain  int64 // steps to a point
	Points int
}

// Timeline returns the time grid of every trend in the result.
func (s *Study) Timeline() Timeline {
	window := s.Window
	grain := max((window.Steps()+maxPoints-1)/maxPoints, 1)
	return Timeline{window, grain, int((window.Steps() + grain - 1) / grain)}
}

// Point returns the steps of a point.
func (t Timeline) Point(i int) fleet.Span {
	from := t.window.From + int64(i)*t.Grain
	return fleet.Between(from, from+t.Grain).Within(t.window)
}

// Spans returns the steps of every point.
func (t Timeline) Spans() []fleet.Span {
	spans := make([]fleet.Span, t.Points)
	for i := range spans {
		spans[i] = t.Point(i)
	}
	return spans
}

// gaps returns a value for each point, all missing.
func (t Timeline) gaps() []float64 { return slices.Repeat([]float64{math.NaN()}, t.Points) }

// outlier reports whether a step's sum over its count stands out from a level.
type outlier func(sum, count, level float64) bool

// slowStep allows for the noise in a mean of few requests.
func slowStep(sum, count, level float64) bool { return sum/count > level*(1.5+6/math.Sqrt(count)) }

// keepingSpikes returns the steps to draw at each point of each side: all of the
// point's, or only its highest step if that one stands out from the rest.
func (t Timeline) keepingSpikes(s pair, watched Spans, standsOut outlier) (points [2][]fleet.Span) {
	for side := range points {
		points[side] = make([]fleet.Span, t.Points)
		for i := range points[side] {
			points[side][i] = s[side].spikeOrAll(t.Point(i).Within(watched[side]), standsOut)
		}
	}
	return points
}

// spikeOrAll judges steps by their first column.
func (own *sample) spikeOrAll(in fleet.Span, standsOut outlier) fleet.Span {
	steps := in.Within(own.extent())
	sums, _ := own.sums[0].Stored(steps)
	counts, _ := own.count.Stored(steps)
	var sum, count, peakSum, peakCount float64
	var peak int64
	for i := range sums {
		s, n := float64(sums[i]), float64(counts[i])
		if !(n > 0 && s >= 0) {
			continue
		}
		sum, count = sum+s, count+n
		if s*peakCount >= peakSum*n {
			peak, peakSum, peakCount = steps.From+int64(i), s, n
		}
	}
	if count > peakCount && standsOut(peakSum, peakCount, (sum-peakSum)/(count-peakCount)) {
		return fleet.Between(peak, peak+1)
	}
	return in
}

// followLevels fills in the levels of one trend for each statistic.
func (t Timeline) followLevels(points [2][]fleet.Span, s pair, statistics []statistic, trends ...*result.Trend) {
	means := make([]float64, len(s[baseline].sums))
	for _, trend := range trends {
		trend.Levels = [2][]float64{t.gaps(), t.gaps()}
	}
	for side := range points {
		for i, steps := range points[side] {
			if count := s[side].average(steps, means); count > 0 {
				for k, trend := range trends {
					trend.Levels[side][i] = orNaN(statistics[k](means, count))
				}
			}
		}
	}
}

// firstTimed returns the first step that is compared in which the candidate has timings, which is after its warm-up.
func (t *table) firstTimed() int64 {
	steps := t.timed[candidate]
	values, first := t.study.Timed[candidate].Stored(steps)
	if i := slices.IndexFunc(values, func(requests float32) bool { return requests > 0 }); i >= 0 {
		return first + int64(i)
	}
	return steps.From
}

// followChange fills in a trend's change and interval from a step on, estimating them at a number of points.
func (t Timeline) followChange(trend *result.Trend, from int64, points int, at func(to int64) Estimate) {
	trend.Change, trend.Low, trend.High = t.gaps(), t.gaps(), t.gaps()
	first, previous := int((from-t.window.From)/t.Grain), -1
	for k := 1; k <= points && first < t.Points; k++ {
		// An interval narrows fastest at first, so the early points lie closer together.
		i := first + (t.Points-1-first)*k*k/(points*points)
		if i == previous {
			continue
		}
		trend.Change[i], trend.Low[i], trend.High[i] = at(t.Point(i).To).Relative()
		for _, values := range [][]float64{trend.Change, trend.Low, trend.High} {
			for between := previous + 1; previous >= 0 && between < i; between++ {
				values[between] = values[previous] + (values[i]-values[previous])*float64(between-previous)/float64(i-previous)
			}
		}
		previous = i
	}
}
