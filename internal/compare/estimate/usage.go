package estimate

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// response compares total time and queue time together, if both are exported.
func (t *table) response() []row {
	cost := t.study.Costs.Response
	if cost == nil || cost.Measure != figure.ResponseTime {
		return nil
	}
	c := t.newRow(cost.Measure.Mean(), figure.Seconds, string(figure.TotalTime), string(figure.QueueTime))
	c.Label, c.Method = c.Label+" mean", "total time plus queue time"
	c = t.complete(c, cost.method, overallPoints)
	levels := cost.byHost.totals
	points := t.timeline.keepingSpikes(levels, t.watched, slowStep)
	t.timeline.followLevels(points, levels, []statistic{plainMean}, &c.Trend)
	return []row{c}
}

// cpu compares CPU per request and per host, if it is exported.
func (t *table) cpu() []row {
	perRequest := t.study.Costs.CPU
	if perRequest == nil {
		return nil
	}
	perHost := cpuLevels(t.study, func(m *fleet.Member) *fleet.Series { return m.Share })
	origins := []string{string(t.study.CPUSignal()), string(fleet.Requests)}
	return []row{
		t.routeless(t.newRow(figure.CPUPerRequest.Mean(), figure.Seconds, origins...),
			perRequest.byHost.totals, perRequest.method),
		t.routeless(t.newRow(figure.CPU.Mean(), figure.Cores, origins...),
			perHost.totals, method{statistic: t.perSecond, hosts: perHost}),
	}
}

func (t *table) perSecond(perStep []float64, _ float64) float64 {
	return perStep[0] / t.study.Step.Seconds()
}

func (t *table) throughput() row {
	perHost := newHostLevels(t.study, hostThroughput)
	c := t.newRow(figure.Throughput.Mean(), figure.PerSecond, string(fleet.Requests))
	c.Method = "requests per warm host"
	if t.study.ByWorker {
		c.Method += ", if all its workers were like these"
	}
	return moreIsBetter(t.routeless(c, perHost.totals, method{statistic: t.perSecond, hosts: perHost}))
}

// extra compares a user's own gauge. It has no value per host, so it borrows the host margin of latency.
func (t *table) extra(extra fleet.Extra) row {
	var s pair
	for side, g := range t.study.Sides {
		values := g.Extras[extra.Name]
		s[side] = oneColumn(fleet.Blank(t.study.Data), values)
		for step := t.study.Data.From; step < t.study.Data.To; step++ {
			if values.Has(step) {
				s[side].count.Set(step, 1)
			}
		}
	}
	c := t.newRow(figure.Measure(extra.Name).Mean(), figure.Unit(extra.Unit), extra.Key())
	c = t.routeless(c, s, method{statistic: plainMean, hosts: t.study.Costs.Time.byHost, uncorrected: true})
	if extra.HigherIsBetter {
		return moreIsBetter(c)
	}
	return c
}

// routeless completes the comparison of a mean that has no routes.
func (t *table) routeless(c row, s pair, m method) row {
	m.data, m.alpha = t.scratch, t.study.alpha
	t.scratch.load([]pair{s})
	c = t.complete(c, m, overallPoints)
	t.timeline.followLevels(t.timeline.keepingSpikes(s, t.watched, slowStep), s, []statistic{m.statistic}, &c.Trend)
	return c
}

func moreIsBetter(c row) row {
	switch c.Outcome {
	case result.Better:
		c.Outcome = result.Worse
	case result.Worse:
		c.Outcome = result.Better
	}
	return c
}
