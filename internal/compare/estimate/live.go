package estimate

import (
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// liveSteps is how many of the latest steps make a live figure.
const liveSteps = 2

// withLive gives a Live figure to the means that hosts report and to the percentiles,
// if warm-up has left anything out of the window.
func (t *table) withLive(rows []row) []row {
	if !t.anyCold() {
		return rows
	}
	perRequest := func(signal fleet.Signal) hostFigure {
		return func(m *fleet.Member) (_, _ *fleet.Series) { return m.Signals[signal], m.Compared }
	}
	for measure, ratio := range map[figure.Measure]hostFigure{
		figure.RubyTime: perRequest(fleet.RubySeconds), figure.TotalTime: perRequest(fleet.TotalSeconds),
	} {
		if c := findMean(rows, measure); c != nil {
			c.Live = t.live(ratio, plainMean)
		}
	}
	findMean(rows, figure.Throughput).Live = t.live(hostThroughput, t.perSecond)
	return t.withLivePercentiles(t.withLivePercentiles(rows, figure.RubyTime), figure.TotalTime)
}

// withLivePercentiles adds the row of a percentile that has none yet, since all its steps are in warm-up.
func (t *table) withLivePercentiles(rows []row, measure figure.Measure) []row {
	v, routes := t.study.warmupView()
	edges, pairs := bucketPairs(v, Spans{t.study.Window, t.study.Window}, measure, routes)
	var buckets pair
	if len(edges) > 0 {
		buckets = pool(pairs, v.Data)
	}
	last := slices.IndexFunc(rows, func(c row) bool { return c.Key() == measure.Mean() })
	for _, p := range percentiles {
		i := slices.IndexFunc(rows, func(c row) bool { return c.Measure == measure && c.Stat == p.stat })
		var live *result.Live
		switch levels, found := summaryPair(v, measure, routes, p.quantile); {
		case found > 0 && (i < 0 || rows[i].fromSummary):
			live = t.liveFrom(levels, plainMean)
		case len(edges) > 0 && (i < 0 || !rows[i].fromSummary):
			live = t.liveFrom(buckets, func(shares []float64, requests float64) float64 {
				if !cumulative(shares) {
					return math.NaN()
				}
				return stats.Quantile(edges, shares, p.quantile, requests)
			})
		}
		if i < 0 && last >= 0 && live != nil && live.Candidate.Known() {
			i = last + 1
			rows = slices.Insert(rows, i, t.warmingRow(measure, p.stat))
		}
		if i >= 0 {
			rows[i].Live, last = live, i
		}
	}
	return rows
}

// warmupView returns a view whose routes are those that were read in warm-up, and the names of those that may decide.
func (s *Study) warmupView() (*fleet.View, []string) {
	v := *s.View
	var profiles []fleet.RouteProfile
	for side, g := range s.Sides {
		v.Sides[side] = &fleet.Side{Group: &fleet.Group{Routes: g.WarmupRoutes}}
	}
	names := slices.Sorted(maps.Keys(s.Candidate.WarmupRoutes))
	for _, name := range names {
		profiles = append(profiles, fleet.RouteProfile{Name: name})
	}
	byName := fleet.LeaveOut(profiles, 0, s.Jobs, s.IgnoredRoutes)
	return &v, slices.DeleteFunc(names, func(name string) bool { return byName[name]+s.Routes.LeftOut[name] != "" })
}

func (t *table) warmingRow(measure figure.Measure, stat figure.Stat) row {
	c, gaps := t.timingRow(timing{measure: measure}, stat, string(measure)), t.timeline.gaps
	c.set(Estimate{Value: [2]float64{math.NaN(), math.NaN()}, LogRatio: math.NaN()})
	c.Method, c.Remark, c.WarmingUp = "not judged in warm-up", "warming up", true
	c.Trend = result.Trend{Levels: [2][]float64{gaps(), gaps()}, Change: gaps(), Low: gaps(), High: gaps()}
	return c
}

func (t *table) anyCold() bool {
	for _, g := range t.study.Sides {
		if hosts, warm := g.Presence.Pair(t.study.Window); warm < hosts {
			return true
		}
	}
	return t.study.WarmingUp(t.study.To)
}

// live returns nil if no host has the figure.
func (t *table) live(ratio hostFigure, of statistic) *result.Live {
	var totals pair
	for side, g := range t.study.Sides {
		totals[side] = ratio.total(g.Members, t.watched[side].Within(t.study.Window), allSteps)
	}
	l := t.liveLevels(func(side int, in fleet.Span) float64 {
		amount, _ := totals[side].sums[0].Sum(in)
		per, _ := totals[side].count.Sum(in)
		return of([]float64{amount / per}, per)
	})
	if !l.Baseline.Known() && !l.Candidate.Known() {
		return nil
	}
	return l
}

func (t *table) liveFrom(samples pair, of statistic) *result.Live {
	means := make([]float64, len(samples[baseline].sums))
	return t.liveLevels(func(side int, in fleet.Span) float64 {
		if count := samples[side].average(in.Within(t.watched[side]), means); count > 0 {
			return of(means, count)
		}
		return math.NaN()
	})
}

// liveLevels is given a side's figure over any steps.
func (t *table) liveLevels(level func(side int, in fleet.Span) float64) *result.Live {
	var now [2]float64
	l := &result.Live{}
	for side, latest := range t.study.Design.Latest(t.study.To, liveSteps) {
		now[side], l.Levels[side] = orNaN(level(side, latest)), t.timeline.gaps()
		for i := range t.timeline.Points {
			l.Levels[side][i] = orNaN(level(side, t.timeline.Point(i)))
		}
	}
	l.Baseline, l.Candidate = result.Number(now[baseline]), result.Number(now[candidate])
	l.Change = result.NumberOf(math.Expm1(logRatio(now)))
	return l
}
