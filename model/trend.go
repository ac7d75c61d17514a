package model

import (
	"math"
)

const (
	mostPoints = 120
	// The change is worked out afresh at so many points, and joined up between them.
	overallLooks = 24
	routeLooks   = 4
)

// pointSteps returns how many steps one point of the timeline covers.
func (a *analysis) pointSteps() int64 { return max((a.window.steps()+mostPoints-1)/mostPoints, 1) }

// points returns how many points the timeline has. The last may be short.
func (a *analysis) points() int { return int((a.window.steps() + a.pointSteps() - 1) / a.pointSteps()) }

func (a *analysis) point(i int) span {
	from := a.window.from + int64(i)*a.pointSteps()
	return span{from, from + a.pointSteps()}.within(a.window)
}

func (a *analysis) timeline() Timeline {
	return Timeline{Start: a.Time(a.window.from), Interval: a.duration(a.pointSteps()), Points: a.points()}
}

// gaps returns a value for each of n points, all missing.
func gaps(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}

// outlier reports whether a step's sum over its count stands out from a level.
type outlier func(sum, count, level float64) bool

// slowStep allows for the noise in a mean of few requests.
func slowStep(sum, count, level float64) bool { return sum/count > level*(1.5+6/math.Sqrt(count)) }

// pointsKeepingSpikes returns the steps to draw at each point of each side: all
// of the point's, or only its highest step if that one stands out from the rest.
func (a *analysis) pointsKeepingSpikes(s stratum, standsOut outlier) (points [2][]span) {
	for side, watched := range a.watched(a.window.to) {
		points[side] = make([]span, a.points())
		for i := range points[side] {
			points[side][i] = s[side].spikeOrAll(a.point(i).within(watched), standsOut)
		}
	}
	return points
}

// spikeOrAll judges steps by their first column.
func (c *cells) spikeOrAll(in span, standsOut outlier) span {
	steps := in.within(c.extent())
	sums, _ := stored(c.sums[0], steps)
	counts, _ := stored(c.count, steps)
	var sum, count, peakSum, peakCount float64
	var peak int64
	for i := range sums {
		s, n := float64(sums[i]), float64(counts[i])
		if !(n > 0 && s >= 0) {
			continue
		}
		sum, count = sum+s, count+n
		if s*peakCount >= peakSum*n {
			peak, peakSum, peakCount = steps.from+int64(i), s, n
		}
	}
	if count > peakCount && standsOut(peakSum, peakCount, (sum-peakSum)/(count-peakCount)) {
		return span{peak, peak + 1}
	}
	return in
}

// followLevels fills in both sides of one trend for each statistic.
func followLevels(points [2][]span, s stratum, statistics []statistic, trends ...*Trend) {
	means := make([]float64, len(s[baseline].sums))
	for t := range trends {
		trends[t].Baseline, trends[t].Candidate = gaps(len(points[baseline])), gaps(len(points[candidate]))
	}
	for side := range points {
		for i, steps := range points[side] {
			count := s[side].pool(steps, means)
			for t, trend := range trends {
				if count > 0 {
					trend.of(side)[i] = float64(figureOf(statistics[t](means, count)))
				}
			}
		}
	}
}

func (t *Trend) of(side int) []float64 {
	if side == baseline {
		return t.Baseline
	}
	return t.Candidate
}

// pool fills in the columns per request over some steps, and returns the requests.
func (c *cells) pool(in span, means []float64) float64 {
	count, _ := sumOver(c.count, in)
	for i, column := range c.sums {
		sum, steps := sumOver(column, in)
		switch {
		case steps == 0:
			return 0
		case c.logs:
			means[i] = sum / float64(steps)
		default:
			means[i] = sum / count
		}
	}
	return count
}

// followChange fills in a trend's change and interval as they stood over time.
func (a *analysis) followChange(t *Trend, looks int, at func(to int64) estimate) {
	n := a.points()
	t.Change, t.Low, t.High = gaps(n), gaps(n), gaps(n)
	first := int((a.timed(a.window.to)[candidate].from - a.window.from) / a.pointSteps())
	previous := -1
	for look := 1; look <= looks && first < n; look++ {
		// An interval narrows fastest at first, so the early looks lie closer together.
		i := first + (n-1-first)*look*(look+looks)/(2*looks*looks)
		if i == previous {
			continue
		}
		t.Change[i], t.Low[i], t.High[i] = at(a.point(i).to).relative()
		for _, values := range [][]float64{t.Change, t.Low, t.High} {
			values[i] = float64(figureOf(values[i]))
			for between := previous + 1; previous >= 0 && between < i; between++ {
				values[between] = values[previous] + (values[i]-values[previous])*float64(between-previous)/float64(i-previous)
			}
		}
		previous = i
	}
}
