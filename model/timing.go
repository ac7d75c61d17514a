package model

import (
	"cmp"
	"math"

	"jitdash/internal/fleet"
)

// leastRequests is what the smaller group needs for an interval on a mean.
const leastRequests = 1000

// percentile is one of the percentiles that are reported.
type percentile struct {
	stat     string
	quantile float64
	fewest   float64 // requests that the smaller group needs for an interval
}

var percentiles = []percentile{{"p50", 0.5, 100}, {"p90", 0.9, 200}, {"p99", 0.99, 2000}}

var measureLabels = map[fleet.Measure]string{
	fleet.RubyTime: "Ruby", fleet.TotalTime: "Total", fleet.GCTime: "GC", fleet.QueueTime: "Queue",
}

// scope is one route, or all of them together.
type scope struct {
	route *string // nil for all
	keys  []string
	alpha float64
}

// timingRow is one measure in one scope, on its way to becoming comparisons.
type timingRow struct {
	scope
	measure fleet.Measure
	points  [2][]span // the steps behind each point of its trends
}

func (r timingRow) comparison(stat, method string, queries []string) Comparison {
	return Comparison{
		Measure: string(r.measure), Stat: stat, Route: r.route, Unit: "seconds",
		Label: measureLabels[r.measure] + " " + stat, Method: method, Queries: queries,
	}
}

// meanStrata returns a stratum for each route, and an empty one if there are none.
func (a *analysis) meanStrata(measure fleet.Measure, routes ...string) []stratum {
	if len(routes) == 0 {
		routes = []string{""}
	}
	strata := make([]stratum, len(routes))
	for i, route := range routes {
		for side, g := range a.groups {
			timing := g.timing(route, measure)
			strata[i][side] = cells{count: timing.Count, sums: []*fleet.Series{timing.Sum}}
		}
	}
	return strata
}

func (a *analysis) meanFigure(alpha float64) figure {
	return figure{statistic: plainMean, fewest: leastRequests, alpha: alpha, hosts: a.latency}
}

// compareTimings compares the mean and the percentiles of every measure in a
// scope. It also returns the estimate of the deciding measure's mean.
func (a *analysis) compareTimings(in scope) (comparisons []Comparison, deciding estimate) {
	for _, measure := range fleet.Measures {
		if !a.exports(string(measure)) || in.route != nil && !a.hasRoute(*in.route, measure) {
			continue
		}
		strata := a.meanStrata(measure, in.keys...)
		pooled := a.pool(strata)
		row := timingRow{scope: in, measure: measure, points: a.pointsKeepingSpikes(pooled, slowStep)}
		method := cmp.Or(a.Origins[string(measure)].Method, "sum/count")

		t := a.overall
		if in.route != nil || measure != a.deciding {
			t = a.scratch
			t.load(strata)
		}
		mean, e := a.comparison(row.comparison("mean", method, a.queries(string(measure))), t, a.meanFigure(in.alpha))
		followLevels(row.points, pooled, []statistic{plainMean}, &mean.Trend)
		if measure == a.deciding {
			deciding = e
		}
		rest, bands := a.comparePercentiles(row)
		first := len(comparisons)
		comparisons = append(append(comparisons, mean), rest...)
		for i := first; i < len(comparisons); i++ {
			comparisons[i].Distribution = bands
		}
	}
	return comparisons, deciding
}

func (a *analysis) hasRoute(route string, measure fleet.Measure) bool {
	return !a.groups[baseline].timing(route, measure).Count.Empty() || !a.groups[candidate].timing(route, measure).Count.Empty()
}

// pool adds strata up into one, which is no longer adjusted for their mix.
func (a *analysis) pool(strata []stratum) stratum {
	if len(strata) == 1 {
		return strata[0]
	}
	var pooled stratum
	for side := range pooled {
		total := &pooled[side]
		total.count = blankSeries(a.data)
		for range strata[0][side].sums {
			total.sums = append(total.sums, blankSeries(a.data))
		}
		for _, s := range strata {
			addSeries(total.count, s[side].count)
			for i, column := range s[side].sums {
				addSeries(total.sums[i], column)
			}
		}
	}
	return pooled
}

// comparePercentiles takes each percentile from buckets where they are fine
// enough, else from a summary, else from the buckets that there are.
func (a *analysis) comparePercentiles(row timingRow) (comparisons []Comparison, bands []Band) {
	fromBuckets, bands := a.bucketPercentiles(row)
	for i, p := range percentiles {
		if fromBuckets != nil && fromBuckets[i].fine {
			comparisons = append(comparisons, fromBuckets[i].Comparison)
		} else if c, ok := a.summaryPercentile(row, p); ok && (fromBuckets == nil || c.Baseline.Known()) {
			comparisons = append(comparisons, c)
		} else if fromBuckets != nil {
			comparisons = append(comparisons, fromBuckets[i].Comparison)
		}
	}
	return comparisons, bands
}

// summaryPercentile compares a summary's quantile. Quantiles cannot be merged,
// so this is the percentile of a typical process in a typical step.
func (a *analysis) summaryPercentile(row timingRow, p percentile) (Comparison, bool) {
	var strata []stratum
	for _, route := range row.keys {
		var s stratum
		for side, g := range a.groups {
			timing := g.timing(route, row.measure)
			s[side] = cells{count: timing.Count, sums: []*fleet.Series{timing.Quantiles[p.quantile]}, logs: true}
		}
		if !s[baseline].sums[0].Empty() && !s[candidate].sums[0].Empty() {
			strata = append(strata, s)
		}
	}
	if len(strata) == 0 {
		return Comparison{}, false
	}
	method := "summary: average of per-process " + p.stat + " in a typical step"
	if len(strata) > 1 {
		method = "summary: request-weighted average of the routes' " + p.stat
		strata = []stratum{a.averageLevels(strata)}
	}
	a.scratch.load(strata)
	c, _ := a.comparison(row.comparison(p.stat, method, a.queries(row.measure.QuantilesKey())), a.scratch,
		figure{statistic: plainMean, fewest: p.fewest, alpha: row.alpha, hosts: a.latency, quantile: p.quantile})
	followLevels(row.points, strata[0], []statistic{plainMean}, &c.Trend)
	return c, true
}

// averageLevels averages the routes' levels in each step, with the same weights
// on both sides.
func (a *analysis) averageLevels(strata []stratum) stratum {
	var average stratum
	for side := range average {
		average[side] = cells{count: blankSeries(a.data), sums: []*fleet.Series{blankSeries(a.data)}, logs: true}
	}
	for step := a.data.from; step < a.data.to; step++ {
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
