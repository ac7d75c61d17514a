package estimate_test

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
)

func TestTheHostMarginOfWorkersIsOfTheGapsBetweenHalves(t *testing.T) {
	s := newSnapshot(15)
	enterHosts(s.Baseline, "a", 0, minutes(15, 100), -0.3, 0, 0.3)
	enterHosts(s.Candidate, "a", 0, minutes(15, 80), -0.3+0.03, 0, 0.3-0.03)
	// The three gaps are ln 0.8 + 0.03, ln 0.8 and ln 0.8 − 0.03. SS = 0.0018, ν = 4 + 2, and m = 1/3.
	near(t, "the host margin", wholeMean(t, study(s), fleet.Workers).HostMargin, t6*math.Sqrt((4*0.02*0.02+0.0018)/6/3))
}

func TestWorkersAreComparedWithinEachHost(t *testing.T) {
	s := newSnapshot(15)
	enter(s.Baseline,
		row{host: "quick", requests: 250, ms: minutes(15, 100)}, row{host: "slow", requests: 750, ms: minutes(15, 110)})
	enter(s.Candidate,
		row{host: "quick", requests: 750, ms: minutes(15, 80)}, row{host: "slow", requests: 250, ms: minutes(15, 88)})
	// On each host the candidate takes 0.8 of the time. It serves more on the quick host, so the raw gap is 82/107.5,
	// or 0.763. The correction is half of ln 1.1, which leaves 0.763·√1.1 = 0.80002. SS = 0, ν = 4 + 1, and m = 1/2.
	wantInterval(t, wholeMean(t, study(s), fleet.Workers), math.Log(0.80002), t5*math.Sqrt(4*0.02*0.02/5/2))
}
