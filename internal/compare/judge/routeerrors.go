package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	routeOdds     = 20 // times the number of routes, which share the chance of a false alarm
	mostlyFails   = 0.5
	leastFailures = 3 // steps of a host
)

// routeErrors catches a rare route that fails, which the overall error rate would hide. It is breached
// when that is very unlikely to be chance, and suspect while most of the route's few requests fail.
var routeErrors = &check{
	code: "route_errors", title: "route errors", looksFor: "one route that fails more", shows: figure.ErrorRate.Mean(),
	run: func(j *Judgement) result.Finding {
		s := j.study
		if !s.Exports(fleet.RouteErrorsKey) {
			return notExported("an error count with a route label")
		}
		proven := func(r estimate.FailingRoute) bool { return r.Odds >= routeOdds*float64(len(s.Routes.Compared)) }
		if text, routes := failingRoutes(j, j.watched(), proven); routes != nil {
			return breached("%s", text).About(routes)
		}
		// A route that began to fail late is lost in the window. The last hour is tested
		// again at every poll, so it only blocks the rollout.
		sides := j.latest(time.Hour)
		for sides[candidate].Steps() > 0 && !s.Timed[candidate].Has(sides[candidate].From) {
			sides[candidate].From++ // requests are not counted by route during warm-up
		}
		failing := func(r estimate.FailingRoute) bool { return r.Rates[candidate] >= mostlyFails || proven(r) }
		if text, routes := failingRoutes(j, sides, failing); routes != nil {
			return suspect("%s", text).About(routes).WithRemedy("If the route goes on failing, the verdict is to roll back")
		}
		return ok()
	},
}

// failingRoutes describes and names the routes that fail far more on the candidate and pass a test, the worst first.
func failingRoutes(j *Judgement, sides estimate.Spans, test func(estimate.FailingRoute) bool) (string, []string) {
	routes := slices.DeleteFunc(j.study.Responses.FailingRoutes(sides, leastFailures), func(r estimate.FailingRoute) bool {
		own, other := r.Rates[candidate], r.Rates[baseline]
		return !(own >= estimate.FailingFactor*other && own-other >= estimate.FailingGap && test(r))
	})
	if len(routes) == 0 {
		return "", nil
	}
	slices.SortStableFunc(routes, func(a, b estimate.FailingRoute) int {
		return cmp.Compare(b.Rates[candidate], a.Rates[candidate])
	})
	var names []string
	for _, r := range routes {
		names = append(names, r.Name)
	}
	worst := routes[0].Rates
	text := fmt.Sprintf("%s fails %s of the time %s",
		names[0], format.Rate(worst[candidate]), j.baselineHad(worst[baseline], figure.Ratio))
	if len(names) > 1 {
		text += "; also failing: " + format.Some(names[1:])
	}
	return text, names
}
