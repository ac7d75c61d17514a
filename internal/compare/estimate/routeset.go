package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

const (
	minExpected = 5   // requests that a side should have had on a route, for their absence to count
	minServed   = 0.1 // of those, below which it has not served the route
)

// rareRoutes names the pool of those that are too rare to pair.
const rareRoutes = "rare routes"

// RouteSet divides the routes into those that decide and those that are only shown.
type RouteSet struct {
	Compared []string // sorted; "" stands for timings that have no route
	LeftOut  map[string]fleet.LeftOut

	from int64 // the candidate's first timed step
	// The compared routes, with the rarest pooled as one.
	names []string
	pairs []pair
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
	r.from = timed[candidate].From
	var rare []pair
	for _, p := range profiles {
		if r.LeftOut[p.Name] != "" {
			continue
		}
		r.Compared = append(r.Compared, p.Name)
		if own := routePairs(v, deciding, []string{p.Name})[0]; own.tooRare(v.Data) {
			rare = append(rare, own)
		} else {
			r.names, r.pairs = append(r.names, p.Name), append(r.pairs, own)
		}
	}
	if rare != nil {
		r.names, r.pairs = append(r.names, rareRoutes), append(r.pairs, pool(rare, v.Data))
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

// Coverage is how much of the traffic the comparison covers. Routes that are left out are no part of it.
type Coverage struct {
	Requests [2]float64
	Covered  float64     // the share of the baseline's requests on routes that the candidate served too
	Missed   [2]float64  // the share of each side's time on routes that the other did not serve, although it should have
	Routes   [2][]string // those routes
	// Stopped names those of them that the baseline serves steadily, and that the candidate served before.
	Stopped []string
}

// Coverage measures it over some steps.
func (r *RouteSet) Coverage(sides Spans) (c Coverage) {
	requests, seconds := make([][2]float64, len(r.pairs)), make([][2]float64, len(r.pairs))
	var allSeconds [2]float64
	shared := false
	for i, route := range r.pairs {
		for side, own := range route {
			requests[i][side], _ = own.count.Sum(sides[side])
			seconds[i][side], _ = own.sums[0].Sum(sides[side])
			c.Requests[side], allSeconds[side] = c.Requests[side]+requests[i][side], allSeconds[side]+seconds[i][side]
		}
		shared = shared || min(requests[i][baseline], requests[i][candidate]) > 0
	}
	for i, name := range r.names {
		covered := requests[i][candidate] > 0
		for side, own := range requests[i] {
			expected := own / c.Requests[side] * c.Requests[1-side]
			missed := !shared || expected >= minExpected && requests[i][1-side] < minServed*expected
			if own > 0 && missed && name != fleet.OtherRoutes {
				c.Missed[side], c.Routes[side] = c.Missed[side]+seconds[i][side]/allSeconds[side], append(c.Routes[side], name)
				covered = covered && side == candidate
				if side == baseline && r.pairs[i].stopped(r.from, sides, expected) {
					c.Stopped = append(c.Stopped, name)
				}
			}
		}
		if covered {
			c.Covered += requests[i][baseline]
		}
	}
	c.Covered /= c.Requests[baseline]
	return c
}

// stopped tells a route that has stopped on the candidate from one that it never gets, and from one client's burst.
func (p pair) stopped(from int64, sides Spans, expected float64) bool {
	var busySteps int64
	values, _ := p[baseline].count.Stored(sides[baseline])
	for _, requests := range values {
		if requests > 0 {
			busySteps++
		}
	}
	earlier, _ := p[candidate].count.Sum(fleet.Between(from, sides[candidate].From))
	return 2*busySteps > sides[baseline].Steps() && min(expected, earlier) >= sliceRequests
}
