package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// failingRoute adds a route with 6 requests a step, of which some fail, each on another host.
func failingRoute(route string, base, cand Course) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		s.Origins[fleet.RouteErrorsKey] = fleet.Origin{}
		for g, errors := range map[*fleet.Group]Course{s.Baseline: base, s.Candidate: cand} {
			addRoute(s, g, route, Steady(6), 0.1)
			r, usual := responsesOf(g, route), responsesOf(g, "fast")
			r.Errors, r.FailingHosts = SeriesOf(0, s.To-Epoch, errors), SeriesOf(0, s.To-Epoch, errors)
			usual.Errors, usual.FailingHosts = SeriesOf(0, s.To-Epoch, Steady(3)), SeriesOf(0, s.To-Epoch, Steady(3))
		}
	}
}

func TestRouteErrors(t *testing.T) {
	never, always := Steady(0), Steady(6)
	testCheck(t, routeErrors, []example{
		{name: "no routes on the errors", standing: result.NotExported},
		{name: "always", change: failingRoute("checkout", never, always), standing: result.Breached,
			says: "checkout fails 100% of the time (baseline 0%)"},
		{name: "now and then", change: failingRoute("checkout", never, Steady(1)),
			standing: result.Breached, says: "checkout fails 16.7%"},
		{name: "now and then, mostly in warm-up", minutes: 12, standing: result.Breached, says: "checkout fails 33.3%",
			change: together(failingRoute("checkout", never, Steady(2)), func(s *fleet.Snapshot) {
				StartGroup(s, s.Candidate, 0)
			})},
		{name: "on both sides", change: failingRoute("checkout", Steady(5), always)},
		{name: "one bad minute", change: failingRoute("checkout", never, Switching(0, 59, 6))},
		{name: "its first minute", minutes: 1, change: failingRoute("checkout", never, always), standing: result.Suspect},
		{name: "late in a long day", minutes: 1440, standing: result.Suspect, says: "checkout fails",
			change: failingRoute("checkout", Switching(1, 600, 0), Switching(0, 1425, 6))},
		{name: "a health check", change: failingRoute("/healthz", never, always)},
		{name: "the worst is named first", standing: result.Breached,
			says:   "checkout fails 100% of the time (baseline 0%); also failing: cart",
			change: together(failingRoute("cart", never, Steady(3)), failingRoute("checkout", never, always))},
		{name: "the baseline's errors have no route", change: together(failingRoute("checkout", always, always),
			func(s *fleet.Snapshot) { s.Baseline.Responses = nil })},
	})
}
