package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// percentile is one of the percentiles that are reported.
type percentile struct {
	stat        figure.Stat
	quantile    float64
	minRequests float64 // requests that the smaller side needs for an interval
}

var (
	p99         = percentile{figure.P99, 0.99, 2000}
	percentiles = []percentile{{figure.P50, 0.5, 100}, {figure.P90, 0.9, 200}, p99}
)

// percentiles takes each from buckets where they are fine enough, else from a
// summary, else from the buckets that there are.
func (t *table) percentiles(of timing) (rows []row, bands []result.Band) {
	fromBuckets, bands := t.bucketPercentiles(of)
	for i, p := range percentiles {
		if fromBuckets != nil && fromBuckets[i].fine {
			rows = append(rows, fromBuckets[i].row)
		} else if c, ok := t.summaryPercentile(of, p); ok && (fromBuckets == nil || c.Candidate.Known()) {
			rows = append(rows, c)
		} else if fromBuckets != nil {
			rows = append(rows, fromBuckets[i].row)
		}
	}
	return rows, bands
}

// summaryPercentile compares a summary's quantile. Quantiles cannot be merged,
// so this is the percentile of a typical process in a typical step.
func (t *table) summaryPercentile(of timing, p percentile) (row, bool) {
	levels, routes := summaryPair(t.study.View, of.measure, of.routes, p.quantile)
	if routes == 0 {
		return row{}, false
	}
	c := t.timingRow(of, p.stat, of.measure.QuantilesKey())
	c.fromSummary = true
	c.Method = "summary: average of per-process " + string(p.stat) + " in a typical step"
	if routes > 1 {
		c.Method = "summary: request-weighted average of the routes' " + string(p.stat)
	}
	t.scratch.load([]pair{levels})
	m := of.mean
	m.data, m.minRequests, m.quantile = t.scratch, p.minRequests, p.quantile
	c = t.complete(c, m, of.changePoints())
	t.timeline.followLevels(of.points, levels, []statistic{plainMean}, &c.Trend)
	return c, true
}

// summaryPair returns a summary's quantile, averaged over the routes that have it on both sides.
func summaryPair(v *fleet.View, measure figure.Measure, routes []string, quantile float64) (pair, int) {
	var pairs []pair
	for _, route := range routes {
		var s pair
		for side, g := range v.Sides {
			timing := g.Timing(route, measure)
			s[side] = sample{count: timing.Count, sums: []*fleet.Series{timing.Quantiles[quantile]}, logs: true}
		}
		if !s[baseline].sums[0].Empty() && !s[candidate].sums[0].Empty() {
			pairs = append(pairs, s)
		}
	}
	switch len(pairs) {
	case 0:
		return pair{}, 0
	case 1:
		return pairs[0], 1
	}
	return averageLevels(pairs, v.Data), len(pairs)
}

// averageLevels averages the routes' levels in each step, with the same weights on both sides.
func averageLevels(pairs []pair, in fleet.Span) pair {
	var average pair
	for side := range average {
		average[side] = sample{count: fleet.Blank(in), sums: []*fleet.Series{fleet.Blank(in)}, logs: true}
	}
	for step := in.From; step < in.To; step++ {
		var total float64
		var counts, levels [2]float64
		for i := range pairs {
			s := &pairs[i]
			count := [2]float64{s[baseline].count.At(step), s[candidate].count.At(step)}
			level := [2]float64{s[baseline].sums[0].At(step), s[candidate].sums[0].At(step)}
			weight := sharedWeight(count[baseline], count[candidate])
			if !(weight > 0) || math.IsNaN(level[baseline]+level[candidate]) {
				continue
			}
			total += weight
			for side := range levels {
				counts[side] += count[side]
				levels[side] += weight * level[side]
			}
		}
		for side := range average {
			average[side].count.Set(step, counts[side])
			average[side].sums[0].Set(step, levels[side]/total)
		}
	}
	return average
}
