package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// This file compares memory, errors, crashes and restarts.

func (t *table) memory() row {
	c := t.newRow(figure.Memory.Mean(), figure.Bytes, string(t.Memory))
	if t.SummedRSS {
		c.Label = "RSS/host"
	} else if t.Memory == fleet.RSS {
		c.Label = "RSS/worker"
	}
	c.set(t.MemoryAt(t.To))
	if t.ageHidesMemory(c.estimate) {
		c.Outcome, c.Remark = result.Undecided, "ages differ"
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

// ageHidesMemory reports whether the younger side may look small only because its processes are still growing.
func (s *Study) ageHidesMemory(memory Estimate) bool {
	ages, outcome := s.Ages(s.To), memory.Outcome()
	looksSmall := outcome == result.NoChange || memory.Value[ages.younger()] < memory.Value[1-ages.younger()]
	return ages.differ(similarAge) && looksSmall
}

func (t *table) errorRate() row {
	watched := t.Design.Watched(t.To)
	r := t.Responses.Errors(watched)
	c := t.newRow(figure.ErrorRate.Mean(), figure.Ratio, string(fleet.Errors), string(fleet.Responses))
	c.set(r.shown())
	c.Outcome = r.Outcome()
	switch {
	case c.Outcome == result.Unknown && t.Young(t.To):
		c.Remark = tooLittleData
	case c.Outcome == result.Unknown:
		c.Remark = noTraffic
	case r.Events == [2]float64{}:
		c.Remark = "no errors"
	case !finite(c.estimate.LogRatio): // one side has none, so there is no ratio
		c.Remark = format.Value(r.Events[candidate], figure.Count) + " against " +
			format.Value(r.Events[baseline], figure.Count)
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

func (t *table) crashes() row {
	var steps [2][]int64
	for side, g := range t.Sides {
		for _, c := range g.Crashes {
			steps[side] = append(steps[side], slices.Repeat([]int64{c.Step}, c.Count)...)
		}
	}
	counts := t.Crashes(t.To)
	c := t.events(figure.Crashes, counts, steps, fleet.CrashesKey)
	for side, uncounted := range counts.Uncounted {
		if uncounted {
			c.Remark, c.Trend.Levels[side] = result.Sides[1-side]+" only", t.gaps()
		}
	}
	if counts.Uncounted == [2]bool{true, true} {
		c.Remark = tooLittleData
	}
	return c
}

func (t *table) restarts() row {
	var steps [2][]int64
	for side, restarts := range t.Past.Restarts {
		for _, c := range restarts {
			steps[side] = append(steps[side], c.Step)
		}
	}
	origins := []string{string(fleet.Restarts), string(fleet.Lifetime), string(fleet.Up), string(fleet.Age)}
	counts := t.Restarts(t.To, func(lifecycle.Change) bool { return true })
	c := t.events(figure.Restarts, counts, steps, origins...)
	c.Method = "inferred; crashes, deploys and reforks are left out"
	return c
}

// events compares events that fell in the given steps. Its change is that of the plain counts.
func (t *table) events(measure figure.Measure, counts Counts, steps [2][]int64, origins ...string) row {
	c, value := t.newRow(figure.Key{Measure: measure, Stat: figure.Events}, figure.Count, origins...), counts.Count
	for side, uncounted := range counts.Uncounted {
		if uncounted {
			value[side] = math.NaN()
		}
	}
	c.set(Estimate{Value: value, LogRatio: logRatio(value), TimeTerm: math.Inf(1)})
	c.Outcome = counts.Outcome()
	if counts.Count == [2]float64{} {
		c.Remark = "none"
	}
	c.Trend = result.Trend{Levels: [2][]float64{t.gaps(), t.gaps()}, Change: t.gaps(), Low: t.gaps(), High: t.gaps()}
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
