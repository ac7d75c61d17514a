package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// liveSteps is how many of the latest steps make a live figure.
const liveSteps = 2

// addLive gives a Live figure to the means that hosts report, if warm-up has left anything out of the window.
func (t *table) addLive(rows []row) {
	if !t.anyCold() {
		return
	}
	perRequest := func(signal fleet.Signal) hostRatio {
		return func(m *fleet.Member) (_, _ *fleet.Series) { return m.Signals[signal], m.Compared }
	}
	for measure, ratio := range map[figure.Measure]hostRatio{
		figure.RubyTime: perRequest(fleet.RubySeconds), figure.TotalTime: perRequest(fleet.TotalSeconds),
	} {
		if c := findMean(rows, measure); c != nil {
			c.Live = t.live(ratio, plainMean)
		}
	}
	perHost := func(m *fleet.Member) (_, _ *fleet.Series) { return m.Requests, nil }
	findMean(rows, figure.Throughput).Live = t.live(perHost, t.perSecond)
}

func (t *table) anyCold() bool {
	for _, g := range t.Sides {
		if hosts, warm := g.Presence.Pair(t.Window); warm < hosts {
			return true
		}
	}
	return t.WarmingUp(t.To)
}

// live returns nil if no host has the figure.
func (t *table) live(ratio hostRatio, of statistic) *result.Live {
	var now [2]float64
	l, watched := &result.Live{}, t.Design.Watched(t.To)
	for side, latest := range t.Design.Latest(t.To, liveSteps) {
		amounts, pers := fleet.Blank(t.Window), fleet.Blank(t.Window)
		for _, m := range t.Sides[side].Members {
			ratio.eachStep(m, watched[side].Within(t.Window), func(step int64, amount, per float64) {
				amounts.AddAt(step, amount)
				pers.AddAt(step, per)
			})
		}
		level := func(in fleet.Span) float64 {
			amount, _ := amounts.Sum(in)
			per, _ := pers.Sum(in)
			return orNaN(of([]float64{amount / per}, per))
		}
		now[side], l.Levels[side] = level(latest), t.gaps()
		for i := range t.Points {
			l.Levels[side][i] = level(t.Point(i))
		}
	}
	if !finite(now[baseline]) && !finite(now[candidate]) {
		return nil
	}
	l.Baseline, l.Candidate = result.Number(now[baseline]), result.Number(now[candidate])
	l.Change = result.NumberOf(math.Expm1(logRatio(now)))
	return l
}
