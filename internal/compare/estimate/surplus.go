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
	own, Others *Cost // the deciding mean on those routes, and without them
}

// FlattersBaseline reports whether only the routes that the baseline gets more of are slower on the candidate,
// and would not be if the baseline's extra requests took no time. A nil Surplus does not.
func (s *Surplus) FlattersBaseline(sides Spans) bool {
	if s == nil {
		return false
	}
	own, others := s.own.Over(sides), s.Others.Over(sides)
	return own.LogRatio <= 0 && 0 < others.LogRatio && others.LogRatio <= logRatio(own.Count)-logRatio(others.Count)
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
	found.own, found.Others = costOfRoutes(s, routes[true]), costOfRoutes(s, routes[false])
	return found
}

func costOfRoutes(s *Study, routes []string) *Cost {
	c := &Cost{Measure: s.Deciding, study: s, method: s.meanMethod(s.Deciding, routes)}
	c.method.data = s.Design.newEstimator(1)
	c.method.data.load(statusPairs(s.View, s.Deciding, routes))
	return c
}

// withSurplus sets each route against the others that both sides serve.
func (r *RouteSet) withSurplus(sides Spans) (names []string) {
	missed, counts := r.Coverage(sides).Routes, make([][2]float64, len(r.pairs))
	var all [2]float64
	for i, route := range r.pairs {
		for side := range route {
			if !slices.Contains(missed[baseline], r.names[i]) && !slices.Contains(missed[candidate], r.names[i]) {
				counts[i][side], _ = route[side].count.Sum(sides[side])
				all[side] += counts[i][side]
			}
		}
	}
	for i, own := range counts {
		rest := [2]float64{all[baseline] - own[baseline], all[candidate] - own[candidate]}
		chance := math.Sqrt(1/own[baseline] + 1/own[candidate] + 1/rest[baseline] + 1/rest[candidate])
		if logRatio(own)-logRatio(rest) > max(math.Log(surplusFactor), surplusErrors*chance) {
			names = append(names, r.names[i])
		}
	}
	return names
}
