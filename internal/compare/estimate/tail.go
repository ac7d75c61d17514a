package estimate

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

const (
	// TailLeverage is how many times as far as latency the share of requests beyond p99 moves,
	// when latency is log-normal with a sigma of 0.6.
	TailLeverage = 4.4

	tailShare  = 0.01 // of the baseline's requests lie beyond the edge at which the tail begins
	tailSpread = 0.5  // is the least that is assumed of t × spread for the host margin
)

// StallFloor is added to both sides' shares of slow requests, so that a rise from almost none is no large ratio.
// It is 2 in 1,000, and three requests, which a side may have missed by chance.
func StallFloor(requests float64) float64 { return 0.002 + 3/requests }

// stallCosts compares the slowest requests. With buckets it compares the share of requests beyond each far edge,
// which needs no interpolation. With only a summary it compares p99. It prefers total time to Ruby time, since
// a stall need not be in Ruby.
func stallCosts(s *Study) []*Cost {
	measures := []figure.Measure{figure.TotalTime, s.Deciding}
	for _, measure := range measures {
		if edges, pairs := bucketPairs(s.View, s.Design.Timed(s.To), measure, s.Routes.Compared); len(edges) > 0 {
			return beyondEdges(tailCost(s, measure, pairs, lastBucket), edges)
		}
	}
	for _, measure := range measures {
		if levels, routes := summaryPair(s.View, measure, s.Routes.Compared, p99.quantile); routes > 0 {
			c := tailCost(s, measure, []pair{levels}, summaryP99)
			c.method.minRequests, c.method.quantile = p99.minRequests, p99.quantile
			return []*Cost{&c}
		}
	}
	for _, reported := range []func(*fleet.Timing) *fleet.Series{lastBucket, summaryP99} {
		none := []pair{{oneColumn(nil, nil), oneColumn(nil, nil)}}
		if c := tailCost(s, figure.TotalTime, none, reported); c.Stopped(candidate, s.To) {
			return []*Cost{&c} // only the baseline has them
		}
	}
	return nil
}

func lastBucket(t *fleet.Timing) *fleet.Series {
	if len(t.Buckets) == 0 {
		return nil
	}
	return t.Buckets[len(t.Buckets)-1].Count
}

func summaryP99(t *fleet.Timing) *fleet.Series { return t.Quantiles[p99.quantile] }

func tailCost(s *Study, measure figure.Measure, pairs []pair, reported func(*fleet.Timing) *fleet.Series) Cost {
	c := Cost{Measure: measure, study: s, method: *s.means[measure], reported: new(overRoutes(s.View, measure, reported))}
	c.method.data, c.method.uncorrected = s.Design.newEstimator(1), true
	c.method.data.load(pairs)
	return c
}

// beyondEdges returns a cost for the last edge before the baseline's p99, and for each later one that
// any request of the candidate has passed.
func beyondEdges(all Cost, edges []float64) (costs []*Cost) {
	s := all.study
	within := all.method.data.change(s.Design.Timed(s.To), plainMean).means
	if !cumulative(within[baseline]) || !cumulative(within[candidate]) {
		return nil
	}
	all.adjust = func(e *Estimate, sides Spans) {
		e.HostMargin = max(TailLeverage*e.HostMargin, tailSpread*hostFactor(s.View, sides))
	}
	for i, edge := range edges {
		inBody := i+1 < len(edges) && 1-within[baseline][i+1] >= tailShare
		if inBody || costs != nil && !(within[candidate][i] < 1-1e-6) {
			continue
		}
		c := all
		c.Edge = edge
		c.method.statistic = func(within []float64, n float64) float64 { return max(1-within[i], 0) + StallFloor(n) }
		costs = append(costs, &c)
	}
	for _, c := range costs {
		c.method.slices = len(costs)
	}
	return costs
}
