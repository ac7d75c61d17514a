package estimate

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/result"
)

// traffic is the requests of one route, or of all, on both sides.
type traffic struct {
	name     string
	requests [2]float64
}

func (r traffic) both() float64 { return r.requests[baseline] + r.requests[candidate] }

// routeTraffic returns the routes that were served, busiest first, and their total.
func routeTraffic(s *Study) (routes []traffic, total traffic) {
	for _, name := range s.RouteNames() {
		r := traffic{name: name}
		for side, steps := range s.Design.Timed(s.To) {
			requests, _ := s.Sides[side].Timing(name, s.Deciding).Count.Sum(steps)
			r.requests[side] = max(requests, 0)
			total.requests[side] += r.requests[side]
		}
		if name != "" && r.both() > 0 {
			routes = append(routes, r)
		}
	}
	slices.SortStableFunc(routes, func(x, y traffic) int { return cmp.Compare(y.both(), x.both()) })
	return routes, total
}

// routes describes each route and compares its timings, given the estimate of the deciding mean over all of them.
func (t *table) routes(overall Estimate) (routes []result.Route, rows []row) {
	served, total := routeTraffic(t.study)
	for _, r := range served {
		route := result.Route{
			Name: r.name, Share: result.NumberOf(r.both() / total.both()), Impact: result.Missing,
			LeftOut: string(t.study.Routes.LeftOut[r.name]),
		}
		for side, name := range result.Sides {
			if r.requests[1-side] == 0 && total.requests[1-side] > 0 {
				route.OnlyIn = name
			}
		}
		for _, c := range t.timings(scope{[]string{r.name}, true}) {
			c.Route = &r.name
			if route.OnlyIn != "" {
				c.Remark, c.WarmingUp, c.MixedBuckets = route.OnlyIn+" only", false, false
			}
			if c.Key() == t.study.Deciding.Mean() && route.LeftOut == "" {
				part := c.estimate.weight * c.estimate.Difference()
				route.Impact = result.NumberOf(part / (overall.weight * overall.Value[baseline]))
			}
			rows = append(rows, c)
		}
		routes = append(routes, route)
	}
	return routes, rows
}

// RouteMix returns the share of requests that would have to change route for the
// sides to have the same mix, and the share that sampling alone would give.
func (s *Study) RouteMix() (moved, byChance float64) {
	routes, total := routeTraffic(s)
	all := total.requests
	for _, r := range routes {
		moved += math.Abs(r.requests[candidate]/all[candidate]-r.requests[baseline]/all[baseline]) / 2
		byChance += math.Sqrt(r.both()/total.both()/sharedWeight(all[baseline], all[candidate])) / 2
	}
	return moved, byChance
}

// BucketsDiffer reports whether the sides have different histogram buckets, going by the busiest route.
func (s *Study) BucketsDiffer() bool {
	routes, total := routeTraffic(s)
	busiest := append(routes, total)[0] // or the timings that have no route
	return layoutsDiffer(s.View, s.Design.Timed(s.To), busiest.name)
}
