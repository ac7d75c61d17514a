package terms

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// responses returns the counter of responses, and what selects the side's series of it.
func (s side) responses() (plan.Timer, promql.Matchers) {
	if described := s.Workload.Responses; described.Metric != "" {
		return s.ResponseCounter(), slices.Concat(s.matchersFor(s.Responses.Example), described.Match.Rename(s.ServerName))
	}
	return s.Total, slices.Concat(s.Own(), s.matchers())
}

// events writes the exact rise of a counter's series in a step. A rate would miss the error with
// which each series first appears, and so flatter a fresh candidate against an old baseline.
func (s side) events(counter plan.Timer, matchers ...promql.Matchers) string {
	series := counter.Series(plan.Count, matchers...)
	return s.within(s.readCounter(series, counter.Native, plan.MaxScrapeGap*s.Step).Increase(true))
}

// statusTerms count each host's responses and errors, and how each route's requests ended.
func (s side) statusTerms() []Term {
	r, described := s.Responses, s.Workload.Responses
	if r.Example == nil {
		return nil
	}
	counter, matchers := s.responses()
	ofHosts := func(expr string, signal fleet.Signal, scale float64, origin fleet.Signal) Term {
		store := func(found promapi.Series) { s.Table.AddToHosts(s.index, found, signal, scale) }
		return Term{promql.By("sum", s.hostLabels(), expr), statusBatch, store, []string{string(origin)}}
	}
	all := s.rateOf(counter, plan.Count, slices.Concat(matchers, promql.Present(r.MustHave...)))
	terms := []Term{ofHosts(s.within(all), fleet.Responses, s.Step.Seconds(), fleet.Responses)}
	for _, failed := range r.Errors {
		terms = append(terms, s.errorTerm(s.events(counter, matchers, failed), fleet.Errors, r.RouteErrors == ""))
	}
	for _, label := range r.MustHave {
		blank := s.events(counter, matchers, promql.OneOf(label, ""))
		terms = append(terms, s.errorTerm(blank, table.NoStatus, r.RouteErrors == ""))
	}
	if untimed := described.Untimed.Rename(s.ServerName); len(untimed) > 0 {
		terms = append(terms, ofHosts(s.events(counter, matchers, untimed), table.MaybeErrors, 1, fleet.Errors))
	}
	if described.Failures != "" {
		failures := plan.Timer{Name: s.Metric(described.Failures), Counter: true}
		terms = append(terms, s.errorTerm(s.events(failures, matchers), fleet.Errors, r.RouteErrors == ""))
	}
	if r.RouteErrors != "" {
		terms = append(terms, s.errorTerm(s.events(plan.Timer{Name: r.RouteErrors, Counter: true}, matchers), "", true))
	}
	if r.Status != "" {
		rates := s.rateOf(counter, plan.Count, slices.Concat(matchers, promql.Matching(r.Status, "[134]..|20[1-9]")))
		expr := promql.By("sum", s.byRoute(r.Status), s.within(rates)) + " > 0"
		terms = append(terms, Term{expr, statusBatch, func(found promapi.Series) {
			if into := s.Table.Responses(s.index, found.Labels); into != nil {
				s.Table.Add(table.Entry(&into.ByStatus, found.Labels[r.Status]), found, s.Step.Seconds())
			}
		}, []string{fleet.StatusesKey}})
	}
	return terms
}

// errorTerm adds some errors to a signal of their host, if one is named, and perhaps to their route.
func (s side) errorTerm(events string, signal fleet.Signal, ofRoute bool) Term {
	expr := promql.By("sum", s.byRoute(s.HostLabel), events) + " > 0"
	return Term{expr, statusBatch, func(found promapi.Series) {
		if signal != "" {
			s.Table.AddToHosts(s.index, found, signal, 1)
		}
		if ofRoute {
			s.Table.AddRouteErrors(s.index, found)
		}
	}, []string{string(fleet.Errors), fleet.RouteErrorsKey}}
}
