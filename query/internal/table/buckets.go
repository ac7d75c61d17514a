package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
)

// bucket returns the index of a timing's bucket, adding an empty one if need be.
func bucket(timing *fleet.Timing, upper float64) (index int, added bool) {
	byUpper := func(b fleet.Bucket, upper float64) int { return cmp.Compare(b.Upper, upper) }
	i, found := slices.BinarySearchFunc(timing.Buckets, upper, byUpper)
	if !found {
		timing.Buckets = slices.Insert(timing.Buckets, i, fleet.Bucket{Upper: upper, Count: &fleet.Series{}})
	}
	return i, !found
}

// AddBucket stores one bucket of a classic histogram.
func (t *Table) AddBucket(timing *fleet.Timing, found promapi.Series, scale float64) {
	if upper, err := strconv.ParseFloat(found.Labels["le"], 64); err == nil && !math.IsNaN(upper) {
		i, _ := bucket(timing, upper*scale)
		t.Add(timing.Buckets[i].Count, found, t.plan.Step.Seconds())
	}
}

// addEdge gives a native histogram a bound. Its bounds come and go with the
// traffic; a new one held nothing so far beyond the bound below it.
func addEdge(timing *fleet.Timing, upper float64) {
	switch i, added := bucket(timing, upper); {
	case added && i > 0:
		timing.Buckets[i].Count = timing.Buckets[i-1].Count.Clone()
	case added && len(timing.Buckets) > 1:
		zeros := timing.Buckets[1].Count.Clone()
		for k := range zeros.Values {
			zeros.Values[k] *= 0 // gaps stay NaN
		}
		timing.Buckets[0].Count = zeros
	}
}

// AlignNative gives every route of both groups the same bounds, so that they can be added up.
func (t *Table) AlignNative() {
	for m, described := range t.plan.Timings {
		if !described.Buckets.Native {
			continue
		}
		var timings []*fleet.Timing
		edges := map[float64]bool{}
		for _, g := range t.Groups() {
			for _, route := range g.Routes {
				if timing := route[m]; timing != nil && len(timing.Buckets) > 0 {
					timings = append(timings, timing)
					for _, b := range timing.Buckets {
						edges[b.Upper] = true
					}
				}
			}
		}
		for _, timing := range timings {
			for upper := range edges {
				addEdge(timing, upper)
			}
		}
	}
}

// AddNative stores a native histogram as cumulative buckets.
func (t *Table) AddNative(timing *fleet.Timing, found promapi.Series, scale float64) {
	addEdge(timing, math.Inf(1))
	for _, h := range found.Histograms {
		for j := range h.Buckets {
			h.Buckets[j] = h.Buckets[j].Coarse()
			addEdge(timing, max(h.Buckets[j].Lower, 0)*scale)
			addEdge(timing, max(h.Buckets[j].Upper, 0)*scale)
		}
		var below float64
		rest := h.Buckets
		for _, b := range timing.Buckets {
			for ; len(rest) > 0 && rest[0].Upper*scale <= b.Upper; rest = rest[1:] {
				below += rest[0].Count
			}
			b.Count.Set(t.plan.StepOf(h.Time), below*t.plan.Step.Seconds())
		}
	}
}
