package terms

import (
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// routeTerms returns the terms that sum each route over the side's warm hosts.
func (s side) routeTerms(steps, masked fleet.Span) []Term {
	warmups := s.Table.Warmups(s.index, masked, 0)
	var terms []Term
	// add sums some rates, and stores them as the count or the sum of some measures.
	add := func(rates string, by []string, batch Batch, part plan.Part, scale float64, into ...fleet.Measure) {
		term := Term{Expr: promql.By("sum", by, s.warm(warmups, rates)), Batch: batch}
		if len(s.Junk) > 0 {
			term.Expr += " != 0" // junk is idle in nearly every step, which the server need not send
		}
		for _, m := range into {
			term.origins = append(term.origins, string(m))
		}
		term.Store = func(found promapi.Series) {
			for _, m := range into {
				for _, timing := range s.Table.Timings(s.index, found.Labels, m, s.Timings[into[0]].Status) {
					if part == plan.Count {
						s.Table.Add(timing.Count, found, s.Step.Seconds())
					} else {
						s.Table.Add(timing.Sum, found, scale*s.Step.Seconds())
					}
				}
			}
		}
		terms = append(terms, term)
	}
	for _, m := range fleet.Measures {
		switch t := s.Timings[m]; {
		case t.Mean.Exists() && len(t.Minus) == 0:
			batch, into := Batch{Name: spoken(m) + "s by route", Optional: !decides(m)}, []fleet.Measure{m}
			by := s.byRoute(t.Status)
			rate := func(of plan.Timer, part plan.Part) string { return s.withSums(s.rate(of, part, t.Match), t, steps) }
			// A derived Ruby time is a copy of the total, less each wait.
			if waits := s.Timings[fleet.RubyTime].Minus; m == fleet.TotalTime && len(waits) > 0 {
				into = append(into, fleet.RubyTime)
				for _, wait := range waits {
					add(rate(wait, plan.Sum), by, batch, plan.Sum, -wait.Scale, fleet.RubyTime)
				}
			}
			add(rate(t.Mean, plan.Count), by, batch, plan.Count, 1, into...)
			add(rate(t.Mean, plan.Sum), by, batch, plan.Sum, t.Mean.Scale, into...)
			terms = append(terms, s.percentiles(m).terms(masked)...)
		case len(t.Totals) > 0:
			// A time that only processes count, as GC time, is shared among all requests.
			batch, by := Batch{Name: spoken(m) + "s", Optional: true}, []string{s.Split}
			add(s.rate(s.Total, plan.Count, s.Own()), by, batch, plan.Count, 1, m)
			for _, total := range t.Totals {
				series := promql.Series(total.Name, s.matchersFor(t.Example), s.Profile.Processes(s.Kind))
				add(promql.Over("rate", series, s.RateWindow()), by, batch, plan.Sum, total.Scale, m)
			}
		}
	}
	return terms
}

func (s side) byRoute(more ...string) []string {
	return slices.Concat([]string{s.Split}, s.RouteLabels(), more)
}

// decides reports whether a measure can be the deciding time.
func decides(m fleet.Measure) bool { return m == fleet.TotalTime || m == fleet.RubyTime }

func spoken(m fleet.Measure) string { return strings.ReplaceAll(string(m), "_", " ") }

// warm keeps the series of the side's hosts, except while they warm up. Warm-ups are worked
// out from each host's own series, which spares the server from looking back for every term.
func (s side) warm(warmups []table.Warmup, expr string) string {
	if len(warmups) == 0 {
		return s.within(expr)
	}
	cold := make([]string, len(warmups))
	for i, w := range warmups {
		matchers := slices.Concat(s.Own(), s.matchers(), promql.OneOf(s.HostLabel, w.Hosts...))
		if s.Split != "" {
			matchers = append(matchers, promql.OneOf(s.Split, w.Split)...)
		}
		samples := promql.Over("count_over_time", s.Total.Series(plan.Count, matchers), s.RateWindow())
		times := s.Times(w.Steps)
		cold[i] = promql.On(promql.By("group", s.hostLabels(), samples), "and", nil, promql.Between(times.First, times.Last))
	}
	return promql.On(s.within(expr), "unless", s.hostLabels(), strings.Join(cold, " or "))
}
