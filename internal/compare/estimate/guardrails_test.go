package estimate_test

import (
	"math"
	"testing"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// alike returns 15 minutes in which each of so many hosts serves 1,000 requests a minute.
func alike(baseline, candidate int) *fleet.Snapshot {
	return steadyGroups(make([]float64, baseline), make([]float64, candidate))
}

func errorRates(baseline, candidate []float64) estimate.Rates {
	snapshot := alike(1, 1)
	*signal(snapshot.Baseline, "a1", fleet.Errors) = *series(0, baseline)
	*signal(snapshot.Candidate, "b1", fleet.Errors) = *series(0, candidate)
	s := study(snapshot)
	return s.Responses.Errors(s.Design.Watched(s.To))
}

func TestErrorRates(t *testing.T) {
	// Each group gets half of one more error: 15.5 against 164.5. Without the last minute that is 14.5 against 140.5,
	// and without any other, 14.5 against 154.5. The host margin is 0.55·sqrt(m).
	r := errorRates(minutes(15, 1), append(minutes(14, 10), 24))
	noise := k15 * oneOddBlock(15, math.Log(154.5/140.5))
	wantInterval(t, r.Estimate, math.Log(164.5/15.5), noise+0.55*math.Sqrt2)
	if r.Outcome() != result.Worse {
		t.Errorf("ten times the errors are %s", r.Outcome())
	}
}

func TestMoreErrorsLastIfTheyAreInFourBlocksOfFive(t *testing.T) {
	for bad, want := range map[int]bool{11: false, 12: true} {
		r := errorRates(minutes(15, 1), append(minutes(bad, 10), minutes(15-bad, 1)...))
		if r.Lasts(fleet.Candidate) != want {
			t.Errorf("more errors in %d of 15 blocks: lasting is %t", bad, !want)
		}
	}
}

func TestTheOddsOfAFailingRoute(t *testing.T) {
	// The odds are Beta(1+cB, 1+cA) / (p^cB·(1−p)^cA) for cA and cB steps of a host with any error.
	// The candidate may fail 1.5 times as often by chance, so with NA and NB requests p = 1.5·NB/(NA + 1.5·NB).
	for name, c := range map[string]struct {
		hosts, failing [2]int
		odds           float64 // 0 if the route is not listed
	}{
		"none against 10, p = 0.6": {[2]int{1, 1}, [2]int{0, 10}, 1 / (11 * math.Pow(0.6, 10))},
		// Beta(13, 3) = 12!·2!/15! = 1/1365.
		"2 against 12, p = 0.6":        {[2]int{1, 1}, [2]int{2, 12}, 1 / (1365 * math.Pow(0.6, 12) * 0.4 * 0.4)},
		"one host of four, p = 1/3":    {[2]int{3, 1}, [2]int{0, 5}, 243.0 / 6},
		"9 against 11 is within p=0.6": {[2]int{1, 1}, [2]int{9, 11}, 0},
	} {
		snapshot := alike(c.hosts[0], c.hosts[1])
		for side, g := range []*fleet.Group{snapshot.Baseline, snapshot.Candidate} {
			steps := c.failing[side]
			g.Responses = map[string]*fleet.RouteResponses{
				"home": {Errors: series(0, minutes(steps, 7)), FailingHosts: series(0, minutes(steps, 1))},
			}
		}
		s, odds := study(snapshot), 0.0
		for _, route := range s.Responses.FailingRoutes(s.Design.Watched(s.To), 3) {
			odds = route.Odds
		}
		near(t, name, odds, c.odds)
	}
}

func TestCrashesAreUnequalAtOddsOf20(t *testing.T) {
	// Against none, n crashes have odds of 1/((n+1)·p^n), where p is their group's share of the hosts' time.
	for _, c := range []struct {
		crashes [2]float64
		share   float64
		want    result.Standing
	}{
		{[2]float64{0, 7}, 0.5, result.Undecided},  // 128/8 = 16
		{[2]float64{0, 8}, 0.5, result.Worse},      // 256/9 = 28
		{[2]float64{8, 0}, 0.5, result.Better},     // the same
		{[2]float64{0, 1}, 0.05, result.Undecided}, // 20/2 = 10
		{[2]float64{0, 2}, 0.05, result.Worse},     // 400/3 = 133
		{[2]float64{5, 4}, 0.05, result.Worse},     // Beta(5, 6) = 1/1260, and 160,000/1260/0.95^5 = 164
	} {
		if got := (estimate.Counts{Separate: c.crashes, Share: c.share}).Outcome(); got != c.want {
			t.Errorf("%v crashes at a share of %v are %s, want %s", c.crashes, c.share, got, c.want)
		}
	}
	near(t, "the share of one host in four", study(alike(3, 1)).Crashes(15).Share, 0.25)
	near(t, "6 crashes on three hosts, for one", estimate.Counts{Count: [2]float64{6, 0}, Share: 0.25}.Expected(), 2)
}

func TestMemoryHasTheHostAsItsSample(t *testing.T) {
	s := alike(2, 2)
	s.Origins = map[string]fleet.Origin{string(fleet.HostMemory): {}}
	read := func(g *fleet.Group, host string, gb float64) {
		// Only the median of the last five readings counts.
		*signal(g, host, fleet.HostMemory) = *series(0, append(minutes(10, 1), 9e9, gb*1e9, gb*1e9, 2, 9e9))
	}
	read(s.Baseline, "a1", 1)
	read(s.Baseline, "a2", 1)
	read(s.Candidate, "b1", 1)
	read(s.Candidate, "b2", 1.44)
	// The candidate's hosts lie ln 1.2 to either side of their middle. With an assumed spread of 5%, ν = 4 + 2 and m = 1.
	squares := 2 * math.Log(1.2) * math.Log(1.2)
	// A gauge has little noise, so this margin takes Student's quantile as it is.
	wantInterval(t, study(s).MemoryAt(15), math.Log(1.22), math.Hypot(0.01, 2.447*math.Sqrt((4*0.05*0.05+squares)/6)))
}
