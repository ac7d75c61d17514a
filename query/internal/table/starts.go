package table

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
)

// FindStarts works out when each host began to serve from cold. No rule looks back further than
// plan.MaxAbsence, so the starts within a window do not depend on how much history is loaded.
func (t *Table) FindStarts() {
	anyone := &fleet.Series{}
	for _, host := range t.Hosts() {
		raise(anyone, host.Signals[fleet.Lifetime])
	}
	clock := t.clock
	serverHadData := func(step int64) bool {
		// One step's grace, as the first scrapes of a server's targets are staggered.
		_, _, others := anyone.Last(step-plan.MaxAbsence, step-1)
		first := !clock.Time(step+1).Before(t.plan.FirstSeenAfter) && !clock.Time(step-1).After(t.plan.FirstSeenBy)
		return others || first && len(t.plan.OlderSeries) > 0
	}
	for _, host := range t.Hosts() {
		host.Starts = startsByAge(clock, host)
		if host.Starts == nil {
			host.Starts = startsByCounters(clock, host.Signals[fleet.Lifetime], serverHadData)
		}
		host.Starts = withSwitches(clock, host)
	}
}

// withSwitches adds a start for each worker that the split's switch has brought in, since it is cold.
func withSwitches(clock *fleet.Snapshot, host *fleet.Host) []fleet.Start {
	starts := host.Starts
	for _, id := range slices.Sorted(maps.Keys(host.Processes)) {
		process := host.Processes[id]
		switched, ages := process.Signals[fleet.Switched], process.Signals[fleet.Age]
		var last time.Time
		for step := switched.Start(); step < switched.End(); step++ {
			born := clock.Time(step + 1).Add(-time.Duration(min(ages.At(step), 1e9) * float64(time.Second))).Round(time.Second)
			if !switched.Has(step) || !ages.Has(step) || born.Sub(last).Abs() <= 2*time.Second {
				continue
			}
			last = born
			starts = slices.DeleteFunc(starts, func(s fleet.Start) bool { return s.Time.Sub(born).Abs() <= 2*time.Second })
			starts = append(starts, fleet.Start{Time: born, Evidence: fleet.BySwitch, Seen: step})
		}
	}
	slices.SortStableFunc(starts, func(a, b fleet.Start) int { return a.Time.Compare(b.Time) })
	return starts
}

// startsByAge reads start times. A host starts when even its oldest process is
// new; recycled workers leave an older one behind, and a refork raises the generation.
func startsByAge(clock *fleet.Snapshot, host *fleet.Host) []fleet.Start {
	oldest, generation := &fleet.Series{}, &fleet.Series{}
	for _, process := range host.Processes {
		raise(oldest, process.Signals[fleet.Age])
		raise(generation, process.Signals[fleet.Generation])
	}
	var starts []fleet.Start
	startAt := func(step int64) time.Time {
		return clock.Time(step + 1).Add(-time.Duration(min(oldest.At(step), 1e9) * float64(time.Second))).Round(time.Second)
	}
	for step := oldest.First; step < oldest.End(); step++ {
		if !oldest.Has(step) {
			continue
		}
		_, before, seen := oldest.Last(step-plan.MaxAbsence, step)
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

// raise lifts each step of high to the value that another series has there.
func raise(high, other *fleet.Series) {
	if !other.Empty() {
		high.Reserve(other.First, other.End())
	}
	for step := other.Start(); step < other.End(); step++ {
		if math.IsNaN(high.At(step)) || other.At(step) > high.At(step) {
			high.Set(step, other.At(step))
		}
	}
}

// startsByCounters infers starts from the reading of a host's request counters. A
// fall by half is a restart; a smaller one is a worker that took its own counters along.
func startsByCounters(clock *fleet.Snapshot, lifetime *fleet.Series, serverHadData func(int64) bool) []fleet.Start {
	var starts []fleet.Start
	falling := false
	for step := lifetime.Start(); step < lifetime.End(); step++ {
		if !lifetime.Has(step) {
			continue
		}
		before, _, seen := lifetime.Last(step-plan.MaxAbsence, step)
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

// Warmup is some hosts of one split, and the steps in which they were warming up.
type Warmup struct {
	Steps fleet.Span
	Split string
	Hosts []string
}

// Warmups lists the warm-ups of a side within some steps, each made longer by a duration.
func (t *Table) Warmups(side int, within fleet.Span, longer time.Duration) []Warmup {
	if t.plan.Options.Warmup <= 0 || t.plan.Alone() { // warm-up is left out only to be fair to a comparison
		return nil
	}
	var all []Warmup
	for split, groups := range t.splits {
		for name, host := range groups[side].Hosts {
			for _, start := range host.Starts {
				from, to := t.clock.WarmupSteps(start)
				steps := fleet.Between(from, to+t.clock.Steps(longer)).Within(within)
				if steps.Steps() == 0 || !serves(host) {
					continue
				}
				i := slices.IndexFunc(all, func(w Warmup) bool { return w.Steps == steps && w.Split == split })
				if i < 0 {
					i, all = len(all), append(all, Warmup{Steps: steps, Split: split})
				}
				all[i].Hosts = append(all[i].Hosts, name)
			}
		}
	}
	slices.SortFunc(all, func(a, b Warmup) int {
		return cmp.Or(int(a.Steps.From-b.Steps.From), int(a.Steps.To-b.Steps.To), cmp.Compare(a.Split, b.Split))
	})
	return all
}
