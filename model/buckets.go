package model

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
	"jitdash/internal/stats"
)

const (
	fineBucket   = 2.001 // the widest bucket, upper ÷ lower, that is preferred to a summary
	layoutProbes = 8     // steps, spread over a span, in which an edge must be present
	mixedBuckets = "mixed buckets"
)

// bucketed is a percentile read from buckets.
type bucketed struct {
	Comparison
	fine bool
}

// bucketPercentiles compares every percentile, or returns nil without buckets.
func (a *analysis) bucketPercentiles(row timingRow) ([]bucketed, []Band) {
	edges, strata := a.bucketStrata(row.measure, row.keys)
	if len(edges) == 0 {
		return nil, nil
	}
	key := row.measure.BucketsKey()
	method := "probit in " + cmp.Or(a.Origins[key].Method, "buckets")
	if len(strata) > 1 {
		method += ", summed over " + format.Count(len(strata), "route", "routes")
	}
	pooled := a.pool(strata)
	a.scratch.load([]stratum{pooled})

	shares := a.scratch.change(a.timed(a.window.to), plainMean).means
	mixed := !cumulative(shares[baseline]) || !cumulative(shares[candidate])

	results := make([]bucketed, len(percentiles))
	statistics, trends := make([]statistic, len(percentiles)), make([]*Trend, len(percentiles))
	var e estimate
	for i, p := range percentiles {
		f := figure{fewest: p.fewest, alpha: row.alpha, hosts: a.latency, quantile: p.quantile, edges: edges}
		f.statistic = func(shares []float64, requests float64) float64 {
			if mixed {
				return math.NaN()
			}
			return stats.Quantile(edges, shares, p.quantile, requests)
		}
		result := &results[i]
		result.Comparison, e = a.comparison(row.comparison(p.stat, method, a.queries(key)), a.scratch, f)
		statistics[i], trends[i] = f.statistic, &result.Trend
		switch lower, upper := f.widestBucket(e); {
		case mixed:
			result.Remark = mixedBuckets
		case e.distortion >= 1:
			result.Remark = describeBucket(lower, upper)
		default:
			result.fine = e.steps > 0 && upper/lower <= fineBucket
		}
	}
	followLevels(row.points, pooled, statistics, trends...)
	if mixed {
		return results, nil
	}
	return results, distribution(edges, e)
}

// cumulative reports whether shares rise from edge to edge. They do not when the
// hosts that were summed have unlike buckets, as each edge then counts only some hosts.
func cumulative(shares []float64) bool {
	const slack = 0.01 // a rate misses the first request of each new series
	for i := 1; i < len(shares); i++ {
		if shares[i] < shares[i-1]-slack {
			return false
		}
	}
	return true
}

func describeBucket(lower, upper float64) string {
	switch {
	case lower == 0:
		return "under " + format.Value(upper, "seconds")
	case math.IsInf(upper, 0):
		return "over " + format.Value(lower, "seconds")
	}
	return "between " + format.Value(lower, "seconds") + " and " + format.Value(upper, "seconds")
}

// bucketStrata returns the routes that have buckets on both sides, cut down to
// the edges that all of them share. With the same edges, buckets distort both
// sides alike and cannot make up a change.
func (a *analysis) bucketStrata(measure fleet.Measure, routes []string) (edges []float64, strata []stratum) {
	var timings [][2]*fleet.Timing
	for _, route := range routes {
		pair := [2]*fleet.Timing{a.groups[baseline].timing(route, measure), a.groups[candidate].timing(route, measure)}
		if len(pair[baseline].Buckets) == 0 || len(pair[candidate].Buckets) == 0 {
			continue
		}
		timings = append(timings, pair)
		for side, timing := range pair {
			own, ok := layout(timing, a.timed(a.window.to)[side])
			if ok && edges == nil {
				edges = own
			} else if ok {
				edges = slices.DeleteFunc(edges, func(edge float64) bool { return !slices.Contains(own, edge) })
			}
		}
	}
	if edges == nil && len(timings) > 0 {
		edges, _ = layout(timings[0][baseline], a.data) // so that the rows stand, empty, while hosts warm up
	}
	for _, pair := range timings {
		strata = append(strata, stratum{bucketCells(pair[baseline], edges), bucketCells(pair[candidate], edges)})
	}
	return edges, strata
}

// layout returns the positive, finite edges that a timing has throughout a span,
// and false if it has no buckets there.
func layout(timing *fleet.Timing, in span) ([]float64, bool) {
	if len(timing.Buckets) == 0 {
		return nil, false
	}
	probes := make([]int64, 0, layoutProbes)
	for i := range layoutProbes {
		part := in.part(i, layoutProbes)
		if _, step, ok := timing.Buckets[len(timing.Buckets)-1].Count.Last(part.from, part.to); ok {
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

func bucketCells(timing *fleet.Timing, edges []float64) cells {
	c := cells{count: timing.Buckets[len(timing.Buckets)-1].Count, sums: make([]*fleet.Series, len(edges))}
	for _, bucket := range timing.Buckets {
		if i := slices.Index(edges, bucket.Upper); i >= 0 {
			c.sums[i] = bucket.Count
		}
	}
	return c
}

// distribution turns the cumulative shares behind an estimate into bands.
func distribution(edges []float64, e estimate) []Band {
	if e.steps == 0 {
		return nil
	}
	bands := make([]Band, len(edges)+1)
	var lower float64
	var below [2]float64
	for i := range bands {
		upper, upTo := math.Inf(1), [2]float64{1, 1}
		if i < len(edges) {
			upper, upTo = edges[i], [2]float64{e.means[baseline][i], e.means[candidate][i]}
		}
		bands[i] = Band{lower, upper, max(upTo[baseline]-below[baseline], 0), max(upTo[candidate]-below[candidate], 0)}
		lower, below = upper, upTo
	}
	return bands
}
