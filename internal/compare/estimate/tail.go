package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

const (
	tailShare   = 0.01  // of the baseline's requests lie beyond the edge at which the tail begins
	farShare    = 0.004 // of the sides' requests, on average, must lie beyond a higher edge for it to count
	leastInTail = 20    // requests of the candidate

	tailSpread = 0.5 // stands in for the host term's t × spread
	// tailLeverage is by how much more the share beyond p99 moves than latency does, when that is log-normal.
	tailLeverage = 4.4
)

// Tail compares the slowest requests. With buckets it compares the share of requests beyond
// an edge, which needs no interpolation. With only a summary it compares p99.
type Tail struct {
	Measure figure.Measure // "" if there are no percentiles

	study     *Study
	estimator estimator
	edges     []float64 // nil for a summary
}

// newTail prefers total time, since a stall need not be in Ruby.
func newTail(s *Study) *Tail {
	t := &Tail{study: s, estimator: s.Design.newEstimator(1)}
	for _, measure := range []figure.Measure{figure.TotalTime, s.Deciding} {
		if edges, strata := bucketStrata(s, measure, s.Routes.Compared); len(edges) > 0 {
			t.Measure, t.edges = measure, edges
			t.estimator.load(strata)
			return t
		}
	}
	for _, measure := range []figure.Measure{figure.TotalTime, s.Deciding} {
		if p99, routes := summaryStratum(s.View, measure, s.Routes.Compared, 0.99); routes > 0 {
			t.Measure = measure
			t.estimator.load([]stratum{p99})
			return t
		}
	}
	return t
}

// Longest returns the change in the tail whose interval lies highest, if it lies above a rise. Its values
// are the shares of requests that took more than so many seconds, or if that is 0, p99 itself.
func (t *Tail) Longest(sides Spans, rise float64) (longest Estimate, seconds float64, found bool) {
	s := t.study
	m := new(s.means[t.Measure].method)
	m.loosely = true
	whole := t.estimator.change(sides, plainMean)
	if t.edges == nil {
		if m.fewest, m.quantile = percentiles[2].fewest, 0.99; whole.LogRatio > rise {
			longest = s.estimate(t.estimator, m, sides)
		}
		low, _ := longest.Bounds()
		return longest, 0, low > rise
	}
	tested := t.testedEdges(whole, rise)
	for _, i := range tested {
		m.alpha = s.alpha / float64(len(tested))
		m.statistic = func(below []float64, requests float64) float64 { return max(1-below[i], 0) + 1/requests }
		e := s.estimate(t.estimator, m, sides)
		hosts := meanHosts(s, sides)
		e.HostTerm = max(tailLeverage*e.HostTerm, tailSpread*math.Sqrt(1/hosts[baseline]+1/hosts[candidate]))
		if low, _ := e.Bounds(); low > rise {
			longest, seconds, rise, found = e, t.edges[i], low, true
		}
	}
	return longest, seconds, found
}

// Unsettled returns a share in the tail that looks three times the baseline's or more, whatever its interval.
func (t *Tail) Unsettled(sides Spans) (e Estimate, seconds float64, found bool) {
	if t.edges == nil {
		return e, 0, false
	}
	whole := t.estimator.change(sides, plainMean)
	for _, i := range t.testedEdges(whole, 1) {
		e.Value, seconds, found = [2]float64{1 - whole.means[baseline][i], 1 - whole.means[candidate][i]}, t.edges[i], true
	}
	return e, seconds, found
}

// testedEdges returns the edges in the tail beyond which the candidate has more requests, by a rise.
func (t *Tail) testedEdges(whole Estimate, rise float64) (tested []int) {
	if whole.Steps < LeastSteps || !cumulative(whole.means[baseline]) || !cumulative(whole.means[candidate]) {
		return nil
	}
	for i := range t.edges {
		before, after := 1-whole.means[baseline][i], 1-whole.means[candidate][i]
		inBody := i+1 < len(t.edges) && 1-whole.means[baseline][i+1] >= tailShare
		enough := (before+after)/2 >= farShare && after*whole.Count[candidate] >= leastInTail
		if !inBody && enough && after > before*math.Exp(rise+tailSpread/4) {
			tested = append(tested, i)
		}
	}
	return tested
}

// summaryStratum returns a summary's quantile, averaged over the routes that have it on both sides.
func summaryStratum(v *fleet.View, measure figure.Measure, routes []string, quantile float64) (stratum, int) {
	var strata []stratum
	for _, route := range routes {
		var s stratum
		for side, g := range v.Sides {
			timing := g.Timing(route, measure)
			s[side] = cells{count: timing.Count, sums: []*fleet.Series{timing.Quantiles[quantile]}, logs: true}
		}
		if !s[baseline].sums[0].Empty() && !s[candidate].sums[0].Empty() {
			strata = append(strata, s)
		}
	}
	switch len(strata) {
	case 0:
		return stratum{}, 0
	case 1:
		return strata[0], 1
	}
	return averageLevels(strata, v.Data), len(strata)
}
