package terms

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// AnySamples returns terms that call found with the times at which the application has samples within a window:
// of its requests, memory, CPU, crashes or scrapes. One route of each host is the cheap way to ask.
func (w Writer) AnySamples(window time.Duration, everyRoute bool, found func(promapi.Series)) (terms []Term) {
	route := w.oneRoute()
	if everyRoute {
		route = nil
	}
	present := func(series string, by ...string) string {
		return promql.By("group", by, promql.Over("count_over_time", series, window))
	}
	var exprs []string
	for _, s := range w.sides() {
		exprs = append(exprs, present(s.Total.Series(plan.Count, s.Own(), s.matchers(), route)))
		if s.Responses.Example != nil {
			counter, matchers := s.responses()
			exprs = append(exprs, present(counter.Series(plan.Count, matchers, route)))
		}
	}
	slices.Sort(exprs)
	for _, expr := range slices.Compact(exprs) {
		terms = append(terms, Term{Expr: expr, Store: found})
	}
	for _, s := range w.Signals {
		guards := s.Key.Is(fleet.CrashesKey, fleet.Restarts, fleet.Up, fleet.PSS, fleet.RSS, fleet.HostMemory)
		if !guards && !s.IsCPU() || s.FirstValue {
			continue
		}
		series := promql.Series(s.Metric, s.Match, w.near(s), w.Fleet.Keep(s.Example.Has))
		terms = append(terms, Term{Expr: present(series, s.Join.Theirs()...), Store: func(host promapi.Series) {
			// The selector may match the hosts of other applications too.
			key := s.Join.TheirKey(host.Labels)
			if slices.ContainsFunc(w.Targets, func(target plan.Labels) bool { return s.Join.OurKey(target) == key }) {
				found(host)
			}
		}})
	}
	return terms
}
