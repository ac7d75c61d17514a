package model

import (
	"cmp"
	"slices"
)

// traffic is the requests that each side served on one route.
type traffic struct {
	route    string
	requests [2]float64
}

func (t traffic) both() float64 { return t.requests[baseline] + t.requests[candidate] }

// routeTraffic returns the routes that were served, busiest first, and their total.
func (a *analysis) routeTraffic() (routes []traffic, total traffic) {
	for _, route := range a.routeKeys() {
		t := traffic{route: route}
		for side, steps := range a.timed(a.window.to) {
			requests, _ := sumOver(a.groups[side].timing(route, a.deciding).Count, steps)
			t.requests[side] = max(requests, 0)
			total.requests[side] += t.requests[side]
		}
		if route != "" && t.both() > 0 {
			routes = append(routes, t)
		}
	}
	slices.SortStableFunc(routes, func(x, y traffic) int { return cmp.Compare(y.both(), x.both()) })
	return routes, total
}

// compareRoutes adds every route and its comparisons to the result.
func (a *analysis) compareRoutes(r *Result, overall estimate) {
	routes, total := a.routeTraffic()
	for _, t := range routes {
		route := Route{Name: t.route, Share: figureOf(t.both() / total.both())}
		for side := range t.requests {
			if other := 1 - side; t.requests[other] == 0 && total.requests[other] > 0 {
				route.OnlyIn = sideNames[side]
			}
		}
		comparisons, e := a.compareTimings(scope{route: &t.route, keys: []string{t.route}, alpha: overallAlpha / float64(len(routes))})
		route.Impact = figureOf(e.weight * (e.value[candidate] - e.value[baseline]) / (overall.weight * overall.value[baseline]))
		for i := range comparisons {
			if route.OnlyIn != "" {
				comparisons[i].Remark = route.OnlyIn + " only"
			}
		}
		r.Routes = append(r.Routes, route)
		r.Comparisons = append(r.Comparisons, comparisons...)
	}
}
