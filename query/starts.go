package query

import (
	"math"
	"time"

	"jitdash/internal/fleet"
)

// absence is how many steps a host must be gone before it counts as a new one.
// Every rule below looks back no further, so that the starts within a window do
// not depend on how much history happens to be loaded.
const absence = 15

// findStarts works out when each host began to serve from cold.
func (p *Poller) findStarts() {
	anyone := &fleet.Series{}
	p.eachGroup(func(g *fleet.Group) {
		for _, host := range g.Hosts {
			if lifetime := host.Signals[fleet.Lifetime]; !lifetime.Empty() {
				anyone.Reserve(lifetime.First, lifetime.End())
				for step := lifetime.First; step < lifetime.End(); step++ {
					anyone.Set(step, lifetime.At(step))
				}
			}
		}
	})
	clock := p.tables[p.plan.splitValues[0]]
	serverHadData := func(step int64) bool {
		// One step's grace, as the first scrapes of a server's targets are staggered.
		_, _, others := anyone.Last(step-absence, step-1)
		sinceFirst := clock.Time(step + 1).Sub(p.plan.firstData)
		return others || len(p.plan.olderSeries) > 0 && sinceFirst >= 0 && sinceFirst <= p.plan.history().step+2*p.plan.step
	}
	p.eachGroup(func(g *fleet.Group) {
		for _, host := range g.Hosts {
			if host.Starts = startsByAge(clock, host); host.Starts == nil {
				host.Starts = startsByCounters(clock, host.Signals[fleet.Lifetime], serverHadData)
			}
		}
	})
}

// startsByAge reads start times. A host starts when even its oldest process is
// new; recycled workers leave an older one behind, and a refork raises the generation.
func startsByAge(clock *fleet.Snapshot, host *fleet.Host) []fleet.Start {
	oldest, generation := highest(host, fleet.Age), highest(host, fleet.Generation)
	var starts []fleet.Start
	startAt := func(step int64) time.Time {
		return clock.Time(step + 1).Add(-time.Duration(min(oldest.At(step), 1e9) * float64(time.Second))).Round(time.Second)
	}
	for step := oldest.First; step < oldest.End(); step++ {
		if !oldest.Has(step) {
			continue
		}
		_, before, seen := oldest.Last(step-absence, step)
		start := startAt(step)
		if len(starts) > 0 && start.Sub(starts[len(starts)-1].Time).Abs() <= 2*time.Second {
			continue
		}
		// A dead process lingers for two scrapes, so its successor may show up to three steps late.
		replaced := seen && start.Sub(startAt(before)) > 2*time.Second && start.After(clock.Time(before-2))
		if !seen || replaced && !(generation.At(step) > generation.At(before)) {
			starts = append(starts, fleet.Start{Time: start, Restart: seen, Evidence: "start time"})
		}
	}
	return starts
}

// highest returns, for each step, the highest value that any process has of a signal.
func highest(host *fleet.Host, signal fleet.Signal) *fleet.Series {
	high := &fleet.Series{}
	for _, process := range host.Processes {
		if s := process.Signals[signal]; !s.Empty() {
			high.Reserve(s.First, s.End())
			for step := s.First; step < s.End(); step++ {
				if math.IsNaN(high.At(step)) || s.At(step) > high.At(step) {
					high.Set(step, s.At(step))
				}
			}
		}
	}
	return high
}

// startsByCounters infers starts from the reading of a host's request counters. A
// fall by half is a restart; a smaller one is a worker that took its own counters along.
func startsByCounters(clock *fleet.Snapshot, lifetime *fleet.Series, serverHadData func(step int64) bool) []fleet.Start {
	if lifetime.Empty() {
		return nil
	}
	var starts []fleet.Start
	falling := false
	for step := lifetime.First; step < lifetime.End(); step++ {
		if !lifetime.Has(step) {
			continue
		}
		before, _, seen := lifetime.Last(step-absence, step)
		fell := seen && lifetime.At(step) < before/2
		switch {
		case fell && !falling: // the series of rare routes end a step later, which is no second restart
			starts = append(starts, fleet.Start{Time: clock.Time(step), Restart: true, Evidence: "counter reset"})
		case !seen && serverHadData(step):
			starts = append(starts, fleet.Start{Time: clock.Time(step), Evidence: "first sample"})
		}
		falling = fell
	}
	return starts
}
