package lifecycle

import (
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
)

const (
	shortestRun = 5 // steps for which two groups must have stood side by side, to have been an experiment
	rolloutLull = 5 // steps in which no host changes, which is longer than a rolling deploy pauses
)

// Parting is a comparison whose sides no longer differ: one has no hosts or workers, or both run the same JIT.
// That is an experiment that has ended, or a group that has died. Only the whole application shows which.
type Parting struct {
	// Steady is the last step before the change began, and Last the last in which the sides differed at all.
	// Both are 0 if the snapshot begins later than that.
	Steady, Last int64
	// Experiment is the Steady of the last time that the sides stood side by side, and did not only meet in a
	// rolling change. It is 0 if they never did.
	Experiment int64

	s       *fleet.Snapshot
	left    *fleet.Group                   // the side that still runs, if just one does
	changed func(step int64) []*fleet.Host // those that had yet to change in a step
}

// FindParting returns nil while the sides of a comparison differ. The halves of a split must have done so for a
// few steps to begin again, since they also meet on the way from all workers to none.
func FindParting(s *fleet.Snapshot) *Parting {
	p := partingAtEnd(s)
	for back := int64(1); p == nil && s.ByWorker && back <= fleet.CurrentSteps; back++ {
		earlier := *s
		earlier.To -= back
		if found := partingAtEnd(&earlier); found != nil && found.Experiment > 0 {
			p = found
		}
	}
	return p
}

func partingAtEnd(s *fleet.Snapshot) *Parting {
	if s.From >= s.To || s.Baseline.Starting || s.Candidate.Starting {
		return nil
	}
	p := &Parting{s: s}
	before, after := p.sidesAt(s.To - 1)
	gone := s.Candidate
	switch {
	case before != nil && after != nil:
		return p.ofJIT(slices.Concat(before, after))
	case after != nil:
		gone, p.left = s.Baseline, s.Candidate
	case before != nil:
		p.left = s.Baseline
	}
	p.changed = func(step int64) []*fleet.Host { return p.running(gone, step) }
	p.date(func(before, after []*fleet.Host, _ int64) bool { return true })
	return p
}

// ofJIT finds the parting of two sides that keep their hosts, and have come to run the same.
func (p *Parting) ofJIT(hosts []*fleet.Host) *Parting {
	now := jitOf(hosts, p.s.To-1)
	if now.on == now.off || now.unknown || len(factsOf(hosts, fleet.JITName, p.s.To-1)) > 1 ||
		len(factsOf(hosts, fleet.RubyVersion, p.s.To-1)) > 1 {
		return nil
	}
	p.changed = func(step int64) []*fleet.Host {
		return slices.DeleteFunc(slices.Concat(p.sidesAt(step)), func(h *fleet.Host) bool {
			return jitOf([]*fleet.Host{h}, step).on == now.on
		})
	}
	p.date(func(before, after []*fleet.Host, step int64) bool {
		return jitOf(before, step).on != jitOf(after, step).on
	})
	if p.Experiment == 0 {
		return nil // the groups are about something other than the JIT
	}
	return p
}

// date looks back for the time at which both sides ran, and differed.
func (p *Parting) date(differ func(before, after []*fleet.Host, step int64) bool) {
	differed := func(step int64) bool {
		before, after := p.sidesAt(step)
		return before != nil && after != nil && differ(before, after, step)
	}
	for last := p.s.To - 1; last >= p.s.From && p.Experiment == 0; last-- {
		if !differed(last) {
			continue
		}
		fullest := last
		for step := last - 1; step >= max(fullest-rolloutLull, p.s.From); step-- {
			if len(p.changed(step)) > len(p.changed(fullest)) {
				fullest = step
			}
		}
		steady := max(fullest-1, p.s.From) // a host still shows for a step after it has stopped
		if p.Last == 0 {
			p.Steady, p.Last = steady, last
		}
		first := steady - shortestRun + 1
		if differed(steady) && (first >= p.s.From && differed(first) || p.wasSetToSplit(steady, last+1)) {
			p.Experiment = steady
		}
	}
}

// wasSetToSplit reports whether a split had one setting in a step, and another by a later one.
// Its halves then stood side by side on purpose, however briefly. On the way from all workers to none,
// they meet under the setting that stays.
func (p *Parting) wasSetToSplit(step, later int64) bool {
	settings := func(step int64) []string {
		return factsOf(slices.Concat(p.sidesAt(step)), fleet.SplitSetting, step)
	}
	was := settings(step)
	return len(was) == 1 && slices.ContainsFunc(settings(min(later, p.s.To-1)), func(s string) bool { return s != was[0] })
}

// Resumed returns the first step of a snapshot, or that at which its split began again after an hour in which a half
// had no workers. Such a half keeps its counters, so discovery takes it to have been there all along.
func Resumed(s *fleet.Snapshot) int64 {
	p, began := Parting{s: s}, s.To
	for step := s.To - 1; step >= s.From && began-step <= s.Steps(time.Hour); step-- {
		if before, after := p.sidesAt(step); before != nil && after != nil {
			began = step
		}
	}
	if began == s.To || began-s.From <= s.Steps(time.Hour) {
		return s.From
	}
	return began
}

func (p *Parting) sidesAt(step int64) (before, after []*fleet.Host) {
	return p.running(p.s.Baseline, step), p.running(p.s.Candidate, step)
}

// running returns the hosts that a group has in a step. A half of a split that has no workers left keeps its counters.
func (p *Parting) running(g *fleet.Group, step int64) (hosts []*fleet.Host) {
	for _, h := range g.Hosts {
		requests := h.Signals[fleet.Requests]
		if requests.At(step) > 0 || p.s.ByWorker && h.WorkersAt(step) > 0 ||
			requests.Has(step) && (!p.s.ByWorker || !hasWorkers(p.s, h.Name)) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func hasWorkers(s *fleet.Snapshot, name string) bool {
	return slices.ContainsFunc([]*fleet.Host{s.Baseline.Hosts[name], s.Candidate.Hosts[name]},
		func(h *fleet.Host) bool { return h != nil && h.HasWorkers() })
}

// Ended reports whether the parting was meant, given the whole application from before it. It takes a sign of that:
// the hosts and workers that changed serve again, or others took their places. A side that only went has died.
func (p *Parting) Ended(all *fleet.Snapshot) bool {
	if p.Last == 0 {
		return p.emptyHalf()
	}
	missing := slices.DeleteFunc(p.changed(p.Steady), func(h *fleet.Host) bool { return p.servesAgain(h.Name, all) })
	if len(missing) == 0 {
		return true
	}
	if p.s.ByWorker || slices.ContainsFunc(missing, p.failed) {
		return false
	}
	whole := Parting{s: all}
	hosts := func(step int64) []*fleet.Host { return whole.running(all.Candidate, min(step, all.To-1)) }
	replaced := len(hosts(p.Last+2)) >= min(len(hosts(p.Steady)), len(hosts(p.Steady-1)))
	before, _ := p.sidesAt(p.Steady)
	now := jitOf(hosts(all.To), all.To-1)
	promoted := p.left == p.s.Baseline && !jitOf(before, p.Steady).on && now.on && !now.off && !now.unknown
	return replaced || promoted
}

// emptyHalf reports whether a half of a split has had no workers in all of the snapshot, and none that crashed.
func (p *Parting) emptyHalf() bool {
	if !p.s.ByWorker || p.left == nil {
		return false
	}
	gone := p.s.Candidate
	if gone == p.left {
		gone = p.s.Baseline
	}
	for _, h := range gone.Hosts {
		if crashedIn(h, fleet.Between(p.s.From, p.s.To)) {
			return false
		}
	}
	return len(gone.Hosts) > 0
}

// servesAgain reports whether a host has served since the parting, with as many workers unless it was restarted.
func (p *Parting) servesAgain(name string, all *fleet.Snapshot) bool {
	h := all.Candidate.Hosts[name]
	if h == nil {
		return false
	}
	workers := min(h.WorkersAt(p.Steady), h.WorkersAt(p.Steady-1))
	if !p.s.ByWorker || slices.ContainsFunc(h.Starts, func(s fleet.Start) bool { return all.StepAt(s.Time) >= p.Steady }) {
		workers = 0
	}
	for step := p.Last + 1; step < p.s.To; step++ {
		if h.Signals[fleet.Requests].Has(step) && h.WorkersAt(step) >= workers {
			return true
		}
	}
	return false
}

// failed reports whether a host that is missing fails its scrapes, or crashed as it went.
func (p *Parting) failed(h *fleet.Host) bool {
	return h.Signals[fleet.Up].At(p.s.To-1) == 0 || crashedIn(h, fleet.Between(p.Steady-fleet.CurrentSteps, p.s.To))
}

func crashedIn(h *fleet.Host, steps fleet.Span) bool {
	for _, counts := range h.Crashes {
		if count, _ := counts.Sum(steps); count > 0 {
			return true
		}
	}
	return false
}

// Ending describes a parting that has Ended, but for its last comparison.
func (p *Parting) Ending(all *fleet.Snapshot) *fleet.Ending {
	whole := Parting{s: all}
	jitAt := func(step int64) jitUse { return jitOf(whole.running(all.Candidate, step), step) }
	since, now := all.To-1, jitAt(all.To-1)
	for step := since - 1; step > p.Last; step-- {
		if use := jitAt(step); use.on == now.on && use.off == now.off || !now.on && !now.off {
			since = step
		} else if use.on || use.off {
			break
		}
	}
	e := &fleet.Ending{Until: all.Time(p.Experiment + 1), Since: all.Time(since), ByWorker: p.s.ByWorker}
	names := slices.DeleteFunc(factsOf(slices.Concat(p.sidesAt(p.Experiment)), fleet.JITName, p.Experiment),
		func(name string) bool { return name == "none" })
	if len(names) == 1 {
		e.JIT = strings.ToUpper(names[0])
	}
	if p.left != nil {
		e.Left = p.left.Name
	}
	return e
}
