package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
)

// bucket returns the index of a timing's bucket, adding an empty one if need be.
func bucket(t *fleet.Timing, upper float64) (index int, added bool) {
	i, found := slices.BinarySearchFunc(t.Buckets, upper, func(b fleet.Bucket, upper float64) int { return cmp.Compare(b.Upper, upper) })
	if !found {
		t.Buckets = slices.Insert(t.Buckets, i, fleet.Bucket{Upper: upper, Count: &fleet.Series{}})
	}
	return i, !found
}

func (p *Poller) addBucket(t *fleet.Timing, found promapi.Series, scale float64) {
	if upper, err := strconv.ParseFloat(found.Labels["le"], 64); err == nil && !math.IsNaN(upper) {
		i, _ := bucket(t, upper*scale)
		p.add(t.Buckets[i].Count, found, p.plan.step.Seconds())
	}
}

// addEdge gives a native histogram a bound. Its bounds come and go with the
// traffic; a new one held nothing so far beyond the bound below it.
func addEdge(t *fleet.Timing, upper float64) {
	switch i, added := bucket(t, upper); {
	case added && i > 0:
		t.Buckets[i].Count = t.Buckets[i-1].Count.Clone()
	case added && len(t.Buckets) > 1:
		zeros := t.Buckets[1].Count.Clone()
		for k := range zeros.Values {
			zeros.Values[k] *= 0 // gaps stay NaN
		}
		t.Buckets[0].Count = zeros
	}
}

// alignNative gives every route of both groups the same bounds, so that they can be added up.
func (p *Poller) alignNative() {
	for m, described := range p.plan.timings {
		if !described.buckets.native {
			continue
		}
		var timings []*fleet.Timing
		edges := map[float64]bool{}
		p.eachGroup(func(g *fleet.Group) {
			for _, route := range g.Routes {
				if t := route[m]; t != nil && len(t.Buckets) > 0 {
					timings = append(timings, t)
					for _, b := range t.Buckets {
						edges[b.Upper] = true
					}
				}
			}
		})
		for _, t := range timings {
			for upper := range edges {
				addEdge(t, upper)
			}
		}
	}
}

// addNative stores a native histogram as cumulative buckets.
func (p *Poller) addNative(t *fleet.Timing, found promapi.Series, scale float64) {
	addEdge(t, math.Inf(1))
	for _, h := range found.Histograms {
		for j := range h.Buckets {
			h.Buckets[j] = coarsen(h.Buckets[j])
			addEdge(t, max(h.Buckets[j].Lower, 0)*scale)
			addEdge(t, max(h.Buckets[j].Upper, 0)*scale)
		}
		var below float64
		rest := h.Buckets
		for _, b := range t.Buckets {
			for ; len(rest) > 0 && rest[0].Upper*scale <= b.Upper; rest = rest[1:] {
				below += rest[0].Count
			}
			b.Count.Set(p.stepOf(h.Time), below*p.plan.step.Seconds())
		}
	}
}

// coarsen widens a fine exponential bucket to one of two per doubling. These
// share their bounds with every finer schema, and bound a day's memory.
func coarsen(b promapi.Bucket) promapi.Bucket {
	const finest, kept = 256, 2
	position := math.Log2(b.Upper) * finest
	if b.Lower <= 0 || math.Abs(position-math.Round(position)) > 1e-6 || math.Log2(b.Upper/b.Lower) > 1.001/kept {
		return b
	}
	index := math.Ceil(math.Round(position) * kept / finest)
	return promapi.Bucket{Lower: math.Exp2((index - 1) / kept), Upper: math.Exp2(index / kept), Count: b.Count}
}
