package estimate

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// Route is one route's timings, and its place in the traffic.
type Route struct {
	Name        string
	Requests    [2]float64
	Share       float64       // of both sides' requests
	Impact      float64       // its part in the change of the deciding measure
	OnlyIn      [2]bool       // set for a side if the other never served it
	LeftOut     fleet.LeftOut // or ""
	Comparisons []Comparison
}

func (r Route) both() float64 { return r.Requests[baseline] + r.Requests[candidate] }

// routeTraffic returns the routes that were served, busiest first, and their total.
func routeTraffic(s *Study) (routes []Route, total Route) {
	for _, name := range s.RouteNames() {
		r := Route{Name: name, LeftOut: s.Routes.LeftOut[name]}
		for side, steps := range s.Design.Timed(s.To) {
			requests, _ := s.Sides[side].Timing(name, s.Deciding).Count.Sum(steps)
			r.Requests[side] = max(requests, 0)
			total.Requests[side] += r.Requests[side]
		}
		if name != "" && r.both() > 0 {
			routes = append(routes, r)
		}
	}
	slices.SortStableFunc(routes, func(x, y Route) int { return cmp.Compare(y.both(), x.both()) })
	return routes, total
}

func (t *table) addRoutes(f *Figures) {
	routes, total := routeTraffic(t.Study)
	all, overall := total.Requests, t.Mean(t.Deciding, t.Design.Timed(t.To))
	for _, r := range routes {
		r.Share, r.Impact = r.both()/total.both(), math.NaN()
		r.Comparisons = t.timings(scope{[]string{r.Name}, true, t.alpha / float64(len(routes))})
		for side := range r.OnlyIn {
			r.OnlyIn[side] = r.Requests[1-side] == 0 && all[1-side] > 0
		}
		for i, c := range r.Comparisons {
			if side := slices.Index(r.OnlyIn[:], true); side >= 0 {
				r.Comparisons[i].Remark = [2]Remark{BaselineOnly, CandidateOnly}[side]
			}
			if c.Measure == t.Deciding && c.Stat == figure.Mean && r.LeftOut == "" {
				r.Impact = c.weight * c.Difference() / (overall.weight * overall.Value[baseline])
			}
		}
		f.Routes = append(f.Routes, r)
		f.MixMoved += math.Abs(r.Requests[candidate]/all[candidate]-r.Requests[baseline]/all[baseline]) / 2
		f.MixChance += math.Sqrt(r.Share/sharedWeight(all[baseline], all[candidate])) / 2
	}
	f.Coverage = t.Routes.Coverage(t.Design.Timed(t.To))
	busiest := append(routes, total)[0] // or the timings that have no route
	f.UnlikeBuckets = unlikeLayouts(t.Study, busiest.Name)
}
