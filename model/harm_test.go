package model_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"jitdash/internal/dev/noisy"
)

// harmPlace is the part of the candidate that a harm reaches.
type harmPlace string

const (
	everywhere   harmPlace = "everywhere"
	oneHost      harmPlace = "one host"
	oneRoute     harmPlace = "one route"
	lastMinutes  harmPlace = "the last minutes"
	sinceADeploy harmPlace = "since a deploy"
)

// harmKind is one way to be worse. All its sizes are clearly beyond its budget, after the candidate's gain.
type harmKind struct {
	name         string
	whole, slice [2]float64 // the range of its size when it is everywhere, and in any other place
	route        func(e *noisy.RouteEffect, size float64)
	host         func(e *noisy.Effect, size float64, minutes int) // so long after it began
}

var hung = harmKind{name: "hung", route: func(e *noisy.RouteEffect, _ float64) { e.Traffic = 0 }}

var harmKinds = []harmKind{
	{name: "Ruby time", whole: [2]float64{1.12, 2}, slice: [2]float64{1.5, 3},
		route: func(e *noisy.RouteEffect, size float64) { e.Ruby = size }},
	{name: "waits", whole: [2]float64{0.6, 1.5}, slice: [2]float64{1, 3},
		route: func(e *noisy.RouteEffect, size float64) { e.Waits = size }},
	{name: "stalls", whole: [2]float64{0.008, 0.03}, slice: [2]float64{0.03, 0.1},
		route: func(e *noisy.RouteEffect, size float64) { e.Stalls = size }},
	{name: "errors", whole: [2]float64{0.015, 0.2}, slice: [2]float64{0.05, 0.4},
		route: func(e *noisy.RouteEffect, size float64) { e.Errors = size }},
	hung,
	{name: "queue time", whole: [2]float64{0.08, 0.5}, slice: [2]float64{0.15, 1},
		host: func(e *noisy.Effect, size float64, _ int) { e.Queue = size }},
	{name: "CPU outside requests", whole: [2]float64{0.65, 1.5}, slice: [2]float64{1, 3},
		host: func(e *noisy.Effect, size float64, _ int) { e.OtherCPU = size }},
	{name: "crashes", whole: [2]float64{0.1, 0.3}, slice: [2]float64{0.4, 1},
		host: func(e *noisy.Effect, size float64, _ int) { e.Crashes = size }},
	{name: "memory", whole: [2]float64{2.3, 3}, slice: [2]float64{2.6, 3},
		host: func(e *noisy.Effect, size float64, _ int) { e.Memory *= size }},
	{name: "a leak", whole: [2]float64{0.005, 0.01}, slice: [2]float64{0.03, 0.06}, // of its memory, each minute
		host: func(e *noisy.Effect, size float64, minutes int) { e.Memory *= 1 + size*float64(minutes) }},
	{name: "down",
		host: func(e *noisy.Effect, _ float64, _ int) { e.Down = true }},
	{name: "404s", whole: [2]float64{0.08, 0.4}, slice: [2]float64{0.2, 0.6},
		host: func(e *noisy.Effect, size float64, _ int) { e.NotFound = size }},
	{name: "Ruby time behind a load tester", whole: [2]float64{1.1, 1.3}, slice: [2]float64{1.5, 2},
		host: func(e *noisy.Effect, size float64, _ int) {
			eachRoute(e, func(r *noisy.RouteEffect) { r.Ruby = size })
			e.Routes[0].Traffic, e.Routes[0].Cached = 4, 0.75 // all its requests are for one cached page
		}},
}

// drawHarm gives a harm a size and a place. It may add a deploy to the fleet.
func (f *randomFleet) drawHarm(kind harmKind) (noisy.Change, string) {
	places := []harmPlace{everywhere, oneHost, lastMinutes, sinceADeploy}
	if kind.route != nil {
		places = append(places, oneRoute)
	}
	place, host, route := oneOf(f.r, places...), f.r.IntN(f.candidateHosts()), f.r.IntN(3)
	size, from := f.between(kind.slice[0], kind.slice[1]), 0
	switch place {
	case everywhere:
		size = f.between(kind.whole[0], kind.whole[1])
	case lastMinutes:
		from = f.ago(20, 40)
	case sinceADeploy:
		from = f.ago(35, 70)
		f.Deploys = []noisy.Deploy{{At: from}}
	}
	if slices.Contains([]string{"hung", "down"}, kind.name) && from == 0 {
		from = f.ago(20, 100) // what never served is no part of the candidate
	}
	if kind.name == "queue time" && place == oneHost {
		size *= float64(f.candidateHosts()) // only that of all hosts together is read
	}
	harm := func(at noisy.Place, e *noisy.Effect) {
		if !at.Candidate || at.Minute < from || place == oneHost && at.Host != host {
			return
		}
		if kind.host != nil {
			kind.host(e, size, at.Minute-from)
		}
		for i := range e.Routes {
			if kind.route != nil && (place != oneRoute || i == route) {
				kind.route(&e.Routes[i], size)
			}
		}
	}
	return harm, fmt.Sprintf("%s of %.3g, %s, from minute %d", kind.name, size, place, from)
}

func TestNoHarmPasses(t *testing.T) {
	t.Parallel()
	var good goodFleets
	for seed := range *randomFleets {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			f, kind := drawFleet(seed), harmKinds[seed%len(harmKinds)]
			if kind.name == "down" && f.Design == noisy.Workers {
				kind = hung // half of a host cannot be down, but it can hang
			}
			harm, planted := f.drawHarm(kind)
			if verdict, why := verdictOn(f.snapshot(harm)); verdict.Passes() {
				t.Errorf("a harm passes: %s | %s | %s", planted, f, why)
			}
			good.watch(t, f, noisy.NoChange, fmt.Sprint("no harm, deploys ", f.Deploys))
		})
	}
	good.nearlyAllPassed(t)
}
