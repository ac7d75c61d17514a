package judge

import (
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// RouteErrors keeps a rare route that fails from hiding in the overall rate. It is breached when the odds are
// long, and suspect while most of the route's few requests fail. Values are the error rates of the first of Names.
const RouteErrors Code = "route_errors"

const (
	routeOdds      = 20   // times the number of routes, which share the chance of a false alarm
	routeErrorGap  = 0.01 // between the rates; a smaller rise is for the overall check
	routeErrorRise = 3    // times the baseline's rate
	mostlyFails    = 0.5
	leastFailures  = 3 // steps of a host
)

var routeErrorsRule = rule{code: RouteErrors, check: func(m *moment) (Standing, Evidence) {
	if !m.Exports(fleet.RouteErrorsKey) {
		return NotExported, Evidence{}
	}
	find := func(sides estimate.Spans, applies func(estimate.FailingRoute) bool) (e Evidence) {
		for _, r := range m.Responses.FailingRoutes(sides, leastFailures) {
			own, other := r.Rates[candidate], r.Rates[baseline]
			if own >= routeErrorRise*other && own-other >= routeErrorGap && applies(r) {
				if e.Names = append(e.Names, r.Name); own > e.Values[candidate] {
					last := len(e.Names) - 1
					e.Values, e.Names[0], e.Names[last] = r.Rates, r.Name, e.Names[0]
				}
			}
		}
		return e
	}
	sure := func(r estimate.FailingRoute) bool { return r.Odds >= routeOdds*float64(len(m.Routes.Compared)) }
	sides := m.Design.Watched(m.to)
	if e := find(sides, sure); e.Names != nil {
		return Breached, e
	}
	// A route that began to fail late is lost in the window. The last hour is a fresh draw, and fails nothing.
	sides = m.Latest(m.to, time.Hour)
	for sides[candidate].Steps() > 0 && !m.Timed[candidate].Has(sides[candidate].From) {
		sides[candidate].From++ // requests are not counted by route during warm-up
	}
	failing := func(r estimate.FailingRoute) bool { return r.Rates[candidate] >= mostlyFails || sure(r) }
	if e := find(sides, failing); e.Names != nil {
		return Suspect, e
	}
	return pass()
}}
