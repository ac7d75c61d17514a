package discovery

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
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

// routePlanner asks a server about an application's routes.
type routePlanner struct {
	api        *promapi.Client
	now        batch.Times
	junkWindow time.Duration // as given to Run
}

// plan decides which routes are folded into one, and which get percentiles.
func (rp routePlanner) plan(ctx context.Context, p *plan.Plan, routes []route) error {
	if tooMany := len(routes) > plan.MaxRoutes || rp.junkWindow > 0; tooMany || len(routes) > leastJunk {
		if err := rp.findJunk(ctx, p, tooMany); err != nil {
			return err
		}
	}
	routes = where(routes, func(r route) bool { return p.Route(r.labels) != fleet.OtherRoutes })
	findLeftOut(p, routes)
	if len(routes) <= percentileRoutes && len(p.Junk) == 0 {
		return nil
	}
	var kept, all float64
	for i, route := range routes {
		all += route.perSecond
		if i < percentileRoutes {
			kept, p.PercentileRoutes = all, append(p.PercentileRoutes, route.labels)
		}
	}
	if len(routes) > percentileRoutes {
		p.Note("percentiles_capped", result.Info, "Percentiles cover the %d busiest of %d routes "+
			"(%.0f%% of requests); means cover them all. Pick other routes with --filter.",
			percentileRoutes, len(routes), 100*kept/cmp.Or(all, 1))
	}
	return p.CheckRoutes(len(routes))
}

// findLeftOut finds the routes to keep out of each host's figures. The verdict decides for itself, on all the data.
func findLeftOut(p *plan.Plan, routes []route) {
	profiles := make([]fleet.RouteProfile, len(routes))
	for i, r := range routes {
		profiles[i] = fleet.RouteProfile{Name: p.Route(r.labels), Requests: r.perSecond, Seconds: r.busy}
	}
	left := fleet.LeaveOut(profiles, float64(len(p.Targets)), p.Kind == profile.Jobs, p.Options.IgnoreRoutes)
	for _, r := range routes {
		if left[p.Route(r.labels)] != "" {
			p.LeftOut = append(p.LeftOut, r.labels)
		}
	}
	slices.SortFunc(p.LeftOut, func(a, b plan.Labels) int { return cmp.Compare(a.Key(), b.Key()) })
}

// findJunk finds the routes that scanners made up: those that have never been anything but not
// found. If that leaves too many, as it does where no status is known, the rarest go as well.
func (rp routePlanner) findJunk(ctx context.Context, p *plan.Plan, tooMany bool) error {
	window := max(rp.junkWindow, trafficWindow)
	junk, err := rp.neverFound(ctx, p, window, tooMany)
	if err != nil {
		return err
	}
	why, neverFound := "were never found (404)", len(junk)
	if tooMany {
		reading := "max_over_time"
		if p.Total.Native {
			reading = "last_over_time"
		}
		requests, err := rp.byRoute(ctx, p, "sum", p.Total.Over(reading, plan.Count, window, p.Own(), p.Scope))
		if err != nil {
			return err
		}
		maps.DeleteFunc(requests, func(route string, _ float64) bool { return junk[route] })
		for most := 1; most <= rareRequests && len(requests) > plan.MaxRoutes; most *= 2 {
			why = "were never found (404) or had at most " + format.Count(most, "request", "requests")
			for route, n := range requests {
				if n <= float64(most) {
					junk[route] = true
					delete(requests, route)
				}
			}
		}
	}
	if len(junk) >= leastJunk || len(junk) > 0 && tooMany {
		p.Junk, p.NeverFound = junk, neverFound
		p.Note("routes_folded", result.Info, "%d routes that %s are folded into %s. Their requests and "+
			"errors still count.", len(junk), why, fleet.OtherRoutes)
	}
	return nil
}

// neverFound returns the routes that have had no status but those of a path that does not exist.
// It reads the series of other statuses, which are most, only if the answer could matter.
func (rp routePlanner) neverFound(
	ctx context.Context, p *plan.Plan, window time.Duration, tooMany bool,
) (map[string]bool, error) {
	junk, unrouted := map[string]bool{}, []string{"400", "404", "405"}
	status := cmp.Or(p.ServerNames(p.Workload.Responses.Status...)...)
	if status == "" {
		return junk, nil
	}
	routesWith := func(statuses promql.Matchers) (map[string]float64, error) {
		series := p.ResponseCounter().Series(plan.Count, p.Scope, statuses)
		return rp.byRoute(ctx, p, "group", promql.Over("count_over_time", series, window))
	}
	refused, err := routesWith(promql.OneOf(status, unrouted...))
	if err != nil || len(refused) < leastJunk && !tooMany {
		return junk, err
	}
	served, err := routesWith(promql.NoneOf(status, unrouted...))
	for route := range refused {
		if served[route] == 0 {
			junk[route] = true
		}
	}
	return junk, err
}

// byRoute aggregates an expression by route. Series that have no route are left out.
func (rp routePlanner) byRoute(ctx context.Context, p *plan.Plan, operator, expr string) (map[string]float64, error) {
	var survey batch.Survey
	values := map[string]float64{}
	survey.AskEach(promql.By(operator, p.RouteLabels(), expr), func(series promapi.Series) {
		if route := p.Route(series.Labels); route != "" {
			values[route] = batch.Value(series)
		}
	})
	return values, survey.Run(ctx, rp.api, rp.now)
}
