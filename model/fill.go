package model

import (
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/notes"
	"jitdash/internal/compare/present"
)

// This file copies what the stages found into the released types.

const baseline, candidate = fleet.Baseline, fleet.Candidate

func windowOf(s *estimate.Study, steps fleet.Span) Window {
	return Window{s.Time(steps.From), s.Time(steps.To)}
}

func groupOf(w present.Words, side int) Group {
	g, steps := w.Sides[side], w.Design.Watched(w.To)[side]
	group := Group{w.Names[side], g.Selector, len(g.MembersIn(steps)), windowOf(w.Study, steps), missing, missing, missing}
	if requests, samples := g.Requests.Sum(steps); samples > 0 {
		group.Requests = numberOf(math.Round(requests)) // rates make counts that are not whole
		group.Compared = min(numberOf(math.Round(w.Judgement.Latency.Count[side])), group.Requests)
	}
	if r := w.Responses.ErrorCounts(w.Design.Watched(w.To)); r.Count[side] > 0 {
		group.Errors = numberOf(math.Round(r.Events[side]))
	}
	return group
}

func changeOf(e estimate.Estimate) (change, low, high Number) {
	c, l, h := e.Relative()
	return Number(c), Number(l), Number(h)
}

func comparisonsOf(w present.Words) (comparisons []Comparison, routes []Route) {
	for _, c := range w.Figures.Overall {
		comparisons = append(comparisons, comparisonOf(w, c, nil))
	}
	routes = []Route{}
	for _, r := range w.Figures.Routes {
		route := Route{Name: r.Name, Share: numberOf(r.Share), Impact: numberOf(r.Impact), LeftOut: string(r.LeftOut)}
		if side := slices.Index(r.OnlyIn[:], true); side >= 0 {
			route.OnlyIn = present.Sides[side]
		}
		routes = append(routes, route)
		for _, c := range r.Comparisons {
			comparisons = append(comparisons, comparisonOf(w, c, &route.Name))
		}
	}
	return comparisons, routes
}

func comparisonOf(w present.Words, from estimate.Comparison, route *string) Comparison {
	t := from.Trend
	c := Comparison{
		Measure: string(from.Measure), Stat: string(from.Stat), Route: route, Unit: string(from.Unit),
		Baseline: numberOf(from.Value[baseline]), Candidate: numberOf(from.Value[candidate]),
		Outcome: State(from.Outcome), Standing: string(w.Judgement.Standing(from)),
		Method: w.Method(from), Label: w.Label(from), Remark: present.Remark(from),
		Trend: Trend{t.Levels[baseline], t.Levels[candidate], t.Change, t.Low, t.High},
	}
	c.Change, c.Low, c.High = changeOf(from.Estimate)
	c.RawChange = numberOf(math.Expm1(from.LogRatio + from.Luck))
	if live := from.Live; live != nil {
		change, _, _ := changeOf(live.Estimate)
		now := live.Value
		c.Live = &Live{Number(now[baseline]), Number(now[candidate]), change, live.Levels[baseline], live.Levels[candidate]}
	}
	for _, band := range from.Distribution {
		c.Distribution = append(c.Distribution, Band(band))
	}
	for _, key := range from.Origins {
		for _, query := range w.Origins[key].Queries {
			if !slices.Contains(c.Queries, query) {
				c.Queries = append(c.Queries, query)
			}
		}
	}
	return c
}

func tradeOf(w present.Words, prices *Prices) *Trade {
	t := &Trade{numberOf(w.Figures.Trade.CPUCores), numberOf(w.Figures.Trade.MemoryBytes), w.Trade(), nil}
	if t.Text == "" {
		return nil
	}
	if prices != nil {
		if m, ok := w.Figures.Money(estimate.Prices{Core: prices.Core, GiB: prices.GiB}); ok {
			t.Money = &Money{m.Amount, m.Low, m.High, prices.Currency, string(m.Omits), present.Money(m, prices.Currency)}
		}
	}
	return t
}

func hostsOf(diagnoses []notes.Diagnosis) []Host {
	hosts := make([]Host, len(diagnoses))
	for i, d := range diagnoses {
		hosts[i] = Host{
			Name: d.Name, Side: present.Sides[d.Side], Status: string(d.Status),
			Severity: Severity(d.Severity.String()), Problem: present.Problem(d),
			Latency: numberOf(d.Latency), VersusGroup: numberOf(d.VersusGroup), Throughput: numberOf(d.Throughput),
			Memory: numberOf(d.Memory), MemoryLimit: numberOf(d.Limit), Growth: numberOf(d.Growth),
			UntilLimit: numberOf(d.UntilLimit), Workers: numberOf(d.Workers), WorkerMemory: numberOf(d.WorkerMemory),
			MasterMemory: numberOf(d.MasterMemory), Age: numberOf(d.Age), Restarts: d.Restarts, Crashes: missing,
			LatencyTrend: d.LatencyTrend, MemoryTrend: d.MemoryTrend,
		}
		if d.BoundedTrend != nil {
			hosts[i].Headroom = &Headroom{d.Container, d.Bound, d.BoundedTrend}
		}
		if d.CrashCount() > 0 || d.Counted {
			hosts[i].Crashes = Number(d.CrashCount())
		}
	}
	return hosts
}

func eventsOf(w present.Words) []Event {
	severities := map[lifecycle.EventKind]notes.Severity{
		lifecycle.CrashEvent: notes.Alarm, lifecycle.RestartEvent: notes.Warning,
	}
	events := make([]Event, len(w.Past.Events))
	for i, e := range w.Past.Events {
		text, host := w.Event(e)
		severity := Severity(severities[e.Kind].String())
		events[i] = Event{e.Time, string(e.Kind), severity, present.Sides[e.Side], host, text, "", e.Crash.HalfUnknown}
	}
	return events
}
