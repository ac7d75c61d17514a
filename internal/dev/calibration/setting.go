package main

import (
	"math/rand/v2"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/noisy"
)

// Times are in minutes, from the start of the experiment.
const (
	hour   = noisy.Hour
	day    = noisy.Day
	warmup = noisy.Warmup
	origin = fixture.Epoch // the step of minute 0
)

// setting is a kind of experiment. If it has no Hosts or no Shape, its runs take turns at each.
type setting struct {
	noisy.Fleet
	name       string
	untidy     bool    // each run draws its own deploys, and half of them recycle their workers
	hostSpread float64 // as --host-spread gives it, or 0
}

var (
	designs = []noisy.Design{noisy.Groups, noisy.History, noisy.OneSwap, noisy.ManySwaps, noisy.Workers, noisy.ThreeArms}
	sizes   = []noisy.Size{{1, 1}, {3, 3}, {10, 10}}
	shapes  = []*noisy.Shape{noisy.LogNormal, noisy.Cached}
)

func onRealHosts(d noisy.Design, hosts noisy.Size) setting {
	return setting{name: d.Name, Fleet: noisy.Fleet{Design: d, Hosts: hosts, Hardware: noisy.RealHosts}}
}

// quiet is one host with split workers.
func quiet(perSecond float64) setting {
	s := onRealHosts(noisy.Workers, noisy.Size{1})
	s.name, s.PerSecond, s.ManyRoutes = "Workers, one quiet host", perSecond, true
	return s
}

// untidyFleets returns some designs at every size, and the quiet host.
func untidyFleets(designs ...noisy.Design) (all []setting) {
	for _, d := range designs {
		all = append(all, onRealHosts(d, noisy.Size{}).untidily())
	}
	return append(all, quiet(1).untidily())
}

func (s setting) untidily() setting {
	s.untidy = true
	return s
}

// forRun settles what a setting leaves to each of its runs.
func (s setting) forRun(r *rand.Rand, i int) setting {
	if s.Hosts == (noisy.Size{}) {
		s.Hosts = sizes[i%len(sizes)]
	}
	if s.Shape == nil {
		s.Shape = shapes[i%len(shapes)]
	}
	if !s.untidy {
		return s
	}
	if r.IntN(2) == 0 {
		s.Recycle = float64(hour + r.IntN(3*hour))
	}
	for range 1 + r.IntN(3) { // half of them restart all hosts at once
		s.Deploys = append(s.Deploys, noisy.Deploy{At: r.IntN(day), Stagger: r.IntN(2) * (1 + r.IntN(3))})
	}
	return s
}

func (s setting) simulate(r *rand.Rand, planted noisy.Change, minutes int) *fleet.Snapshot {
	return s.Simulate(r, planted, minutes)[0]
}

const faster, regressed = 0.83, 1.3 // multiply Ruby time

var gain, loss = noisy.JIT(faster), noisy.JIT(regressed)

// lateLoss is a gain until some minute.
func lateLoss(from int) noisy.Change {
	return func(at noisy.Place, e *noisy.Effect) {
		if at.Minute < from {
			gain(at, e)
		} else {
			loss(at, e)
		}
	}
}
