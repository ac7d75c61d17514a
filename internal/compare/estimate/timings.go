package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// percentile is one of the percentiles that are reported.
type percentile struct {
	stat     figure.Stat
	quantile float64
	fewest   float64 // requests that the smaller side needs for an interval
}

var percentiles = []percentile{{figure.P50, 0.5, 100}, {figure.P90, 0.9, 200}, {figure.P99, 0.99, 2000}}

// scope is one route, or all of them together.
type scope struct {
	routes []string
	alone  bool // it is a route's own row
	alpha  float64
}

// changePoints returns at how many points the course of a change is worked out.
func (s scope) changePoints() int {
	if s.alone {
		return routePoints
	}
	return overallPoints
}

// timing is one time in one scope, whose mean and percentiles are compared.
type timing struct {
	scope
	measure figure.Measure
	mean    method          // the percentiles follow its history
	points  [2][]fleet.Span // the steps behind each point of its trends
}

func (t *table) timingRow(of timing, stat figure.Stat, origin string) row {
	c := t.newRow(figure.Key{Measure: of.measure, Stat: stat}, figure.Seconds, origin)
	c.Label += " " + string(stat)
	return c
}

// timings compares the mean and the percentiles of every time in a scope.
func (t *table) timings(in scope) (rows []row) {
	for _, measure := range fleet.Measures {
		strata := meanStrata(t.View, measure, in.routes)
		lacking := in.alone && strata[0][baseline].count.Empty() && strata[0][candidate].count.Empty()
		if lacking || !t.Exports(string(measure)) {
			continue
		}
		pooled := pool(strata, t.Data)
		points := t.keepingSpikes(pooled, t.Design.Watched(t.To), slowStep)
		of := timing{in, measure, t.meanMethod(measure, in.routes, in.alpha), points}
		from := t.means[t.Deciding].estimator
		if in.alone || measure != t.Deciding {
			from = t.scratch
			from.load(likeStrata(t.View, measure, in.routes))
		}
		mean := t.timingRow(of, figure.Mean, string(measure))
		if len(in.routes) > 0 && len(t.Sides[candidate].Timing(in.routes[0], measure).ByStatus) > 0 {
			mean.ByStatus, mean.Method = true, mean.Method+", status by status"
		}
		mean = t.complete(mean, from, of.mean, of.changePoints())
		t.followLevels(of.points, pooled, []statistic{plainMean}, &mean.Trend)
		rest, bands := t.percentiles(of)
		for _, c := range append([]row{mean}, rest...) {
			c.Distribution = bands
			rows = append(rows, c)
		}
	}
	return rows
}

// percentiles takes each from buckets where they are fine enough, else from a
// summary, else from the buckets that there are.
func (t *table) percentiles(of timing) (rows []row, bands []result.Band) {
	fromBuckets, bands := t.bucketPercentiles(of)
	for i, p := range percentiles {
		if fromBuckets != nil && fromBuckets[i].fine {
			rows = append(rows, fromBuckets[i].row)
		} else if c, ok := t.summaryPercentile(of, p); ok && (fromBuckets == nil || c.Baseline.Known()) {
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
	levels, routes := summaryStratum(t.View, of.measure, of.routes, p.quantile)
	if routes == 0 {
		return row{}, false
	}
	c := t.timingRow(of, p.stat, of.measure.QuantilesKey())
	c.Method = "summary: average of per-process " + string(p.stat) + " in a typical step"
	if routes > 1 {
		c.Method = "summary: request-weighted average of the routes' " + string(p.stat)
	}
	t.scratch.load([]stratum{levels})
	m := of.mean
	m.fewest, m.quantile = p.fewest, p.quantile
	c = t.complete(c, t.scratch, m, of.changePoints())
	t.followLevels(of.points, levels, []statistic{plainMean}, &c.Trend)
	return c, true
}

// averageLevels averages the routes' levels in each step, with the same weights on both sides.
func averageLevels(strata []stratum, in fleet.Span) stratum {
	var average stratum
	for side := range average {
		average[side] = cells{count: fleet.Blank(in), sums: []*fleet.Series{fleet.Blank(in)}, logs: true}
	}
	for step := in.From; step < in.To; step++ {
		var total float64
		var counts, levels [2]float64
		for i := range strata {
			s := &strata[i]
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
