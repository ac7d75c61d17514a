package estimate

import (
	"cmp"
	"maps"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// sample is what one side saw of one route: for each step, a count of requests and
// some sums over them, such as their seconds or how many fell in each bucket.
type sample struct {
	count *fleet.Series
	sums  []*fleet.Series
	// logs is set when the columns hold levels instead, to be averaged as logarithms.
	logs bool
	// batched is set when the steps of a quiet route may be taken together.
	batched bool
	// addition is set for more time of the requests that other pairs count, as queue time is to total time.
	addition bool
}

func oneColumn(count, sum *fleet.Series) sample {
	return sample{count: count, sums: []*fleet.Series{sum}}
}

func timingSample(t *fleet.Timing) sample {
	return sample{count: t.Count, sums: []*fleet.Series{t.Sum}, batched: true}
}

// extent returns the steps that all of the series store.
func (s *sample) extent() fleet.Span {
	steps := s.count.Extent()
	for _, column := range s.sums {
		steps = steps.Within(column.Extent())
	}
	return steps
}

// requests returns the count of a step, or 0 if it has no usable value.
func (s *sample) requests(step int64) float64 {
	count, first := s.count.At(step), s.sums[0].At(step)
	if count > 0 && (first > 0 || first <= 0 && !s.logs) {
		return count
	}
	return 0
}

// average fills in the columns per request over some steps, and returns the requests.
func (s *sample) average(in fleet.Span, means []float64) float64 {
	count, _ := s.count.Sum(in)
	for i, column := range s.sums {
		switch sum, steps := column.Sum(in); {
		case steps == 0:
			return 0
		case s.logs:
			means[i] = sum / float64(steps)
		default:
			means[i] = sum / count
		}
	}
	return count
}

// pair is one route on both sides. Requests are compared only within a pair, so
// that a different mix of routes is not mistaken for a different speed.
type pair [2]sample

// routePairs returns a pair for each route, and an empty one if there are none.
func routePairs(v *fleet.View, measure figure.Measure, routes []string) []pair {
	if len(routes) == 0 {
		routes = []string{""}
	}
	pairs := make([]pair, len(routes))
	for i, route := range routes {
		for side, g := range v.Sides {
			pairs[i][side] = timingSample(g.Timing(route, measure))
		}
	}
	return pairs
}

// statusPairs divides each route further by status, where both sides' timings have one, so that a quick
// redirect is never compared with a full page. Routes that are too rare to pair are pooled.
func statusPairs(v *fleet.View, measure figure.Measure, routes []string) (pairs []pair) {
	var rare []pair
	for i, whole := range routePairs(v, measure, routes) {
		route := append(slices.Clip(routes), "")[i]
		if whole.tooRare(v.Data) {
			rare = append(rare, whole)
			continue
		}
		before := v.Sides[baseline].Timing(route, measure).ByStatus
		after := v.Sides[candidate].Timing(route, measure).ByStatus
		if !hasStatus(before) || !hasStatus(after) {
			pairs = append(pairs, whole)
			continue
		}
		for _, status := range slices.Sorted(maps.Keys(before)) {
			pairs = append(pairs, pair{timingSample(before[status]), timingSample(cmp.Or(after[status], &fleet.Timing{}))})
		}
	}
	if rare != nil {
		pairs = append(pairs, pool(rare, v.Data))
	}
	return pairs
}

// tooRare reports whether a route would fill less than half a batch, so that one side may well lack it by chance.
func (p pair) tooRare(in fleet.Span) bool {
	var requests float32
	for _, own := range p {
		values, _ := own.count.Stored(in)
		for i := 0; i < len(values) && requests < batchRequests/2; i++ {
			if values[i] > 0 {
				requests += values[i]
			}
		}
	}
	return requests < batchRequests/2
}

// hasStatus is false for timings that all lack the label, as when one side's exporter has renamed it.
func hasStatus(byStatus map[string]*fleet.Timing) bool {
	return len(byStatus) > 1 || len(byStatus) == 1 && byStatus[""] == nil
}

// pool adds pairs up into one, which is no longer adjusted for their mix.
func pool(pairs []pair, in fleet.Span) pair {
	if len(pairs) == 1 {
		return pairs[0]
	}
	var pooled pair
	for side := range pooled {
		total := &pooled[side]
		total.count, total.batched = fleet.Blank(in), pairs[0][side].batched
		for range pairs[0][side].sums {
			total.sums = append(total.sums, fleet.Blank(in))
		}
		for _, p := range pairs {
			total.count.Add(p[side].count)
			for i, column := range p[side].sums {
				total.sums[i].Add(column)
			}
		}
	}
	return pooled
}
