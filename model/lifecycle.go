package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
)

// sameMoment is how far apart two signs of one event may lie, at the least.
const sameMoment = 30 * time.Second

// changeKind is what befell a host's processes. A greater kind explains more.
type changeKind int

const (
	missedScrapes  changeKind = iota // and no counter shows that it ran on
	workerReplaced                   // some of its workers
	countedRestart                   // by an orchestrator
	allReplaced                      // every worker at once
	restarted
	joined   // it started, and had not been seen before
	upgraded // to another Ruby or JIT
	reforked
)

// change is one moment in a host's life.
type change struct {
	kind   changeKind
	step   int64
	time   time.Time
	host   *member
	detail string
	// counted is set if an orchestrator counted a restart. It replaces a pod or an
	// allocation to deploy, and restarts one only when it has failed.
	counted bool
}

// renews reports whether the change could be the host's part in a deploy.
func (c change) renews() bool {
	return c.kind >= allReplaced && c.kind <= upgraded && (!c.counted || c.kind >= joined)
}

func (s *lifecycles) near() int64 { return max(s.Steps(sameMoment), currentSteps) }

// lifecycles reads the starts, reforks and restarts of hosts from a snapshot.
type lifecycles struct {
	*Snapshot
	steps span
}

// changes lists what befell a host, oldest first, with the signs of one event merged.
func (s *lifecycles) changes(m *member) []change {
	var signs []change
	sign := func(kind changeKind, step int64, detail string) {
		signs = append(signs, change{kind, step, s.Time(step), m, detail, kind == countedRestart})
	}
	for _, start := range m.Starts {
		c := change{joined, s.StepAt(start.Time), start.Time.UTC(), m, start.Evidence, false}
		if start.Restart {
			c.kind = restarted
		}
		if c.step < s.steps.to {
			signs = append(signs, c)
		}
	}
	eachCounted(m.Signals[fleet.Restarts], s.steps, func(step int64, _ int) { sign(countedRestart, step, "counted by its orchestrator") })
	s.findMissedScrapes(m, sign)
	s.findNewWorkers(m, sign)
	s.findReforks(m, sign)
	s.findUpgrades(m, sign)

	slices.SortStableFunc(signs, func(x, y change) int { return cmp.Compare(x.step, y.step) })
	var merged []change
	for _, c := range signs {
		last := len(merged) - 1
		switch {
		case last < 0 || c.step-merged[last].step > s.near() || c.kind == merged[last].kind && (c.kind == restarted || c.kind == reforked || c.counted):
			merged = append(merged, c)
		case c.kind == upgraded && (merged[last].kind == restarted || merged[last].kind == joined):
			merged[last].kind, merged[last].detail = c.kind, c.detail // a start knows its time better
		case c.kind > merged[last].kind:
			c.counted = c.counted || merged[last].counted
			merged[last] = c
		default:
			merged[last].counted = merged[last].counted || c.counted
		}
	}
	return merged
}

type signFunc func(kind changeKind, step int64, detail string)

// findMissedScrapes finds where a host came back after failed scrapes, unless
// its counters prove that it had kept running.
func (s *lifecycles) findMissedScrapes(m *member, sign signFunc) {
	up, lifetime := m.Signals[fleet.Up], m.Signals[fleet.Lifetime]
	values, first := stored(up, s.steps)
	for i := 1; i < len(values); i++ {
		if values[i-1] != 0 || values[i] != 1 {
			continue
		}
		back, down := first+int64(i), first+int64(i)-1
		for up.At(down-1) == 0 {
			down--
		}
		if before, _, _ := lifetime.Last(down-currentSteps, down); !(lifetime.At(back) > before) {
			sign(missedScrapes, back-1, "failed scrapes")
		}
	}
}

// life returns the steps in which a process was seen.
func life(p *fleet.Process) span {
	seen := span{math.MaxInt64, math.MinInt64}
	for _, series := range p.Signals {
		if !series.Empty() {
			seen = span{min(seen.from, series.First), max(seen.to, series.End())}
		}
	}
	if seen.from > seen.to {
		return span{}
	}
	return seen
}

// findNewWorkers finds workers that took another's place, under a new pid or
// under the same number, other than by a refork.
func (s *lifecycles) findNewWorkers(m *member, sign signFunc) {
	var lives []span
	for _, p := range m.processes {
		if !p.Master {
			lives = append(lives, life(p))
		}
	}
	var births []int64
	for _, p := range m.processes {
		for _, step := range s.births(p, lives) {
			if !p.Master && !(p.Signals[fleet.Generation].At(step) > m.oldestGeneration(step-1)) {
				births = append(births, step)
			}
		}
	}
	slices.Sort(births)
	for len(births) > 0 {
		step := births[0]
		together, _ := slices.BinarySearch(births, step+s.near()+1)
		births = births[together:]
		workers := 0
		for _, l := range lives {
			if l.from < step && l.to >= step-s.near() {
				workers++
			}
		}
		if together >= workers {
			sign(allReplaced, step, "new process IDs")
		} else {
			sign(workerReplaced, step, fmt.Sprintf("%d of %d workers", together, workers))
		}
	}
}

// births returns the steps in which a process began in place of another.
func (s *lifecycles) births(p *fleet.Process, others []span) (steps []int64) {
	own := life(p)
	succeeds := func(other span) bool {
		return other.from < own.from && other.to < s.steps.to && max(other.to-own.from, own.from-other.to) <= s.near()
	}
	if s.steps.holds(own.from) && slices.ContainsFunc(others, succeeds) {
		steps = append(steps, own.from)
	}
	ages, first := stored(p.Signals[fleet.Age], s.steps)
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
func (m *member) oldestGeneration(step int64) float64 {
	oldest := math.Inf(1)
	for _, p := range m.processes {
		if generation, _, ok := p.Signals[fleet.Generation].Last(step-1, step+1); ok && !p.Master {
			oldest = min(oldest, generation)
		}
	}
	return oldest
}

// findReforks finds where the newest generation on a host rose.
func (s *lifecycles) findReforks(m *member, sign signFunc) {
	var newest *fleet.Series
	for _, p := range m.processes {
		values, first := stored(p.Signals[fleet.Generation], s.steps)
		if len(values) > 0 && newest == nil {
			newest = blankSeries(s.steps)
		}
		for i, generation := range values {
			if step := first + int64(i); generation >= 0 && !(newest.At(step) >= float64(generation)) {
				newest.Values[step-newest.First] = generation
			}
		}
	}
	values, first := stored(newest, s.steps)
	previous := float32(math.Inf(1))
	for i, generation := range values {
		if generation > previous {
			sign(reforked, first+int64(i), fmt.Sprintf("generation %.0f", generation))
		}
		if generation >= 0 {
			previous = generation
		}
	}
}

// findUpgrades finds where a host's workers first showed another Ruby or JIT.
func (s *lifecycles) findUpgrades(m *member, sign signFunc) {
	for _, name := range []string{fleet.RubyVersion, fleet.JITName} {
		begins := map[string]int64{}
		for _, p := range m.processes {
			for fact, holds := range p.Facts {
				if first, ok := begins[fact.Value]; fact.Name == name && !p.Master && !holds.Empty() && (!ok || holds.First < first) {
					begins[fact.Value] = holds.First
				}
			}
		}
		values := slices.Sorted(maps.Keys(begins))
		slices.SortStableFunc(values, func(x, y string) int { return cmp.Compare(begins[x], begins[y]) })
		for i := 1; i < len(values); i++ {
			if step := begins[values[i]]; step > begins[values[i-1]] && s.steps.holds(step) {
				sign(upgraded, step, fmt.Sprintf("%s %s to %s", factLabels[name], values[i-1], values[i]))
			}
		}
	}
	s.findJITSwitches(m, sign)
}

var factLabels = map[string]string{fleet.RubyVersion: "Ruby", fleet.JITName: "JIT"}

// findJITSwitches finds where the JIT went from off in all workers to on in all, or back.
func (s *lifecycles) findJITSwitches(m *member, sign signFunc) {
	if !slices.ContainsFunc(m.processes, func(p *fleet.Process) bool { return !p.Signals[fleet.JITEnabled].Empty() }) {
		return
	}
	share := m.meanOfWorkers(fleet.JITEnabled, s.steps)
	previous := float32(-1)
	for i, on := range share.Values {
		if on != 0 && on != 1 {
			continue
		}
		if previous >= 0 && on != previous {
			sign(upgraded, share.First+int64(i), [2]string{"JIT turned off", "JIT turned on"}[int(on)])
		}
		previous = on
	}
}
