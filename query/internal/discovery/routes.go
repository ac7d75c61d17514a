package discovery

import (
	"cmp"
	"context"
	"slices"

	"jitdash/internal/format"
	"jitdash/internal/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

const (
	// percentileRoutes is how many routes get percentiles. Buckets cost the server ten times what sums and counts do.
	percentileRoutes = 20
	// leastJunk is how many routes must be junk to be worth folding. A few that only refuse are an application's own.
	leastJunk = 50
	// rareRequests is the most requests that a route may have had and yet be folded for being rare.
	rareRequests = 8
)

// planRoutes decides which routes are folded into one, and which get percentiles.
func (d *discovery) planRoutes(ctx context.Context, p *plan.Plan, routes []route) error {
	if len(routes) > leastJunk || d.JunkWindow > 0 {
		if err := d.findJunk(ctx, p); err != nil {
			return err
		}
	}
	routes = where(routes, func(r route) bool { return p.Route(r.labels) != plan.OtherRoutes })
	if len(routes) <= percentileRoutes && len(p.Junk) == 0 {
		return nil
	}
	var kept, all float64
	for i, route := range routes {
		if all += route.perSecond; i < percentileRoutes {
			kept, p.PercentileRoutes = all, append(p.PercentileRoutes, route.labels)
		}
	}
	if len(routes) > percentileRoutes {
		p.Notes = append(p.Notes, plan.PercentilesCapped.Info("Percentiles cover the %d busiest of %d routes "+
			"(%.0f%% of requests); means cover them all. Pick other routes with --filter.",
			percentileRoutes, len(routes), 100*kept/cmp.Or(all, 1)))
	}
	return p.CheckRoutes(len(routes))
}

// findJunk finds the routes that scanners made up: those that have never been anything but not
// found. If that leaves too many, as it does where no status is known, the rarest go as well.
func (d *discovery) findJunk(ctx context.Context, p *plan.Plan) error {
	window := max(d.JunkWindow, trafficWindow)
	requests, junk := map[string]float64{}, map[string]bool{}
	var survey batch.Survey
	reading := "max_over_time"
	if p.Total.Native {
		reading = "last_over_time"
	}
	counts := promql.By("sum", p.RouteLabels(), p.Total.Over(reading, plan.Count, window, p.Own(), p.Scope))
	survey.AskEach(counts, func(series promapi.Series) { requests[p.Route(series.Labels)] = batch.Value(series) })
	if metric, status := statusOf(p); status != "" {
		seen := func(also promql.Matchers) string {
			return promql.Over("count_over_time", promql.Series(metric, p.Scope, also), window)
		}
		routes := func(also promql.Matchers) string { return promql.By("group", p.RouteLabels(), seen(also)) }
		unrouted := []string{"400", "404", "405"}
		never := routes(promql.OneOf(status, unrouted...)) + " unless " + routes(promql.NoneOf(status, unrouted...))
		survey.AskEach(never, func(series promapi.Series) { junk[p.Route(series.Labels)] = true })
	}
	if err := survey.Run(ctx, d.api, d.now()); err != nil {
		return err
	}
	why := "were never found (404)"
	real := func() (n int) {
		for route := range requests {
			n += weigh(!junk[route], 1)
		}
		return n
	}
	for most := 1; most <= rareRequests && real() > plan.MaxRoutes; most *= 2 {
		why = "were never found (404) or had at most " + format.Count(most, "request", "requests")
		for route, n := range requests {
			if n <= float64(most) {
				junk[route] = true
			}
		}
	}
	if delete(junk, ""); len(junk) >= leastJunk || len(junk) > 0 && len(requests) > plan.MaxRoutes {
		p.Junk = junk
		p.Notes = append(p.Notes, plan.RoutesFolded.Info("%d routes that %s are folded into %s. Their requests and "+
			"errors still count.", len(junk), why, plan.OtherRoutes))
	}
	return nil
}

// statusOf returns the metric that counts responses, and its label for their status if it has one.
func statusOf(p *plan.Plan) (metric, label string) {
	described := p.Workload.Responses
	if metric = p.Total.Metric(plan.Count); described.Metric != "" {
		metric = p.Metric(described.Metric)
	}
	return metric, cmp.Or(slices.Concat(described.Errors.Rename(p.Spell).Names(), []string{""})...)
}
