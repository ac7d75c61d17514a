package estimate

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

const (
	coldShare = 0.02 // of its side's workers, from which one cold worker shows in the side's timings
	coldPause = 3    // warm-ups, before another crash is allowed for; cold workers are then the usual state
)

// stepSet marks some steps of a span. The zero value has none.
type stepSet struct {
	from  int64
	marks []bool
}

func newStepSet(in fleet.Span) stepSet { return stepSet{in.From, make([]bool, in.Steps())} }

func (s stepSet) holds(step int64) bool { return step >= s.from && step < s.from+int64(len(s.marks)) }
func (s stepSet) has(step int64) bool   { return s.holds(step) && s.marks[step-s.from] }

func (s stepSet) set(step int64, marked bool) {
	if s.holds(step) {
		s.marks[step-s.from] = marked
	}
}

// coldSteps returns the steps that are not timed, because a part of a side is cold although no host has started:
// the JIT has just been switched on, or a worker has taken the place of one that crashed.
func coldSteps(v *fleet.View) stepSet {
	cold := newStepSet(v.Data)
	markFrom := func(start fleet.Start) {
		for step, end := v.WarmupSteps(start); step < end; step++ {
			cold.set(step, true)
		}
	}
	if !v.Switched.IsZero() {
		markFrom(fleet.Start{Time: v.Switched})
	}
	var steps []int64
	for _, g := range v.Sides {
		for _, c := range g.Crashes {
			hosts := g.MeanHosts(fleet.Between(c.Step-MinSteps, c.Step+1))
			workers := max(c.Host.WorkerCount(v.Memory, c.Step), 1)
			if c.Host.WarmAt(c.Step+1) && coldShare*hosts*workers <= 1 {
				steps = append(steps, c.Step)
			}
		}
	}
	slices.Sort(steps)
	next := v.Data.From
	for _, step := range steps {
		if step >= next {
			markFrom(fleet.Start{Time: v.Time(step)})
			next = step + coldPause*v.Steps(v.Warmup)
		}
	}
	return cold
}
