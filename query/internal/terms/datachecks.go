package terms

import (
	"fmt"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// A counter jumps if it falls back so often in so many scrapes. A restart or two does not.
const jumps, jumpScrapes = 3, 20

// flag makes a term that marks some hosts, and answers with nothing while all is well.
func (s side) flag(expr string, signal fleet.Signal) Term {
	return Term{expr, timeBatch, func(found promapi.Series) { s.Table.AddToHosts(s.index, found, signal, 1) }, nil}
}

// jumpTerm finds the hosts whose counters jump.
func (s side) jumpTerm() Term {
	busiest := s.Total.Series(plan.Count, s.Own(), s.matchers(), s.MatchRoutes([]plan.Labels{s.BusiestRoute}))
	resets := promql.By("max", s.hostLabels(), s.onHosts(promql.Resets(busiest, s.Scrape, jumpScrapes)))
	return s.flag(fmt.Sprintf("%s >= %d", resets, jumps), fleet.Jumps)
}

// SumChecks returns the terms of the host round that find the hosts whose counts and sums do not pair up.
// They read every count and sum again.
func (w Writer) SumChecks() (terms []Term) {
	for _, s := range w.sides() {
		for _, timer := range slices.Compact([]plan.Timer{s.Total, s.Timings[fleet.RubyTime].Mean}) {
			if timer.Exists() && !timer.Native {
				hosts := func(series string) string { return promql.By("count", s.hostLabels(), s.onHosts(series)) }
				counts := hosts(timer.Series(plan.Count, s.Own(), s.matchers()))
				sums := hosts("(" + timer.Series(plan.Sum, s.Own(), s.matchers()) + " >= 0 < Inf)") // which drops NaN too
				unmatched := promql.By("sum", s.hostLabels(), promql.Union([]string{counts, "0 - " + sums}))
				terms = append(terms, s.flag("abs("+unmatched+") > 0", fleet.SumsMissing))
			}
		}
	}
	return terms
}

// withSums keeps the rates of the routes and hosts whose timer has a count, and a sum that is a
// number. That reads both again, so it is done only for the steps in which some host is known to need it.
func (s side) withSums(rates string, t plan.Timing, steps fleet.Span) string {
	if t.Mean.Native || !s.Table.LacksSums(s.index, steps) {
		return rates
	}
	each := s.byRoute(s.HostLabel)
	usable := func(part plan.Part) string {
		return promql.By("sum", each, s.rate(t.Mean, part, t.Match)) + " >= 0 < Inf"
	}
	return promql.On(rates, "and", each, usable(plan.Sum)+" and "+usable(plan.Count))
}

// leftOutTerms take the routes that do not decide out of each host's seconds, so
// that a host which holds many connections open does not seem slow.
func (s side) leftOutTerms() (terms []Term) {
	if len(s.LeftOut) == 0 {
		return nil
	}
	for _, part := range s.hostParts() {
		rates := s.rate(part.timer, part.part, slices.Concat(s.Own(), s.MatchRoutes(s.LeftOut)))
		expr := promql.By("sum", s.byRoute(s.HostLabel), s.within(rates))
		terms = append(terms, Term{expr, timeBatch, func(found promapi.Series) {
			if !slices.ContainsFunc(s.LeftOut, func(r plan.Labels) bool { return s.Route(r) == s.Route(found.Labels) }) {
				return
			}
			for signal, scale := range part.into {
				if signal == fleet.Requests {
					signal, scale = fleet.LeftOutRequests, -scale
				}
				s.Table.AddToHosts(s.index, found, signal, -scale*s.Step.Seconds())
			}
		}, nil})
	}
	return terms
}
