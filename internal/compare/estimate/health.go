package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
)

// The comparisons of this file show what the guardrails watch.

func (t *table) memory() Comparison {
	c := Comparison{Measure: figure.Memory, Stat: figure.Mean, Unit: figure.Bytes, Origins: []string{string(t.Memory)}}
	c.Estimate = t.MemoryAt(t.To)
	c.Outcome = c.Estimate.Outcome()
	// Processes grow, so age alone can make the younger side look small, but not large.
	if ages := t.Ages(t.To); ages.differ(similarAge) && c.Outcome != Unknown {
		if younger := ages.younger(); c.Outcome == NoChange || c.Value[younger] < c.Value[1-younger] {
			c.Outcome, c.Remark = Undecided, AgesDiffer
		}
	}
	t.followChange(&c.Trend, t.Design.Timed(t.To)[candidate].From, overallPoints, t.MemoryAt)
	for side, watched := range t.Design.Watched(t.To) {
		c.Trend.Levels[side] = t.gaps()
		for i := range t.Points {
			if point := t.Point(i).Within(watched); t.Sides[side].LastSeen(point) > point.From {
				_, c.Trend.Levels[side][i] = memoryLevels(t.Sides[side], fleet.Between(watched.From, point.To))
			}
		}
	}
	return c
}

func (t *table) errorRate() Comparison {
	watched := t.Design.Watched(t.To)
	r := t.Responses.Errors(watched)
	c := Comparison{
		Measure: figure.ErrorRate, Stat: figure.Mean, Unit: figure.Ratio, Estimate: r.shown(), Outcome: r.Outcome(),
		Events: r.Events, Origins: []string{string(fleet.Errors), string(fleet.Responses)},
	}
	switch {
	case c.Outcome == Unknown && t.Young(t.To):
		c.Remark = TooLittleData
	case c.Outcome == Unknown:
		c.Remark = NoTraffic
	case r.Events == [2]float64{}:
		c.Remark = NoEvents
	case !finite(c.LogRatio):
		c.Remark = FewErrors
	}
	at := func(to int64) Estimate { return t.Responses.Errors(t.Design.Watched(to)).shown() }
	t.followChange(&c.Trend, t.Design.Timed(t.To)[candidate].From, overallPoints, at)

	var s stratum
	for side, totals := range t.Responses.errors {
		s[side] = oneColumn(fleet.Blank(t.Window), fleet.Blank(t.Window))
		for step := t.Window.From; step < t.Window.To; step++ {
			if all, failed := totals.Pair(fleet.Between(step, step+1)); all > 0 {
				s[side].count.Set(step, all)
				s[side].sums[0].Set(step, failed)
			}
		}
	}
	burst := func(errors, count, rate float64) bool {
		return errors >= LeastErrors && errors/count > SurgeFactor*rate
	}
	t.followLevels(t.keepingSpikes(s, watched, burst), s, []statistic{plainMean}, &c.Trend)
	return c
}

func (t *table) crashes() Comparison {
	var steps [2][]int64
	for side, g := range t.Sides {
		for _, c := range g.Crashes {
			steps[side] = append(steps[side], slices.Repeat([]int64{c.Step}, c.Count)...)
		}
	}
	counts := t.Crashes(t.To)
	c := t.events(Comparison{Measure: figure.Crashes, Origins: []string{fleet.CrashesKey}}, counts, steps)
	for side, uncounted := range counts.Uncounted {
		if uncounted {
			c.Value[side], c.Trend.Levels[side] = math.NaN(), t.gaps()
			c.LogRatio, c.Remark = math.NaN(), [2]Remark{CandidateOnly, BaselineOnly}[side]
		}
	}
	if counts.Uncounted == [2]bool{true, true} {
		c.Remark = TooLittleData
	}
	return c
}

func (t *table) restarts() Comparison {
	var steps [2][]int64
	for side, restarts := range t.Past.Restarts {
		for _, c := range restarts {
			steps[side] = append(steps[side], c.Step)
		}
	}
	origins := []string{string(fleet.Restarts), string(fleet.Lifetime), string(fleet.Up), string(fleet.Age)}
	counts := t.Restarts(t.To, func(lifecycle.Change) bool { return true })
	return t.events(Comparison{Measure: figure.Restarts, Origins: origins}, counts, steps)
}

// events completes the comparison of events that fell in the given steps. Its change is that of the plain counts.
func (t *table) events(c Comparison, counts Counts, steps [2][]int64) Comparison {
	c.Stat, c.Unit, c.Outcome = figure.Events, figure.Count, counts.Outcome()
	c.Estimate = Estimate{Value: counts.Count, LogRatio: logRatio(counts.Count), TimeTerm: math.Inf(1)}
	if counts.Count == [2]float64{} {
		c.Remark = NoEvents
	}
	c.Trend = Trend{[2][]float64{t.gaps(), t.gaps()}, t.gaps(), t.gaps(), t.gaps()}
	for side, watched := range t.Design.Watched(t.To) {
		for i := range t.Points {
			point := t.Point(i).Within(watched)
			first, _ := slices.BinarySearch(steps[side], point.From)
			end, _ := slices.BinarySearch(steps[side], point.To)
			if end > first || t.Sides[side].LastSeen(point) > point.From {
				c.Trend.Levels[side][i] = float64(end - first)
			}
		}
	}
	return c
}
