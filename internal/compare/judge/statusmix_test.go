package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// usualRequests is what a group of the usual plan serves in a step.
const usualRequests = 6 * 600

func responsesOf(g *fleet.Group, route string) *fleet.RouteResponses {
	if g.Responses == nil {
		g.Responses = map[string]*fleet.RouteResponses{}
	}
	if g.Responses[route] == nil {
		g.Responses[route] = &fleet.RouteResponses{ByStatus: map[string]*fleet.Series{}}
	}
	return g.Responses[route]
}

// answering gives a status to a share of each side's responses.
func answering(route, status string, base, cand Course) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		s.Origins[fleet.StatusesKey] = fleet.Origin{}
		for g, share := range map[*fleet.Group]Course{s.Baseline: base, s.Candidate: cand} {
			counts := SeriesOf(0, s.To-Epoch, func(m int64) float64 { return share(m) * usualRequests })
			responsesOf(g, route).ByStatus[status] = counts
		}
	}
}

// together makes one change of several.
func together(changes ...func(*fleet.Snapshot)) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for _, change := range changes {
			change(s)
		}
	}
}

func TestStatusMix(t *testing.T) {
	steady := func(route, status string, base, cand float64) func(*fleet.Snapshot) {
		return answering(route, status, Steady(base), Steady(cand))
	}
	burst := func(m int64) float64 { return map[int64]float64{30: 0.5, 31: 0.5}[m] }
	testCheck(t, statusMix, []example{
		{name: "no status", standing: result.NotExported},
		{name: "both redirect a lot", change: steady("fast", "302", 0.40, 0.43)},
		{name: "many more redirects", change: steady("fast", "302", 0.40, 0.47),
			standing: result.Suspect, says: "302 on 47.0% of requests (baseline 40.0%)"},
		{name: "twice a tiny share", change: steady("fast", "404", 0.002, 0.006)},
		{name: "thrice a small one", change: steady("fast", "401", 0.01, 0.03),
			standing: result.Suspect, says: "401 on 3.00% of requests (baseline 1.00%)"},
		{name: "behind a wider gap that does not matter", standing: result.Suspect, says: "429 on 2.00%",
			change: together(steady("fast", "302", 0.40, 0.44), steady("fast", "429", 0, 0.02))},
		{name: "on a middleware's route", change: steady("other", "429", 0, 0.2),
			standing: result.Suspect, says: "429 on 20.0%"},
		{name: "on a scanner's paths", change: steady(fleet.OtherRoutes, "404", 0, 0.2)},
		{name: "on a health check", change: together(serving("/up", 0.01, 0.01), steady("/up", "301", 0, 0.2))},
		{name: "a burst", change: answering("fast", "429", Steady(0), burst)},
		{name: "late in a long day", minutes: 1440,
			change:   answering("fast", "302", Steady(0.01), Switching(0.01, 1425, 0.3)),
			standing: result.Suspect, says: "302 on 30.0% of requests (baseline 1.00%) in the last 15m"},
	})
}
