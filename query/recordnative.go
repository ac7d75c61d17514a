package query

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"jitdash/internal/read/promapi"
)

// OpenMetrics text has no native histograms, so a recording holds them as classic ones.

// writeTotals writes a native histogram's count and sum, and notes its bounds.
func (r *recording) writeTotals(series promapi.Series) error {
	name := series.Labels["__name__"]
	if r.edges[name] == nil {
		r.edges[name] = map[float64]bool{math.Inf(1): true}
	}
	for _, h := range series.Histograms {
		for _, fine := range h.Buckets {
			b := fine.Coarse()
			r.edges[name][max(b.Lower, 0)], r.edges[name][max(b.Upper, 0)] = true, true
		}
	}
	r.histograms++
	return cmp.Or(
		r.write(partOf(series, "_count", func(h promapi.Histogram) float64 { return h.Count })),
		r.write(partOf(series, "_sum", func(h promapi.Histogram) float64 { return h.Sum })))
}

// writeBuckets writes a native histogram's cumulative buckets.
func (r *recording) writeBuckets(series promapi.Series) error {
	for _, h := range series.Histograms {
		for i, b := range h.Buckets {
			h.Buckets[i] = b.Coarse()
		}
	}
	for _, edge := range slices.Sorted(maps.Keys(r.edges[series.Labels["__name__"]])) {
		bucket := partOf(series, "_bucket", func(h promapi.Histogram) (below float64) {
			for _, b := range h.Buckets {
				if b.Upper <= edge {
					below += b.Count
				}
			}
			return below
		})
		bucket.Labels["le"] = strconv.FormatFloat(edge, 'g', -1, 64)
		if err := r.write(bucket); err != nil {
			return err
		}
	}
	return nil
}

// partOf returns one of the series that a native histogram would have as a classic one.
func partOf(native promapi.Series, suffix string, value func(promapi.Histogram) float64) promapi.Series {
	part := promapi.Series{Labels: maps.Clone(native.Labels)}
	part.Labels["__name__"] += suffix
	for _, h := range native.Histograms {
		part.Points = append(part.Points, promapi.Point{Time: h.Time, Value: value(h)})
	}
	return part
}
