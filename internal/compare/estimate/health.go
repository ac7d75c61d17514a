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
	c := t.newRow(figure.Memory.Mean(), figure.Bytes, string(t.study.Memory))
	if t.study.SummedRSS {
		c.Label = "RSS/host"
	} else if t.study.Memory == fleet.RSS {
		c.Label = "RSS/worker"
	}
	c.set(t.study.MemoryAt(t.study.To))
	if t.study.ageHidesMemory(c.estimate) {
		c.Outcome, c.Remark = result.Undecided, "ages differ"
	} else if t.study.atEqualAge(t.study.To) != t.study.untilSeen(t.study.To) {
		c.Remark = "at equal age"
	}
	settled := t.timed[candidate].From
	for settled < t.study.To && (t.study.justReplaced(baseline, settled+1) || t.study.justReplaced(candidate, settled+1)) {
		settled++
	}
	t.timeline.followChange(&c.Trend, settled, overallPoints, t.study.MemoryAt)
	for side, watched := range t.watched {
		c.Trend.Levels[side] = t.timeline.gaps()
		for i := range t.timeline.Points {
			point := t.timeline.Point(i).Within(watched)
			if t.study.Sides[side].LastSeen(point) > point.From && !t.study.justReplaced(side, point.To) {
				c.Trend.Levels[side][i] = t.study.meanMemory(side, fleet.Between(watched.From, point.To))
			}
		}
	}
	return c
}

// ageHidesMemory reports whether the younger side may look small only because its processes are still growing.
func (s *Study) ageHidesMemory(memory Estimate) bool {
	ages, outcome := s.agesAt(s.atEqualAge(s.To)), memory.Outcome()
	looksSmall := outcome == result.NoChange || memory.Value[ages.younger()] < memory.Value[1-ages.younger()]
	return ages.differ(similarAge) && looksSmall
}

// MemoryIsSurelyLower reports whether neither noise nor younger processes explain a fall in memory.
func (s *Study) MemoryIsSurelyLower(memory Estimate) bool {
	return memory.Outcome() == result.Better && !s.ageHidesMemory(memory)
}

func (t *table) errorRate() row {
	watched := t.watched
	r := t.study.Responses.Errors(watched)
	c := t.newRow(figure.ErrorRate.Mean(), figure.Ratio, string(fleet.Errors), string(fleet.Responses))
	c.set(r.shown())
	c.Outcome = r.Outcome()
	switch {
	case c.Outcome == result.Unknown && t.study.Young(t.study.To):
		c.Remark = tooLittleData
	case c.Outcome == result.Unknown:
		c.Remark = noTraffic
	case r.Events == [2]float64{}:
		c.Remark = "no errors"
	case !finite(c.estimate.LogRatio): // one side has none, so there is no ratio
		c.Remark = format.Value(r.Events[candidate], figure.Count) + " against " +
			format.Value(r.Events[baseline], figure.Count)
	}
	at := func(to int64) Estimate { return t.study.Responses.Errors(t.study.Design.Watched(to)).shown() }
	t.timeline.followChange(&c.Trend, t.timed[candidate].From, overallPoints, at)

	var s pair
	for side, totals := range t.study.Responses.errors {
		s[side] = oneColumn(fleet.Blank(t.study.Window), fleet.Blank(t.study.Window))
		for step := t.study.Window.From; step < t.study.Window.To; step++ {
			if all, failed := totals.Pair(fleet.Between(step, step+1)); all > 0 {
				s[side].count.Set(step, all)
				s[side].sums[0].Set(step, failed)
			}
		}
	}
	burst := func(errors, count, rate float64) bool {
		return errors >= MinErrors && errors/count > SurgeFactor*rate
	}
	t.timeline.followLevels(t.timeline.keepingSpikes(s, watched, burst), s, []statistic{plainMean}, &c.Trend)
	return c
}

func (t *table) crashes() row {
	var steps [2][]int64
	for side, g := range t.study.Sides {
		for _, c := range g.Crashes {
			steps[side] = append(steps[side], slices.Repeat([]int64{c.Step}, c.Count)...)
		}
	}
	counts := t.study.Crashes(t.study.To)
	c := t.events(figure.Crashes, counts, steps, fleet.CrashesKey)
	for side, uncounted := range counts.Uncounted {
		if uncounted {
			c.Remark, c.Trend.Levels[side] = result.Sides[1-side]+" only", t.timeline.gaps()
		}
	}
	if counts.Uncounted == [2]bool{true, true} {
		c.Remark = tooLittleData
	}
	return c
}

func (t *table) restarts() row {
	var steps [2][]int64
	for side, restarts := range t.study.Past.Restarts {
		for _, c := range restarts {
			steps[side] = append(steps[side], c.Step)
		}
	}
	origins := []string{string(fleet.Restarts), string(fleet.Lifetime), string(fleet.Up), string(fleet.Age)}
	counts := t.study.Restarts(t.study.To, func(lifecycle.Change) bool { return true })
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
	c.set(Estimate{Value: value, LogRatio: logRatio(value), NoiseMargin: math.Inf(1)})
	c.Outcome = counts.Outcome()
	if counts.Count == [2]float64{} {
		c.Remark = "none"
	}
	gaps := t.timeline.gaps
	c.Trend = result.Trend{Levels: [2][]float64{gaps(), gaps()}, Change: gaps(), Low: gaps(), High: gaps()}
	for side, watched := range t.watched {
		for i := range t.timeline.Points {
			point := t.timeline.Point(i).Within(watched)
			first, _ := slices.BinarySearch(steps[side], point.From)
			end, _ := slices.BinarySearch(steps[side], point.To)
			if end > first || t.study.Sides[side].LastSeen(point) > point.From {
				c.Trend.Levels[side][i] = float64(end - first)
			}
		}
	}
	return c
}
