package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

const (
	tailShare = 0.01  // of the baseline's requests lie beyond the edge at which the tail begins
	farShare  = 0.004 // of the sides' requests, on average, must lie beyond a higher edge for it to count
	minInTail = 20    // requests of the candidate

	tailSpread = 0.5 // is the least that is assumed of t × spread for the host margin
	// tailLeverage is how many times as far as latency the share of requests beyond p99 moves,
	// when latency is log-normal with a sigma of 0.6.
	tailLeverage = 4.4
)

// Tail compares the slowest requests. With buckets it compares the share of requests beyond
// an edge, which needs no interpolation. With only a summary it compares p99.
type Tail struct {
	Measure figure.Measure // "" if there are no percentiles

	view   *fleet.View
	design Design
	method method
	edges  []float64 // nil for a summary
}

// newTail prefers buckets to a summary, and total time to Ruby time, since a stall need not be in Ruby.
func newTail(s *Study) *Tail {
	tail := func(measure figure.Measure, edges []float64, pairs ...pair) *Tail {
		t := &Tail{Measure: measure, view: s.View, design: s.Design, method: *s.means[measure], edges: edges}
		t.method.data, t.method.uncorrected = s.Design.newEstimator(1), true
		t.method.data.load(pairs)
		return t
	}
	measures := []figure.Measure{figure.TotalTime, s.Deciding}
	for _, measure := range measures {
		if edges, pairs := bucketPairs(s.View, s.Design.Timed(s.To), measure, s.Routes.Compared); len(edges) > 0 {
			return tail(measure, edges, pairs...)
		}
	}
	for _, measure := range measures {
		if levels, routes := summaryPair(s.View, measure, s.Routes.Compared, p99.quantile); routes > 0 {
			return tail(measure, nil, levels)
		}
	}
	return &Tail{}
}

// Longest returns the change in the tail whose interval lies highest, if it lies above a rise. Its values
// are the shares of requests that took longer than the seconds that it returns, or if that is 0, p99 itself.
func (t *Tail) Longest(sides Spans, rise float64) (longest Estimate, seconds float64, found bool) {
	m := t.method
	whole := m.data.change(sides, plainMean)
	if t.edges == nil {
		m.minRequests, m.quantile = p99.minRequests, p99.quantile
		if whole.LogRatio > rise {
			longest = m.estimate(t.design, sides)
		}
		low, _ := longest.Bounds()
		return longest, 0, low > rise
	}
	tested := t.testedEdges(whole, rise)
	for _, i := range tested {
		m.alpha = t.method.alpha / float64(len(tested))
		m.statistic = func(below []float64, requests float64) float64 { return max(1-below[i], 0) + 1/requests }
		e := m.estimate(t.design, sides)
		e.HostMargin = max(tailLeverage*e.HostMargin, tailSpread*hostFactor(t.view, sides))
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
	whole := t.method.data.change(sides, plainMean)
	for _, i := range t.testedEdges(whole, 1) {
		e.Value, seconds, found = [2]float64{1 - whole.means[baseline][i], 1 - whole.means[candidate][i]}, t.edges[i], true
	}
	return e, seconds, found
}

// testedEdges returns the edges in the tail beyond which the candidate has more requests, by a rise.
func (t *Tail) testedEdges(whole Estimate, rise float64) (tested []int) {
	if whole.Steps < MinSteps || !cumulative(whole.means[baseline]) || !cumulative(whole.means[candidate]) {
		return nil
	}
	for i := range t.edges {
		before, after := 1-whole.means[baseline][i], 1-whole.means[candidate][i]
		inBody := i+1 < len(t.edges) && 1-whole.means[baseline][i+1] >= tailShare
		enough := (before+after)/2 >= farShare && after*whole.Count[candidate] >= minInTail
		if !inBody && enough && after > before*math.Exp(rise+tailSpread/4) {
			tested = append(tested, i)
		}
	}
	return tested
}
