package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

const (
	minExpected = 5   // requests that the candidate should have had on a route, for their absence to count
	minServed   = 0.1 // of those, below which it has not served the route
)

// RouteSet divides the routes into those that decide and those that are only shown.
type RouteSet struct {
	Compared []string // sorted; "" stands for timings that have no route
	LeftOut  map[string]fleet.LeftOut

	counts [][2]*fleet.Series // each compared route's requests
}

// newRouteSet judges routes by the baseline, so that a route which the candidate has made slow stays in.
func newRouteSet(v *fleet.View, deciding figure.Measure, timed Spans) *RouteSet {
	g, steps := v.Sides[baseline], timed[baseline]
	var profiles []fleet.RouteProfile
	for _, name := range v.RouteNames() {
		p, total := fleet.RouteProfile{Name: name}, g.Timing(name, figure.TotalTime)
		p.Requests, _ = total.Count.Sum(steps)
		p.Seconds, _ = total.Sum.Sum(steps)
		if ruby, known := g.Timing(name, deciding).Sum.Sum(steps); known > 0 {
			p.Waited = 1 - ruby/p.Seconds
		}
		p.Slowed = slowed(p, v.Sides[candidate].Timing(name, figure.TotalTime), timed[candidate])
		profiles = append(profiles, p)
	}
	_, hostSteps := g.Presence.Pair(steps)
	r := &RouteSet{LeftOut: fleet.LeaveOut(profiles, hostSteps*v.Step.Seconds(), v.Jobs, v.IgnoredRoutes)}
	for _, p := range profiles {
		if r.LeftOut[p.Name] == "" {
			r.Compared = append(r.Compared, p.Name)
			r.counts = append(r.counts, [2]*fleet.Series{
				g.Timing(p.Name, deciding).Count, v.Sides[candidate].Timing(p.Name, deciding).Count,
			})
		}
	}
	return r
}

// slowed reports whether a route takes a fifth longer than in the baseline, and by
// more than chance if its times vary by as much as their mean.
func slowed(before fleet.RouteProfile, after *fleet.Timing, in fleet.Span) bool {
	requests, _ := after.Count.Sum(in)
	seconds, _ := after.Sum.Sum(in)
	rise := logRatio([2]float64{before.Seconds / before.Requests, seconds / requests})
	return rise > max(math.Log(1.2), 3*math.Sqrt(1/before.Requests+1/requests))
}

// Coverage is how much of the baseline's traffic the comparison covers. Routes that are left out are no part of it.
type Coverage struct {
	Requests [2]float64
	Covered  float64  // the share of the baseline's on routes that the candidate served too
	Missed   float64  // the share on routes that it did not serve, although it should have
	Routes   []string // those routes
}

// Coverage measures it over some steps.
func (r *RouteSet) Coverage(sides Spans) (c Coverage) {
	requests := make([][2]float64, len(r.counts))
	shared := false
	for i, counts := range r.counts {
		for side := range counts {
			requests[i][side], _ = counts[side].Sum(sides[side])
			c.Requests[side] += requests[i][side]
		}
		shared = shared || min(requests[i][baseline], requests[i][candidate]) > 0
	}
	for i, route := range r.Compared {
		share, served := requests[i][baseline]/c.Requests[baseline], requests[i][candidate]
		expected := share * c.Requests[candidate]
		missed := !shared || expected >= minExpected && served < minServed*expected
		switch {
		case share > 0 && route != fleet.OtherRoutes && missed:
			c.Missed, c.Routes = c.Missed+share, append(c.Routes, route)
		case served > 0:
			c.Covered += share
		}
	}
	if !(c.Requests[baseline] > 0) {
		c.Covered = math.NaN()
	}
	return c
}
