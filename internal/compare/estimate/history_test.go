package estimate_test

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
)

// withHistory returns an empty snapshot of 15 minutes after a switch, with so many minutes before it.
func withHistory(past int64) *fleet.Snapshot {
	s := newSnapshot(past + 15)
	s.From, s.Switched, s.History = past, s.Time(past), fleet.Between(0, past)
	s.Baseline.Before, s.Candidate.Before = newGroup(), newGroup()
	return s
}

// slowerBefore has one host in each group. The candidate's took 110 ms against 100 ms before, and takes 88 ms now.
func slowerBefore(past int) *fleet.Snapshot {
	s := withHistory(int64(past))
	enterHosts(s.Baseline.Before, "a", 0, minutes(past, 100), 0)
	enterHosts(s.Candidate.Before, "b", 0, minutes(past, 110), 0)
	enterHosts(s.Baseline, "a", s.From, minutes(15, 100), 0)
	enterHosts(s.Candidate, "b", s.From, minutes(15, 88), 0)
	return s
}

func TestHistorySubtractsTheEarlierGap(t *testing.T) {
	// 0.88/1.10 = 0.8. There is no noise, and one host shows no spread: t(4)·0.02·√2.
	e := wholeMean(t, study(slowerBefore(45)), fleet.History)
	wantInterval(t, e, math.Log(0.8), t4*0.02*math.Sqrt2)
	near(t, "the seconds saved", e.Difference(), -0.020)
}

func TestTooLittleHistoryIsNotUsed(t *testing.T) {
	wantInterval(t, wholeMean(t, study(slowerBefore(44)), fleet.Groups), math.Log(0.88), t2*0.055*math.Sqrt2)
}

func TestHistoryAddsItsOwnNoiseInQuadrature(t *testing.T) {
	s := withHistory(45)
	enterHosts(s.Baseline.Before, "a", 0, minutes(45, 100), 0)
	enterHosts(s.Candidate.Before, "b", 0, append(minutes(42, 100), 380, 380, 380), 0)
	enterHosts(s.Baseline, "a", 45, minutes(15, 100), 0)
	enterHosts(s.Candidate, "b", 45, append(minutes(14, 100), 240), 0)
	// Without a usual block, the history has (13·100 + 380)/14 = 120 ms, and the present (13·100 + 240)/14 = 110 ms.
	before, now := oneOddBlock(15, math.Log(1.2)), oneOddBlock(15, math.Log(1.1))
	e := wholeMean(t, study(s), fleet.History)
	near(t, "the change", e.LogRatio, math.Log((1400+240)/(1400+380.0)))
	near(t, "the noise margin", e.NoiseMargin, math.Hypot(k15*now, 2*before))
}

func TestTheHostMarginOfHistoryIsOfEachHostsOwnChange(t *testing.T) {
	s := withHistory(45)
	enterHosts(s.Baseline.Before, "a", 0, minutes(45, 100), -0.2, 0, 0.2)
	enterHosts(s.Candidate.Before, "b", 0, minutes(45, 100), -0.3, 0, 0.3)
	enterHosts(s.Baseline, "a", 45, minutes(15, 100), -0.2-0.01, 0, 0.2+0.01)
	enterHosts(s.Candidate, "b", 45, minutes(15, 80), -0.3+0.03, 0, 0.3-0.03)
	// However far apart the hosts are, SS = 2·0.01² + 2·0.03² = 0.002, and ν = 4 + 4.
	near(t, "the host margin", wholeMean(t, study(s), fleet.History).HostMargin, t8*math.Sqrt(2.0/3*(4*0.02*0.02+0.002)/8))
}

func TestAHostWithoutHistoryIsLeftOutOfTheChange(t *testing.T) {
	s := slowerBefore(45)
	enter(s.Candidate, row{host: "new", route: "home", from: 45, requests: 1000, ms: minutes(15, 90)})
	// The new host moves the raw gap from −12% to −11%. The correction works on the mean of the hosts' logarithms,
	// sqrt(88·90) = 88.994 ms, where the gap has their plain mean, 89 ms.
	wantInterval(t, wholeMean(t, study(s), fleet.History), math.Log(0.8*89/88.994), t4*0.02*math.Sqrt2)
}
