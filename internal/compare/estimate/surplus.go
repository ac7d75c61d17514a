package estimate

import (
	"math"
	"slices"
	"time"
)

const (
	surplusFactor = 1.15             // times its share of a route's requests, from which the candidate has a surplus
	surplusErrors = 4                // standard errors, by which it must be above its share
	surplusLately = 15 * time.Minute // is looked at besides the whole window
)

// Surplus is the routes of which the candidate gets far more than its share. A load tester may be asking it for
// those, or asking the baseline for the others. Its requests flatter the side that gets them.
type Surplus struct {
	Routes      []string
	Own, Others *Cost // the deciding mean on those routes, and without them
}

// findSurplus returns nil if there is none.
func findSurplus(s *Study) *Surplus {
	timed, found := s.Design.Timed(s.To), &Surplus{}
	for _, sides := range []Spans{timed, s.Latest(s.To, surplusLately)} {
		found.Routes = append(found.Routes, s.Routes.withSurplus(sides)...)
	}
	found.Routes = slices.Compact(slices.Sorted(slices.Values(found.Routes)))
	if len(found.Routes) == 0 {
		return nil
	}
	routes := map[bool][]string{}
	for _, name := range s.Routes.Compared {
		own := slices.Contains(found.Routes, name)
		if !slices.Contains(s.Routes.names, name) {
			own = slices.Contains(found.Routes, rareRoutes)
		}
		routes[own] = append(routes[own], name)
	}
	found.Own, found.Others = costOfRoutes(s, routes[true]), costOfRoutes(s, routes[false])
	return found
}

func costOfRoutes(s *Study, routes []string) *Cost {
	c := &Cost{Measure: s.Deciding, study: s, method: s.meanMethod(s.Deciding, routes)}
	c.method.data = s.Design.newEstimator(1)
	c.method.data.load(statusPairs(s.View, s.Deciding, routes))
	return c
}

func (r *RouteSet) withSurplus(sides Spans) (names []string) {
	all := r.Coverage(sides).Requests
	for i, route := range r.pairs {
		before, _ := route[baseline].count.Sum(sides[baseline])
		after, _ := route[candidate].count.Sum(sides[candidate])
		restBefore, restAfter := all[baseline]-before, all[candidate]-after
		chance := surplusErrors * math.Sqrt(1/before+1/after+1/restBefore+1/restAfter)
		if math.Log(after/before/(restAfter/restBefore)) > max(math.Log(surplusFactor), chance) {
			names = append(names, r.names[i])
		}
	}
	return names
}
