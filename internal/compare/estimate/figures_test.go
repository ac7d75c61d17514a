package estimate_test

import (
	"math"
	"testing"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// wantRow checks a row of total time in the result: its change and both ends of its interval, as logarithms.
func wantRow(t *testing.T, s *estimate.Study, stat, route string, change, low, high float64) {
	t.Helper()
	s.Origins = map[string]fleet.Origin{string(fleet.TotalTime): {}}
	r := s.Result(nil)
	c := r.Find("total_time", stat, route)
	near(t, "the change", math.Log1p(float64(c.Change)), change)
	near(t, "the interval's lower end", math.Log1p(float64(c.Low)), low)
	near(t, "the interval's upper end", math.Log1p(float64(c.High)), high)
}

func TestRoutesShareTheChanceOfErrorForTheirNoise(t *testing.T) {
	snapshot := newSnapshot(15)
	for _, route := range []string{"list", "search"} {
		enter(snapshot.Baseline, row{host: "a", route: route, requests: 3, ms: minutes(15, 100)})
		enter(snapshot.Candidate, row{host: "b", route: route, requests: 17, ms: append(minutes(14, 100), 240)})
	}
	// Each of the two routes has 2.5% for its noise. Both meet the same hosts, so that margin keeps its 5%.
	s, change := estimate.NewStudy(snapshot, stats.Assumed(0.02)), math.Log(1640.0/1500)
	margin := math.Hypot(k15Half*oneOddBlock(15, math.Log(1.1)), t4*0.02*math.Sqrt2)
	wantRow(t, s, "mean", "list", change, change-margin, change+margin)
}

func TestAPercentilesIntervalWidensWithItsBucket(t *testing.T) {
	s := steadyGroups([]float64{0}, []float64{0})
	setBuckets(s.Baseline, []float64{0.05, 0.1}, 0.3, 0.8)
	setBuckets(s.Candidate, []float64{0.05, 0.1}, 0.4, 0.9)
	// In the normal table, 0.3, 0.8, 0.4 and 0.9 lie at −0.5244, 0.8416, −0.2533 and 1.2816. So the medians lie
	// 0.5244/1.3660 and 0.2533/1.5349 of the way through the doubling from 50 to 100 ms.
	change, hosts := (0.2533/1.5349-0.5244/1.3660)*math.Ln2, t2*0.055*math.Sqrt2
	// Each end of the interval moves outwards by 0.6·ln 2 of its distance from 0.
	wantRow(t, study(s), "p50", "", change, (change-hosts)*(1+0.6*math.Ln2), (change+hosts)*(1+0.6*math.Ln2))
}
