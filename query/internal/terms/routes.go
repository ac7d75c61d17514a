package terms

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/fleet"
	"jitdash/internal/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// routeTerms returns the terms that sum each route over the side's warm hosts.
func (s side) routeTerms(steps, masked fleet.Span) []Term {
	warmups := s.table.Warmups(s.index, masked, 0)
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
				for _, timing := range s.table.Timings(s.index, found.Labels, m, s.Timings[into[0]].Status) {
					if part == plan.Count {
						s.table.Add(timing.Count, found, s.Step.Seconds())
					} else {
						s.table.Add(timing.Sum, found, scale*s.Step.Seconds())
					}
				}
			}
		}
		terms = append(terms, term)
	}
	for _, m := range fleet.Measures {
		switch t := s.Timings[m]; {
		case t.Mean.Exists() && len(t.Minus) == 0:
			batch, into := Batch{spoken(m) + "s by route", !decides(m)}, []fleet.Measure{m}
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
			terms = append(terms, s.percentileTerms(m, masked)...)
		case len(t.Totals) > 0:
			// A time that only processes count, as GC time, is shared among all requests.
			batch, by := Batch{spoken(m) + "s", true}, []string{s.Split}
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

// decides reports whether a verdict can rest on a measure.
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

func (s side) percentileTerms(m fleet.Measure, masked fleet.Span) []Term {
	t, routes, batch := s.Timings[m], s.PercentileRoutes, Batch{"percentiles", true}
	if decides(m) {
		batch.Name = spoken(m) + " percentiles"
	} else if routes != nil {
		routes = append(slices.Clone(routes), nil) // a time that has no route
	}
	matchers := slices.Concat(t.Match, s.matchers(), s.MatchRoutes(routes))
	var terms []Term
	add := func(expr, origin string, store func(*fleet.Timing, promapi.Series, float64), scale float64) {
		terms = append(terms, Term{expr, batch, func(found promapi.Series) {
			isRoute := func(route plan.Labels) bool { return s.Route(route) == s.Route(found.Labels) }
			into := s.table.Timing(s.index, found.Labels, m)
			if into != nil && (routes == nil || slices.ContainsFunc(routes, isRoute)) {
				store(into, found, scale)
			}
		}, []string{origin}})
	}
	if b := t.Buckets; b.Exists() {
		by, store := s.byRoute("le"), s.table.AddBucket
		if b.Native {
			by, store = s.byRoute(), s.table.AddNative
		}
		rates := promql.Over("rate", b.Series(plan.Bucket, matchers), s.RateWindow())
		add(promql.By("sum", by, s.warm(s.table.Warmups(s.index, masked, 0), rates)), m.BucketsKey(), store, b.Scale)
	}
	if q := t.Quantiles; q.Exists() {
		// Each series counts by its requests: the last quantiles of an idle one repeat for ever.
		series := promql.Series(q.Name, matchers, promql.OneOf("quantile", "0.5", "0.9", "0.99"))
		warmups := s.table.Warmups(s.index, masked, plan.SummaryWindow)
		weight := s.warm(warmups, q.Over("rate", plan.Count, s.RateWindow(), matchers))
		weighted := func(test string) string {
			return promql.By("sum", s.byRoute("quantile"), fmt.Sprintf("(%s %s 0) * ignoring (quantile) group_left () (%s)",
				highestCopy(s.Plan, promql.Last(series, s.GaugeWindow(false))), test, weight))
		}
		store := func(into *fleet.Timing, found promapi.Series, scale float64) {
			if quantile, err := strconv.ParseFloat(found.Labels["quantile"], 64); err == nil {
				s.table.Add(table.Entry(&into.Quantiles, quantile), found, scale)
			}
		}
		add(weighted(">=")+" / "+weighted(">= bool"), m.QuantilesKey(), store, q.Scale)
	}
	return terms
}
