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
	var now [2]float64
	l := &result.Live{}
	for side, latest := range t.study.Design.Latest(t.study.To, liveSteps) {
		total := ratio.total(t.study.Sides[side].Members, t.watched[side].Within(t.study.Window), allSteps)
		level := func(in fleet.Span) float64 {
			amount, _ := total.sums[0].Sum(in)
			per, _ := total.count.Sum(in)
			return orNaN(of([]float64{amount / per}, per))
		}
		now[side], l.Levels[side] = level(latest), t.timeline.gaps()
		for i := range t.timeline.Points {
			l.Levels[side][i] = level(t.timeline.Point(i))
		}
	}
	if !finite(now[baseline]) && !finite(now[candidate]) {
		return nil
	}
	l.Baseline, l.Candidate = result.Number(now[baseline]), result.Number(now[candidate])
	l.Change = result.NumberOf(math.Expm1(logRatio(now)))
	return l
}
