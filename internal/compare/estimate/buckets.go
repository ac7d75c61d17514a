package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const layoutProbes = 8 // steps, spread over a span, in which an edge must be present

// bucketed is a percentile read from buckets.
type bucketed struct {
	row
	fine bool // its bucket is narrow enough to be preferred to a summary
}

// bucketPercentiles compares every percentile, or returns nil without buckets.
func (t *table) bucketPercentiles(of timing) ([]bucketed, []result.Band) {
	edges, pairs := bucketPairs(t.study.View, t.timed, of.measure, of.routes)
	if len(edges) == 0 {
		return nil, nil
	}
	pooled := pool(pairs, t.study.Data)
	t.scratch.load([]pair{pooled})
	whole := t.scratch.change(t.timed, plainMean)
	mixed := !cumulative(whole.means[baseline]) || !cumulative(whole.means[candidate])
	var bands []result.Band
	if !mixed && whole.Steps > 0 {
		bands = distribution(edges, whole.means)
	}

	results := make([]bucketed, len(percentiles))
	statistics, trends := make([]statistic, len(percentiles)), make([]*result.Trend, len(percentiles))
	for i, p := range percentiles {
		m := of.mean
		m.data, m.minRequests, m.quantile, m.edges = t.scratch, p.minRequests, p.quantile, edges
		m.statistic = func(shares []float64, requests float64) float64 {
			if mixed {
				return math.NaN()
			}
			return stats.Quantile(edges, shares, p.quantile, requests)
		}
		r := &results[i]
		c := t.timingRow(of, p.stat, of.measure.BucketsKey())
		c.Method = "interpolated from " + cmp.Or(c.Method, "buckets")
		if len(pairs) > 1 {
			c.Method += fmt.Sprintf(", summed over %d routes", len(pairs))
		}
		r.row, statistics[i], trends[i] = t.complete(c, m, of.changePoints()), m.statistic, &r.Trend
		switch lower, upper := widestBucket(edges, r.estimate.means, p.quantile); {
		case mixed:
			r.Remark, r.MixedBuckets = "mixed buckets", true
		case r.estimate.bucketError >= 1:
			r.Remark = format.Bucket(lower, upper) // it is too wide to place the percentile
		default:
			r.fine = r.estimate.Steps > 0 && stats.FineBucket(lower, upper)
		}
	}
	t.timeline.followLevels(of.points, pooled, statistics, trends...)
	return results, bands
}

// widestBucket returns the wider of the buckets that hold each side's quantile.
func widestBucket(edges []float64, shares [2][]float64, quantile float64) (lower, upper float64) {
	lower, upper = stats.Bucket(edges, shares[baseline], quantile)
	if l, u := stats.Bucket(edges, shares[candidate], quantile); u/l > upper/lower {
		return l, u
	}
	return lower, upper
}

// cumulative reports whether shares rise from edge to edge. They do not when the
// hosts that were summed have different buckets, as each edge then counts only some hosts.
func cumulative(shares []float64) bool {
	const slack = 0.01 // a rate misses the first request of each new series
	for i := 1; i < len(shares); i++ {
		if shares[i] < shares[i-1]-slack {
			return false
		}
	}
	return true
}

// bucketPairs returns the routes that have buckets on both sides, cut down to
// the edges that all of them share. With the same edges, buckets distort both
// sides alike and cannot make up a change.
func bucketPairs(v *fleet.View, timed Spans, measure figure.Measure, routes []string) ([]float64, []pair) {
	var edges []float64
	var timings [][2]*fleet.Timing
	for _, route := range routes {
		both := [2]*fleet.Timing{v.Sides[baseline].Timing(route, measure), v.Sides[candidate].Timing(route, measure)}
		if len(both[baseline].Buckets) == 0 || len(both[candidate].Buckets) == 0 {
			continue
		}
		timings = append(timings, both)
		for side, timing := range both {
			own, ok := layout(timing, timed[side])
			if ok && edges == nil {
				edges = own
			} else if ok {
				edges = slices.DeleteFunc(edges, func(edge float64) bool { return !slices.Contains(own, edge) })
			}
		}
	}
	if edges == nil && len(timings) > 0 {
		edges, _ = layout(timings[0][baseline], v.Data) // so that the rows stand, empty, while hosts warm up
	}
	var pairs []pair
	for _, both := range timings {
		pairs = append(pairs, pair{bucketSample(both[baseline], edges), bucketSample(both[candidate], edges)})
	}
	return edges, pairs
}

// layout returns the positive, finite edges that a timing has throughout a span,
// and false if it has no buckets there.
func layout(timing *fleet.Timing, in fleet.Span) ([]float64, bool) {
	if len(timing.Buckets) == 0 {
		return nil, false
	}
	probes := make([]int64, 0, layoutProbes)
	for i := range layoutProbes {
		part := in.Part(i, layoutProbes)
		if _, step, ok := timing.Buckets[len(timing.Buckets)-1].Count.Last(part.From, part.To); ok {
			probes = append(probes, step)
		}
	}
	edges := make([]float64, 0, len(timing.Buckets))
	for _, bucket := range timing.Buckets {
		lacks := func(step int64) bool { return !bucket.Count.Has(step) }
		if bucket.Upper > 0 && !math.IsInf(bucket.Upper, 0) && !slices.ContainsFunc(probes, lacks) {
			edges = append(edges, bucket.Upper)
		}
	}
	return edges, len(probes) > 0
}

// layoutsDiffer reports whether the sides have different edges for some time of a route.
func layoutsDiffer(v *fleet.View, sides Spans, route string) bool {
	return slices.ContainsFunc(fleet.Measures, func(measure figure.Measure) bool {
		before, hasBefore := layout(v.Sides[baseline].Timing(route, measure), sides[baseline])
		after, hasAfter := layout(v.Sides[candidate].Timing(route, measure), sides[candidate])
		return hasBefore && hasAfter && !slices.Equal(before, after)
	})
}

func bucketSample(timing *fleet.Timing, edges []float64) sample {
	c := sample{count: timing.Buckets[len(timing.Buckets)-1].Count, sums: make([]*fleet.Series, len(edges))}
	c.batched = true
	for _, bucket := range timing.Buckets {
		if i := slices.Index(edges, bucket.Upper); i >= 0 {
			c.sums[i] = bucket.Count
		}
	}
	return c
}

// distribution turns each side's cumulative shares into bands.
func distribution(edges []float64, shares [2][]float64) []result.Band {
	bands := make([]result.Band, len(edges)+1)
	var lower float64
	var below [2]float64
	for i := range bands {
		upper, upTo := math.Inf(1), [2]float64{1, 1}
		if i < len(edges) {
			upper, upTo = edges[i], [2]float64{shares[baseline][i], shares[candidate][i]}
		}
		bands[i] = result.Band{
			Lower: lower, Upper: upper,
			Baseline: max(upTo[baseline]-below[baseline], 0), Candidate: max(upTo[candidate]-below[candidate], 0),
		}
		lower, below = upper, upTo
	}
	return bands
}
