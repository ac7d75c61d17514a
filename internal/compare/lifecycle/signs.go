package lifecycle

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
)

// onSign is told of each sign of a change.
type onSign func(kind Kind, step int64, detail Detail)

// findMissedScrapes finds where a host came back after failed scrapes, unless
// its counters prove that it had kept running.
func (r reader) findMissedScrapes(m *fleet.Member, found onSign) {
	up, lifetime := m.Signals[fleet.Up], m.Signals[fleet.Lifetime]
	values, first := up.Stored(r.steps)
	for i := 1; i < len(values); i++ {
		if values[i-1] != 0 || values[i] != 1 {
			continue
		}
		back, down := first+int64(i), first+int64(i)-1
		for up.At(down-1) == 0 {
			down--
		}
		if before, _, _ := lifetime.Last(r.From, down); !(lifetime.At(back) > before) {
			found(MissedScrapes, back-1, Detail{})
		}
	}
}

// life returns the steps in which a process was seen.
func life(p *fleet.Process) fleet.Span {
	seen := fleet.Between(math.MaxInt64, math.MinInt64)
	for _, series := range p.Signals {
		if !series.Empty() {
			seen = fleet.Between(min(seen.From, series.First), max(seen.To, series.End()))
		}
	}
	if seen.From > seen.To {
		return fleet.Span{}
	}
	return seen
}

// findNewWorkers finds workers that took another's place, under a new pid or
// under the same number, other than by a refork.
func (r reader) findNewWorkers(m *fleet.Member, found onSign) {
	var lives []fleet.Span
	for _, p := range m.Workers {
		lives = append(lives, life(p))
	}
	var replacements []int64
	for _, p := range m.Workers {
		for _, step := range r.replacements(p, lives) {
			if !(p.Signals[fleet.Generation].At(step) > oldestGeneration(m, step-1)) {
				replacements = append(replacements, step)
			}
		}
	}
	slices.Sort(replacements)
	for len(replacements) > 0 {
		step := replacements[0]
		together, _ := slices.BinarySearch(replacements, step+r.near()+1)
		replacements = replacements[together:]
		workers := 0
		for _, l := range lives {
			if l.From < step && l.To >= step-r.near() {
				workers++
			}
		}
		if together >= workers {
			found(AllReplaced, step, Detail{})
		} else {
			found(WorkerReplaced, step, Detail{Count: together, Workers: workers})
		}
	}
}

// replacements returns the steps in which a process began in place of another.
func (r reader) replacements(p *fleet.Process, others []fleet.Span) (steps []int64) {
	own := life(p)
	succeeds := func(other fleet.Span) bool {
		return other.From < own.From && other.To < r.To && max(other.To-own.From, own.From-other.To) <= r.near()
	}
	if r.steps.Holds(own.From) && slices.ContainsFunc(others, succeeds) {
		steps = append(steps, own.From)
	}
	ages, first := p.Signals[fleet.Age].Stored(r.steps)
	var previous float32
	for i, age := range ages {
		if age < previous {
			steps = append(steps, first+int64(i))
		}
		if age >= 0 {
			previous = age
		}
	}
	return steps
}

// oldestGeneration returns the lowest generation among the workers lately, or +Inf.
func oldestGeneration(m *fleet.Member, step int64) float64 {
	oldest := math.Inf(1)
	for _, p := range m.Workers {
		if generation, _, ok := p.Signals[fleet.Generation].Last(step-1, step+1); ok {
			oldest = min(oldest, generation)
		}
	}
	return oldest
}

// findReforks finds where the newest generation on a host rose.
func (r reader) findReforks(m *fleet.Member, found onSign) {
	var newest *fleet.Series
	for _, p := range m.Processes {
		values, first := p.Signals[fleet.Generation].Stored(r.steps)
		if len(values) > 0 && newest == nil {
			newest = fleet.Blank(r.steps)
		}
		for i, generation := range values {
			if step := first + int64(i); generation >= 0 && !(newest.At(step) >= float64(generation)) {
				newest.Values[step-newest.First] = generation
			}
		}
	}
	values, first := newest.Stored(r.steps)
	previous := float32(math.Inf(1))
	for i, generation := range values {
		if generation > previous {
			found(Reforked, first+int64(i), Detail{Count: int(generation)})
		}
		if generation >= 0 {
			previous = generation
		}
	}
}

// findUpgrades finds where a host's workers first showed another Ruby or JIT.
func (r reader) findUpgrades(m *fleet.Member, found onSign) {
	for _, name := range []string{fleet.RubyVersion, fleet.JITName} {
		begins := map[string]int64{}
		for _, p := range m.Workers {
			for fact, holds := range p.Facts {
				if first, ok := begins[fact.Value]; fact.Name == name && !holds.Empty() && (!ok || holds.First < first) {
					begins[fact.Value] = holds.First
				}
			}
		}
		values := slices.Sorted(maps.Keys(begins))
		slices.SortStableFunc(values, func(x, y string) int { return cmp.Compare(begins[x], begins[y]) })
		for i := 1; i < len(values); i++ {
			if step := begins[values[i]]; step > begins[values[i-1]] && r.steps.Holds(step) {
				found(Upgraded, step, Detail{Fact: name, Old: values[i-1], New: values[i]})
			}
		}
	}
}

// findJITSwitches finds where the JIT went from off in all workers to on in all, or back.
func (r reader) findJITSwitches(m *fleet.Member, found onSign) {
	if !slices.ContainsFunc(m.Workers, func(p *fleet.Process) bool { return !p.Signals[fleet.JITEnabled].Empty() }) {
		return
	}
	share := m.MeanOfWorkers(fleet.JITEnabled, r.steps)
	previous := float32(-1)
	for i, on := range share.Values {
		if on != 0 && on != 1 {
			continue
		}
		if previous >= 0 && on != previous {
			found(Upgraded, share.First+int64(i), Detail{Fact: string(fleet.JITEnabled), New: [2]string{"off", "on"}[int(on)]})
		}
		previous = on
	}
}
