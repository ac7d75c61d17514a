package estimate

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// cpu compares CPU per request and per host, if it is exported.
func (t *table) cpu() []Comparison {
	signal := fleet.CPU
	if !t.Exports(string(signal)) {
		signal = fleet.HostCPU
	}
	if !t.Exports(string(signal)) {
		return nil
	}
	levels := func(s *Study, per func(*fleet.Member) *fleet.Series) *hostLevels {
		return newHostLevels(s, func(m *fleet.Member) (_, _ *fleet.Series) {
			if signal == fleet.CPU {
				return m.SumOfProcesses(signal, s.Data), per(m)
			}
			return m.Signals[signal], per(m)
		})
	}
	requests := func(m *fleet.Member) *fleet.Series { return m.Requests }
	perRequest, perHost := levels(t.Study, requests), levels(t.Study, func(*fleet.Member) *fleet.Series { return nil })
	before := t.gapBefore(func(s *Study) []stratum {
		earlier := levels(s, requests)
		perRequest.rememberEarlier(earlier, s.Data)
		return []stratum{earlier.totals}
	})
	origins := []string{string(signal), string(fleet.Requests)}
	return []Comparison{
		t.routeless(Comparison{Measure: figure.CPUPerRequest, Unit: figure.Seconds, Origins: origins},
			perRequest.totals, method{statistic: plainMean, fewest: LeastRequests, hosts: perRequest, before: before}),
		t.routeless(Comparison{Measure: figure.CPU, Unit: figure.Cores, Origins: origins},
			perHost.totals, method{statistic: t.perSecond, hosts: perHost}),
	}
}

func (t *table) perSecond(perStep []float64, _ float64) float64 { return perStep[0] / t.Step.Seconds() }

func (t *table) throughput() Comparison {
	perHost := newHostLevels(t.Study, func(m *fleet.Member) (_, _ *fleet.Series) { return m.Requests, nil })
	c := Comparison{Measure: figure.Throughput, Unit: figure.PerSecond, Origins: []string{string(fleet.Requests)}}
	return moreIsBetter(t.routeless(c, perHost.totals, method{statistic: t.perSecond, hosts: perHost}))
}

// extra compares a user's own gauge. It has no value per host, so it borrows the host term of latency.
func (t *table) extra(extra fleet.Extra) Comparison {
	var s stratum
	for side, g := range t.Sides {
		values := g.Extras[extra.Name]
		s[side] = oneColumn(fleet.Blank(t.Data), values)
		for step := t.Data.From; step < t.Data.To; step++ {
			if values.Has(step) {
				s[side].count.Set(step, 1)
			}
		}
	}
	c := Comparison{Measure: figure.Measure(extra.Name), Unit: figure.Unit(extra.Unit), Origins: []string{extra.Key()}}
	if c = t.routeless(c, s, method{statistic: plainMean, hosts: t.latency, loosely: true}); extra.HigherIsBetter {
		return moreIsBetter(c)
	}
	return c
}

// routeless completes the comparison of a mean that has no routes.
func (t *table) routeless(c Comparison, s stratum, m method) Comparison {
	c.Stat, m.alpha = figure.Mean, t.alpha
	t.scratch.load([]stratum{s})
	c = t.complete(c, t.scratch, m, overallPoints)
	t.followLevels(t.keepingSpikes(s, t.Design.Watched(t.To), slowStep), s, []statistic{m.statistic}, &c.Trend)
	return c
}

func moreIsBetter(c Comparison) Comparison {
	switch c.Outcome {
	case Better:
		c.Outcome = Worse
	case Worse:
		c.Outcome = Better
	}
	return c
}
