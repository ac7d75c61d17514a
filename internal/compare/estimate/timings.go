package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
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

// timingRow is one measure in one scope, on its way to becoming comparisons.
type timingRow struct {
	scope
	measure figure.Measure
	mean    method          // the percentiles follow its history
	points  [2][]fleet.Span // the steps behind each point of its trends
}

func (t *table) compareTiming(row timingRow, c Comparison, from estimator, m method) Comparison {
	c.Measure, c.Unit = row.measure, figure.Seconds
	if row.alone {
		return t.complete(c, from, m, routePoints)
	}
	return t.complete(c, from, m, overallPoints)
}

// timings compares the mean and the percentiles of every time in a scope.
func (t *table) timings(in scope) (comparisons []Comparison) {
	for _, measure := range fleet.Measures {
		strata := meanStrata(t.View, measure, in.routes)
		lacking := in.alone && strata[0][baseline].count.Empty() && strata[0][candidate].count.Empty()
		if lacking || !t.Exports(string(measure)) {
			continue
		}
		pooled := pool(strata, t.Data)
		points := t.keepingSpikes(pooled, t.Design.Watched(t.To), slowStep)
		row := timingRow{in, measure, t.meanMethod(measure, in.routes, in.alpha), points}
		from := t.means[t.Deciding].estimator
		if in.alone || measure != t.Deciding {
			from = t.scratch
			from.load(likeStrata(t.View, measure, in.routes))
		}
		mean := Comparison{Stat: figure.Mean, Origins: []string{string(measure)}}
		mean.ByStatus = len(in.routes) > 0 && len(t.Sides[candidate].Timing(in.routes[0], measure).ByStatus) > 0
		mean = t.compareTiming(row, mean, from, row.mean)
		t.followLevels(row.points, pooled, []statistic{plainMean}, &mean.Trend)
		rest, bands := t.percentiles(row)
		for _, c := range append([]Comparison{mean}, rest...) {
			c.Distribution = bands
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

// percentiles takes each from buckets where they are fine enough, else from a
// summary, else from the buckets that there are.
func (t *table) percentiles(row timingRow) (comparisons []Comparison, bands []Band) {
	fromBuckets, bands := t.bucketPercentiles(row)
	for i, p := range percentiles {
		if fromBuckets != nil && fromBuckets[i].fine {
			comparisons = append(comparisons, fromBuckets[i].Comparison)
		} else if c, ok := t.summaryPercentile(row, p); ok && (fromBuckets == nil || finite(c.Value[baseline])) {
			comparisons = append(comparisons, c)
		} else if fromBuckets != nil {
			comparisons = append(comparisons, fromBuckets[i].Comparison)
		}
	}
	return comparisons, bands
}

// summaryPercentile compares a summary's quantile. Quantiles cannot be merged,
// so this is the percentile of a typical process in a typical step.
func (t *table) summaryPercentile(row timingRow, p percentile) (Comparison, bool) {
	levels, routes := summaryStratum(t.View, row.measure, row.routes, p.quantile)
	if routes == 0 {
		return Comparison{}, false
	}
	c := Comparison{Stat: p.stat, Origins: []string{row.measure.QuantilesKey()}, Basis: Summary, Pooled: routes}
	t.scratch.load([]stratum{levels})
	m := row.mean
	m.fewest, m.quantile = p.fewest, p.quantile
	c = t.compareTiming(row, c, t.scratch, m)
	t.followLevels(row.points, levels, []statistic{plainMean}, &c.Trend)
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
