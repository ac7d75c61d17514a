package estimate_test

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
)

// deployed returns one empty group, with a deploy after so many minutes and so many more after it.
func deployed(before, after int) *fleet.Snapshot {
	s := newSnapshot(int64(before + after))
	s.Candidate, s.Deploy = s.Baseline, s.Time(int64(before))
	return s
}

// drifting returns times for some minutes that rise by 0.02 an hour, as a logarithm, from so many ms at minute 0.
func drifting(ms float64, from, length int) (times []float64) {
	for minute := from; minute < from+length; minute++ {
		times = append(times, ms*math.Exp(0.02*float64(minute)/60))
	}
	return times
}

// deployOnDrift takes 20% off one host's time, and names the host that serves afterwards.
func deployOnDrift(before int, successor string) *fleet.Snapshot {
	s := deployed(before, 60)
	enterHosts(s.Baseline, "a", 0, drifting(100, 0, before), 0)
	enterHosts(s.Baseline, successor, int64(before), drifting(80, before, 60), 0)
	return s
}

func TestBeforeAndAfterAllowsForTheUsualDrift(t *testing.T) {
	// Any hour lies 0.02 above the one before it, so the noise margin is 2.5·0.02.
	// A restart adds t(4)·0.02 in quadrature.
	e := wholeMean(t, study(deployOnDrift(285, "a")), fleet.BeforeAfter)
	wantInterval(t, e, math.Log(0.8)+0.02, math.Hypot(2.5*0.02, t4*0.02))
}

func TestAReplacedHostAddsTheHostMarginOfGroups(t *testing.T) {
	e := wholeMean(t, study(deployOnDrift(285, "b")), fleet.BeforeAfter)
	wantInterval(t, e, math.Log(0.8)+0.02, math.Hypot(2.5*0.02, t2*0.055*math.Sqrt2))
}

func TestDriftTakesTwelvePretendDeploys(t *testing.T) {
	// The first needs two hours, and each of the other eleven 15 minutes more: 285 minutes.
	near(t, "the noise margin", wholeMean(t, study(deployOnDrift(284, "a")), fleet.BeforeAfter).NoiseMargin, math.Inf(1))
}

func TestRoutesAreWeightedByTheirRequestsBeforeTheDeploy(t *testing.T) {
	s := deployed(60, 90)
	enter(s.Baseline,
		row{host: "a", route: "list", requests: 300, ms: minutes(60, 100)},
		row{host: "a", route: "search", requests: 100, ms: minutes(60, 400)},
		row{host: "a", route: "list", from: 60, requests: 100, ms: append(minutes(60, 80), minutes(30, 900)...)},
		row{host: "a", route: "search", from: 60, requests: 300, ms: minutes(90, 400)})
	// Before: (3·100 + 400)/4 = 175 ms. In the hour after, and no later: (3·80 + 400)/4 = 160 ms.
	near(t, "the change", wholeMean(t, study(s), fleet.BeforeAfter).LogRatio, math.Log(160.0/175))
}
