package estimate_test

import (
	"math"
	"slices"
	"testing"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// setBuckets gives a group's route some bucket edges, and the share of its requests within each.
func setBuckets(g *fleet.Group, edges []float64, shares ...float64) {
	timing := g.Routes["home"][fleet.TotalTime]
	for i, edge := range edges {
		within := &fleet.Series{}
		for k, requests := range timing.Count.Values {
			within.Set(timing.Count.First+int64(k), float64(requests)*shares[i])
		}
		timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: edge, Count: within})
	}
	timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: math.Inf(1), Count: timing.Count})
}

// firstStall estimates the first of the costs of stalls.
func firstStall(snapshot *fleet.Snapshot) estimate.Estimate {
	s := study(snapshot)
	return s.Costs.Stalls[0].Over(s.Design.Timed(s.To))
}

func TestTheHostMarginOfTheTail(t *testing.T) {
	// For log-normal times with a sigma of 0.6, the share beyond p99 moves φ(2.326)/0.01/0.6 = 4.4 times as far
	// as the times do. Hosts that differ in their means therefore differ so much more in that share.
	const leverage = 4.4
	for name, c := range map[string]struct {
		hosts  []float64
		margin float64
	}{
		"hosts far apart": {[]float64{-0.2, 0, 0.2}, leverage * t6 * math.Sqrt(2.0/3*(2*0.055*0.055+0.16)/6)},
		// The same formula gives 0.28, which is below the least that is allowed for: 0.5·sqrt(m).
		"hosts alike": {[]float64{0, 0, 0}, 0.5 * math.Sqrt(2.0/3)},
	} {
		t.Run(name, func(t *testing.T) {
			s := steadyGroups(c.hosts, c.hosts)
			setBuckets(s.Baseline, []float64{1}, 0.98)
			setBuckets(s.Candidate, []float64{1}, 0.8)
			// Each share gets 2 in 1,000 more: of 45,000 requests, 90. And then 3.
			wantInterval(t, firstStall(s), math.Log((9000+93.0)/(900+93)), c.margin)
		})
	}
}

func TestTheTailBeginsAtTheLastEdgeBeforeP99(t *testing.T) {
	s, edges := steadyGroups([]float64{0}, []float64{0}), []float64{0.5, 1, 2, 4}
	setBuckets(s.Baseline, edges, 0.9, 0.98, 0.995, 0.999)
	setBuckets(s.Candidate, edges, 0.7, 0.8, 0.96, 1) // none of its requests is beyond the last
	var tested []float64
	for _, cost := range study(s).Costs.Stalls {
		tested = append(tested, cost.Edge)
	}
	if !slices.Equal(tested, []float64{1, 2}) {
		t.Errorf("the edges are %v, want 1 and 2", tested)
	}
}

func TestHistoryWidensTheTailAndDoesNotCorrectIt(t *testing.T) {
	s := slowerBefore(45)
	for g, p99 := range map[*fleet.Group]float64{s.Baseline: 0.5, s.Candidate: 1.5} {
		g.Routes["home"][fleet.TotalTime].Quantiles = map[float64]*fleet.Series{0.99: series(45, minutes(15, p99))}
	}
	// The hosts' means were 10% apart before. Their p99 may or may not have been, so that is added to the host margin.
	wantInterval(t, firstStall(s), math.Log(3), t4*0.02*math.Sqrt2+math.Log(1.1))
}

func TestASummaryIsAveragedAsLogarithms(t *testing.T) {
	s := steadyGroups([]float64{0}, []float64{0})
	for g, p99 := range map[*fleet.Group][]float64{s.Baseline: minutes(15, 0.5), s.Candidate: append(minutes(14, 2), 4)} {
		g.Routes["home"][fleet.TotalTime].Quantiles = map[float64]*fleet.Series{0.99: series(0, p99)}
	}
	// One minute in 15 is twice as high, and without a usual minute, one in 14.
	noise := k15 * oneOddBlock(15, math.Ln2/14)
	wantInterval(t, firstStall(s), math.Log(4)+math.Ln2/15, math.Hypot(noise, t2*0.055*math.Sqrt2))
}
