package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// summaryWindow is how long a summary's quantiles go on reflecting old requests.
const summaryWindow = 4 * time.Minute

// routeTerms returns the terms that sum each route over the warm hosts of a side.
func (p *Poller) routeTerms(side int, when stretch) []term {
	plan := p.plan
	by := append([]string{plan.split}, plan.app.routeLabels()...)
	warming := p.warmingHosts(side, when, 0)
	minus := plan.timings[fleet.RubyTime].minus
	var terms []term
	for _, m := range fleet.Measures {
		t := plan.timings[m]
		if t.mean.name == "" || len(t.minus) > 0 {
			terms = append(terms, p.totalsTerms(side, warming, m)...)
			continue
		}
		// add sums a timer's "count" or "sum" into that part of some measures.
		add := func(from timer, part string, scale float64, into ...fleet.Measure) {
			expr := promql.By("sum", by, plan.warm(side, warming, from.read(part, "rate", plan.tile(), t.match, plan.matchers(side))))
			var origins []string
			for _, m := range into {
				origins = append(origins, string(m))
			}
			terms = append(terms, term{expr, batch{spoken(m) + "s by route", !decides(m)}, origins, func(found promapi.Series) {
				for _, m := range into {
					if timing := p.timing(side, found.Labels, m); timing != nil && part == "count" {
						p.add(timing.Count, found, scale*plan.step.Seconds())
					} else if timing != nil {
						p.add(timing.Sum, found, scale*plan.step.Seconds())
					}
				}
			}})
		}
		// A derived Ruby time starts as a copy of the total.
		into := []fleet.Measure{m}
		if m == fleet.TotalTime && len(minus) > 0 {
			into = append(into, fleet.RubyTime)
			for _, part := range minus {
				add(part, "sum", -part.scale, fleet.RubyTime)
			}
		}
		add(t.mean, "count", 1, into...)
		add(t.mean, "sum", t.mean.scale, into...)
		terms = append(terms, p.percentileTerms(side, when, m, by)...)
	}
	return terms
}

// totalsTerms shares a time that only processes count, as GC time, among all requests.
func (p *Poller) totalsTerms(side int, warming []coldSpell, m fleet.Measure) []term {
	plan, t := p.plan, p.plan.timings[m]
	if len(t.totals) == 0 {
		return nil
	}
	sum := func(expr string, scale float64, part func(*fleet.Timing) *fleet.Series) term {
		expr = promql.By("sum", []string{plan.split}, plan.warm(side, warming, expr))
		return term{expr, batch{spoken(m) + "s", true}, []string{string(m)}, func(found promapi.Series) {
			if timing := p.timing(side, found.Labels, m); timing != nil {
				p.add(part(timing), found, scale*plan.step.Seconds())
			}
		}}
	}
	requests := plan.app.total.read("count", "rate", plan.tile(), plan.app.own(), plan.matchers(side))
	terms := []term{sum(requests, 1, func(t *fleet.Timing) *fleet.Series { return t.Count })}
	for _, total := range t.totals {
		series := promql.Series(total.name, plan.matchersFor(side, t.example), plan.processes(plan.app.profile))
		terms = append(terms, sum(promql.Over("rate", series, plan.tile()), total.scale, func(t *fleet.Timing) *fleet.Series { return t.Sum }))
	}
	return terms
}

func decides(m fleet.Measure) bool { return m == fleet.TotalTime || m == fleet.RubyTime }

func spoken(m fleet.Measure) string { return strings.ReplaceAll(string(m), "_", " ") }

func (p *Poller) percentileTerms(side int, when stretch, m fleet.Measure, by []string) []term {
	plan, t := p.plan, p.plan.timings[m]
	routes := plan.withPercentiles
	if routes != nil && !decides(m) {
		routes = append(slices.Clone(routes), traffic{}) // a time that has no route
	}
	matchers := slices.Concat(t.match, plan.matchers(side), plan.app.matchRoutes(routes))
	store := func(add func(*fleet.Timing, promapi.Series)) func(promapi.Series) {
		return func(found promapi.Series) {
			wanted := routes == nil || slices.ContainsFunc(routes, func(r traffic) bool { return plan.app.route(r.labels) == plan.app.route(found.Labels) })
			if into := p.timing(side, found.Labels, m); into != nil && wanted {
				add(into, found)
			}
		}
	}
	name := "percentiles"
	if decides(m) {
		name = spoken(m) + " percentiles"
	}
	var terms []term
	if b := t.buckets; b.name != "" {
		series, by, add := b.counter("bucket", matchers), by, p.addNative
		if !b.native {
			by, add = append(slices.Clone(by), "le"), p.addBucket
		}
		expr := promql.By("sum", by, plan.warm(side, p.warmingHosts(side, when, 0), promql.Over("rate", series, plan.tile())))
		terms = append(terms, term{expr, batch{name, true}, []string{m.BucketsKey()},
			store(func(into *fleet.Timing, found promapi.Series) { add(into, found, b.scale) })})
	}
	if q := t.quantiles; q.name != "" {
		// Each series counts by its requests: the last quantiles of an idle one repeat for ever.
		quantiles := promql.Last(promql.Series(q.name, matchers, promql.OneOf("quantile", "0.5", "0.9", "0.99")), plan.fresh(false))
		weight := plan.warm(side, p.warmingHosts(side, when, summaryWindow), q.read("count", "rate", plan.tile(), matchers))
		weighted := func(test string) string {
			return promql.By("sum", append(slices.Clone(by), "quantile"), fmt.Sprintf("(%s %s 0) * ignoring (quantile) group_left () (%s)", quantiles, test, weight))
		}
		terms = append(terms, term{weighted(">=") + " / " + weighted(">= bool"), batch{name, true}, []string{m.QuantilesKey()},
			store(func(into *fleet.Timing, found promapi.Series) {
				if quantile, err := strconv.ParseFloat(found.Labels["quantile"], 64); err == nil {
					p.add(entry(&into.Quantiles, quantile), found, q.scale)
				}
			})})
	}
	return terms
}
