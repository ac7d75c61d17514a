package model_test

import (
	"fmt"
	"strconv"
	"testing"

	"jitdash/internal/dev/noisy"
	"jitdash/model"
)

// goodFleets counts the good candidates that were watched, and those that did not pass at the end.
type goodFleets struct{ watched, held int }

// watch fails if a good candidate is rolled back at any look.
func (g *goodFleets) watch(t *testing.T, f *randomFleet, harmless noisy.Change, planted string) {
	t.Helper()
	s := f.snapshot(harmless)
	g.watched++
	for at, verdict := range model.Replay(s, model.DefaultExperiment()) {
		if verdict == model.Worse {
			then := *s
			then.To = s.StepAt(at)
			_, why := verdictOn(&then)
			t.Errorf("a good candidate is rolled back: %s | %s | at minute %d, %s", planted, f, f.minutes-int(s.To-then.To), why)
			return
		}
	}
	if verdict, why := verdictOn(s); !verdict.Passes() {
		g.held++
		t.Logf("a good candidate is held: %s | %s | %s", planted, f, why)
	}
}

// nearlyAllPassed allows for one in ten, since a burst of errors near the end holds a candidate for a while.
func (g *goodFleets) nearlyAllPassed(t *testing.T) {
	t.Helper()
	t.Logf("%d of %d good candidates were held at the end", g.held, g.watched)
	if 10*g.held > g.watched {
		t.Error("that is too many; -v names them")
	}
}

func eachRoute(e *noisy.Effect, change func(*noisy.RouteEffect)) {
	for i := range e.Routes {
		change(&e.Routes[i])
	}
}

// lookAlikes each plant something that is no fault of the candidate's, and describe it.
var lookAlikes = []func(f *randomFleet) (noisy.Change, string){
	func(f *randomFleet) (noisy.Change, string) {
		weight := oneOf(f.r, f.between(0.25, 0.6), f.between(1.5, 3))
		return func(at noisy.Place, e *noisy.Effect) {
			if at.Candidate {
				eachRoute(e, func(r *noisy.RouteEffect) { r.Traffic = weight })
			}
		}, fmt.Sprintf("uneven weights, of %.2f for the candidate", weight)
	},
	func(f *randomFleet) (noisy.Change, string) {
		stage := 15 + f.r.IntN(25)
		return func(at noisy.Place, e *noisy.Effect) {
			if at.Candidate {
				eachRoute(e, func(r *noisy.RouteEffect) { r.Traffic = []float64{0.1, 0.25, 0.5, 1}[min(at.Minute/stage, 3)] })
			}
		}, fmt.Sprintf("a canary ramps up, every %d minutes", stage)
	},
	func(f *randomFleet) (noisy.Change, string) {
		minute, up := f.ago(20, 100), f.r.IntN(2) == 0
		f.Hosts = noisy.Size{2 * f.Hosts[0], 2 * f.Hosts[1]}
		return func(at noisy.Place, e *noisy.Effect) {
			e.Gone = at.Host%2 == 1 && up == (at.Minute < minute)
		}, fmt.Sprintf("autoscaling by a factor of 2 at minute %d, up: %t", minute, up)
	},
	func(f *randomFleet) (noisy.Change, string) {
		route := f.r.IntN(4)
		return func(_ noisy.Place, e *noisy.Effect) { e.Routes[route].Ruby = 1 }, fmt.Sprint("no gain on route ", route)
	},
	func(f *randomFleet) (noisy.Change, string) {
		from, size := f.ago(10, 100), f.between(1, 4)
		return func(at noisy.Place, e *noisy.Effect) {
			if at.Minute >= from && at.Minute < from+30 {
				e.Queue = size / 10
				eachRoute(e, func(r *noisy.RouteEffect) { r.Waits = size })
			}
		}, fmt.Sprintf("a shared slowdown of %.1f, for 30 minutes from %d", size, from)
	},
	func(f *randomFleet) (noisy.Change, string) {
		from, failing, down := f.ago(40, 100), f.between(0.2, 0.9), f.r.IntN(2) == 0
		return func(at noisy.Place, e *noisy.Effect) {
			if at.Minute >= from && at.Minute < from+8 {
				e.Down = down
				eachRoute(e, func(r *noisy.RouteEffect) { r.Errors = failing })
			}
		}, fmt.Sprintf("a shared outage for 8 minutes from %d, failing: %.2f, down: %t", from, failing, down)
	},
	func(f *randomFleet) (noisy.Change, string) {
		f.Deploys = []noisy.Deploy{{At: f.ago(55, 100), Stagger: f.r.IntN(3)}}
		return noisy.NoChange, fmt.Sprintf("a deploy of both sides, %+v", f.Deploys[0])
	},
	func(f *randomFleet) (noisy.Change, string) {
		weights := [4]float64{f.between(0.6, 1.6), f.between(0.6, 1.6), f.between(0.6, 1.6), f.between(0.6, 1.6)}
		return func(at noisy.Place, e *noisy.Effect) {
			for i := 0; at.Candidate && i < len(e.Routes); i++ {
				e.Routes[i].Traffic = weights[i%len(weights)]
			}
		}, fmt.Sprintf("another mix of routes, %.2f", weights)
	},
}

func TestHarmlessLookAlikesPass(t *testing.T) {
	t.Parallel()
	var good goodFleets
	for seed := range *randomFleets {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			f := drawFleet(-1 - seed) // not one of those of the harms
			if f.Design == noisy.BeforeAfter {
				f.Design = noisy.Workers // a group that is set against its own past shares nothing with it
			}
			harmless, planted := lookAlikes[seed%len(lookAlikes)](f)
			good.watch(t, f, harmless, planted)
		})
	}
	good.nearlyAllPassed(t)
}
