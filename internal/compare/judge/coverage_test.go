package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func addRoute(s *fleet.Snapshot, g *fleet.Group, route string, requests Course, seconds float64) {
	timing := &fleet.Timing{
		Count: SeriesOf(0, s.To-Epoch, requests),
		Sum:   SeriesOf(0, s.To-Epoch, func(m int64) float64 { return requests(m) * seconds }),
	}
	g.Routes[route] = fleet.Route{fleet.RubyTime: timing, fleet.TotalTime: timing}
}

// serving adds a route with 600 requests a step, which take so many seconds on each side.
func serving(route string, base, cand float64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		addRoute(s, s.Baseline, route, Steady(600), base)
		addRoute(s, s.Candidate, route, Steady(600), cand)
	}
}

// tested sends a side 5,000 more requests a step for its quick route, of so many seconds each.
func tested(side int, seconds float64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		timing := []*fleet.Group{s.Baseline, s.Candidate}[side].Routes["fast"][fleet.RubyTime]
		timing.Count.Add(SeriesOf(0, 60, Steady(5000)))
		timing.Sum.Add(SeriesOf(0, 60, Steady(5000*seconds)))
	}
}

func TestCoverage(t *testing.T) {
	only := func(route string) Plan { return Plan{Mix: map[string]float64{route: 1}} }
	rare := Plan{Mix: map[string]float64{"fast": 0.75}}
	for i := range 250 {
		rare.Mix[string(rune('一'+i))] = 0.001
	}
	small := func(cand, base Course) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			addRoute(s, s.Candidate, "orders", cand, 0.1)
			addRoute(s, s.Baseline, "orders", base, 0.1)
		}
	}
	testCheck(t, coverage, []example{
		{name: "the same routes"},
		{name: "a slow route is missed", cand: only("fast"), standing: result.Suspect,
			says: "62% of the request time in the baseline is not compared. Few or no requests for slow"},
		{name: "a trickle beside an unknown health check", base: Plan{Mix: map[string]float64{"alive": 0.3, "fast": 0.7}},
			cand: Plan{Mix: map[string]float64{"alive": 0.3, "fast": 0.005}}, standing: result.Suspect,
			says: "64% of the request time"},
		{name: "another mix", cand: Plan{Mix: map[string]float64{"fast": 0.9, "slow": 0.1}}},
		{name: "a quick tenth is missed", base: Plan{Mix: map[string]float64{"fast": 0.1, "slow": 0.9}}, cand: only("slow")},
		{name: "a slow tenth is", base: Plan{Mix: map[string]float64{"fast": 0.9, "slow": 0.1}}, cand: only("fast"),
			standing: result.Suspect},
		{name: "only the candidate has a slow route", base: only("fast"), standing: result.Suspect,
			says: "in the candidate is not compared. Few or no requests for slow reached web"},
		{name: "a small route stops", cand: Plan{Speed: quick}, change: small(Switching(30, 40, 0), Steady(30)),
			standing: result.Suspect, says: "yjit no longer serves orders"},
		{name: "it never came", change: small(Steady(0), Steady(30))},
		{name: "one client's bursts", change: small(between(0, 10, 13, 100), between(0, 50, 53, 100))},
		{name: "a load tester", cand: Plan{Speed: Steady(1.1)}, change: tested(candidate, 0.001), standing: result.Suspect,
			says: "yjit gets extra requests for fast; on other routes, Ruby time 10% higher"},
		{name: "extra requests that are like the rest", cand: Plan{Speed: quick}, change: tested(candidate, 0.06)},
		{name: "a small canary misses rare routes", base: rare,
			cand: Plan{Hosts: 1, Load: Steady(30), Mix: only("fast").Mix}},
		{name: "too early to say", minutes: 4, cand: only("fast")},
		{name: "since lately", minutes: 300, standing: result.Suspect, says: "requests for slow",
			change: func(s *fleet.Snapshot) { addRoute(s, s.Candidate, "slow", Switching(900, 200, 0), 0.3) }},
		{name: "only health checks", cand: only("/up"),
			standing: result.Suspect, says: "ignored routes reach yjit"},
		{name: "only those in the baseline", base: only("/up"), standing: result.Suspect, says: "ignored routes reach web"},
		{name: "only health records", base: only("health_records#index"), cand: only("health_records#index")},
		{name: "no routes, and few quick requests", base: only(""), standing: result.Suspect,
			says: "may be only health checks",
			cand: Plan{Mix: only("").Mix, Load: Steady(60), Speed: Steady(0.02)}},
		{name: "no routes, and few requests", base: only(""), cand: Plan{Mix: only("").Mix, Load: Steady(60), Speed: quick}},
	})
}

func TestRoutesThatDoNotDecide(t *testing.T) {
	ignoring := func(s *fleet.Snapshot) { s.IgnoredRoutes = []string{"admin/*"} }
	jobs, faster := func(s *fleet.Snapshot) { s.Jobs = true }, Plan{Speed: quick}
	testCheck(t, latency, []example{
		{name: "a stream hides a loss", cand: Plan{Speed: Steady(1.3)}, change: serving("events", 60, 50),
			standing: result.Breached, relative: 0.3},
		{name: "a stream hides a gain", cand: faster, change: serving("events", 30, 45), relative: -0.17},
		{name: "a health check", cand: faster, change: serving("/up", 0.01, 1), relative: -0.17},
		{name: "an ignored route", cand: faster, change: together(serving("admin/users", 0.1, 2), ignoring), relative: -0.17},
		{name: "a report that has slowed", cand: faster, change: serving("report", 8, 12), standing: result.Breached},
		{name: "a route that now hangs", cand: faster, change: serving("search", 0.1, 60), standing: result.Breached},
		{name: "a long job", cand: faster, change: together(serving("ExportJob", 60, 90), jobs), standing: result.Breached},
	})
}

func TestARouteThatStopsAfterADeploy(t *testing.T) {
	for stops, want := range map[int64]result.Standing{100: result.OK, 140: result.Suspect} { // the first is the deploy
		s := BeforeAndAfter(160, 100, Plan{})
		addRoute(s, s.Candidate, "orders", Switching(30, stops, 0), 0.1)
		if got := coverage.find(Judge(usualBudget.Study(s), usualBudget)); got.Standing != want {
			t.Errorf("at minute %d: %s %q, want %s", stops, got.Standing, got.Text, want)
		}
	}
}
