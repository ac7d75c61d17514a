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

// Interruption is a comparison whose sides no longer differ: one has no hosts or workers, or both run the same JIT.
// Either someone ended the experiment, or a group died. Only the whole application shows which.
type Interruption struct {
	Snapshot *fleet.Snapshot // of the comparison
	// Steady is the last step before the change began, and Last the last in which the sides differed at all.
	// Both are 0 if the snapshot begins later than that.
	Steady, Last int64
	// Experiment is the Steady of the last time that the sides stood side by side, and did not only meet in a
	// rolling change. It is 0 if they never did.
	Experiment int64

	left    *fleet.Group                   // the side that still runs, if just one does
	changed func(step int64) []*fleet.Host // those that had yet to change in a step
}

// FindInterruption returns nil while the sides of a comparison differ. A split counts as running again only after a
// few steps, because both halves also have workers for a moment on the way from 100% to off.
func FindInterruption(s *fleet.Snapshot) *Interruption {
	in := interruptionAtEnd(s)
	for back := int64(1); in == nil && s.ByWorker && back <= fleet.CurrentSteps; back++ {
		earlier := *s
		earlier.To -= back
		if found := interruptionAtEnd(&earlier); found != nil && found.Experiment > 0 {
			in = found
		}
	}
	return in
}

func interruptionAtEnd(s *fleet.Snapshot) *Interruption {
	if s.From >= s.To || s.Baseline.Starting || s.Candidate.Starting {
		return nil
	}
	in := &Interruption{Snapshot: s}
	before, after := sidesAt(s, s.To-1)
	gone := s.Candidate
	switch {
	case before != nil && after != nil:
		return in.ofJIT(slices.Concat(before, after))
	case after != nil:
		gone, in.left = s.Baseline, s.Candidate
	case before != nil:
		in.left = s.Baseline
	}
	in.changed = func(step int64) []*fleet.Host { return running(s, gone, step) }
	in.date(func(before, after []*fleet.Host, _ int64) bool { return true })
	return in
}

// ofJIT handles two sides that still have their hosts. It returns nil unless both now run the same JIT, or none.
func (in *Interruption) ofJIT(hosts []*fleet.Host) *Interruption {
	now := jitOf(hosts, in.Snapshot.To-1)
	if now.on == now.off || now.unknown || len(factsOf(hosts, fleet.JITName, in.Snapshot.To-1)) > 1 ||
		len(factsOf(hosts, fleet.RubyVersion, in.Snapshot.To-1)) > 1 {
		return nil
	}
	in.changed = func(step int64) []*fleet.Host {
		return slices.DeleteFunc(slices.Concat(sidesAt(in.Snapshot, step)), func(h *fleet.Host) bool {
			return jitOf([]*fleet.Host{h}, step).on == now.on
		})
	}
	in.date(func(before, after []*fleet.Host, step int64) bool {
		return jitOf(before, step).on != jitOf(after, step).on
	})
	if in.Experiment == 0 {
		return nil // the groups are about something other than the JIT
	}
	return in
}

// date looks back for the time at which both sides ran, and differed.
func (in *Interruption) date(differ func(before, after []*fleet.Host, step int64) bool) {
	differed := func(step int64) bool {
		before, after := sidesAt(in.Snapshot, step)
		return before != nil && after != nil && differ(before, after, step)
	}
	for last := in.Snapshot.To - 1; last >= in.Snapshot.From && in.Experiment == 0; last-- {
		if !differed(last) {
			continue
		}
		fullest := last
		for step := last - 1; step >= max(fullest-rolloutLull, in.Snapshot.From); step-- {
			if len(in.changed(step)) > len(in.changed(fullest)) {
				fullest = step
			}
		}
		steady := max(fullest-1, in.Snapshot.From) // a host still shows for a step after it has stopped
		if in.Last == 0 {
			in.Steady, in.Last = steady, last
		}
		first := steady - shortestRun + 1
		if differed(steady) && (first >= in.Snapshot.From && differed(first) || in.wasSetToSplit(steady, last+1)) {
			in.Experiment = steady
		}
	}
}

// wasSetToSplit reports whether a split had one setting in a step, and another by a later one.
// Its halves then stood side by side on purpose, however briefly. On the way from all workers to none,
// they meet under the setting that stays.
func (in *Interruption) wasSetToSplit(step, later int64) bool {
	settings := func(step int64) []string {
		return factsOf(slices.Concat(sidesAt(in.Snapshot, step)), fleet.SplitSetting, step)
	}
	was := settings(step)
	now := settings(min(later, in.Snapshot.To-1))
	return len(was) == 1 && slices.ContainsFunc(now, func(s string) bool { return s != was[0] })
}

// Resumed returns the first step of a snapshot, or that at which its split began again after an hour in which a half
// had no workers. Such a half keeps its counters, so discovery takes it to have been there all along.
func Resumed(s *fleet.Snapshot) int64 {
	began := s.To
	for step := s.To - 1; step >= s.From && began-step <= s.Steps(time.Hour); step-- {
		if before, after := sidesAt(s, step); before != nil && after != nil {
			began = step
		}
	}
	if began == s.To || began-s.From <= s.Steps(time.Hour) {
		return s.From
	}
	return began
}

func sidesAt(s *fleet.Snapshot, step int64) (before, after []*fleet.Host) {
	return running(s, s.Baseline, step), running(s, s.Candidate, step)
}

// running returns the hosts that a group has in a step. A half of a split that has no workers left keeps its counters.
func running(s *fleet.Snapshot, g *fleet.Group, step int64) (hosts []*fleet.Host) {
	for _, h := range g.Hosts {
		requests := h.Signals[fleet.Requests]
		if requests.At(step) > 0 || s.ByWorker && h.WorkersAt(step) > 0 ||
			requests.Has(step) && (!s.ByWorker || !hasWorkers(s, h.Name)) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func hasWorkers(s *fleet.Snapshot, name string) bool {
	return slices.ContainsFunc([]*fleet.Host{s.Baseline.Hosts[name], s.Candidate.Hosts[name]},
		func(h *fleet.Host) bool { return h != nil && h.HasWorkers() })
}

// Ended reports whether someone ended the experiment on purpose. In that case the hosts and workers that changed
// serve again, or others have replaced them. A group that disappeared with nothing in its place has died.
// all is the whole application, from before the interruption until now.
func (in *Interruption) Ended(all *fleet.Snapshot) bool {
	if in.Last == 0 {
		return in.emptyHalf()
	}
	missing := slices.DeleteFunc(in.changed(in.Steady), func(h *fleet.Host) bool { return in.servesAgain(h.Name, all) })
	if len(missing) == 0 {
		return true
	}
	if in.Snapshot.ByWorker || slices.ContainsFunc(missing, in.failed) {
		return false
	}
	hosts := func(step int64) []*fleet.Host { return running(all, all.Candidate, min(step, all.To-1)) }
	replaced := len(hosts(in.Last+2)) >= min(len(hosts(in.Steady)), len(hosts(in.Steady-1)))
	before, _ := sidesAt(in.Snapshot, in.Steady)
	now := jitOf(hosts(all.To), all.To-1)
	promoted := in.left == in.Snapshot.Baseline && !jitOf(before, in.Steady).on && now.on && !now.off && !now.unknown
	return replaced || promoted
}

// emptyHalf reports whether a half of a split has had no workers in all of the snapshot, and none that crashed.
func (in *Interruption) emptyHalf() bool {
	if !in.Snapshot.ByWorker || in.left == nil {
		return false
	}
	gone := in.Snapshot.Candidate
	if gone == in.left {
		gone = in.Snapshot.Baseline
	}
	for _, h := range gone.Hosts {
		if crashedIn(h, fleet.Between(in.Snapshot.From, in.Snapshot.To)) {
			return false
		}
	}
	return len(gone.Hosts) > 0
}

// servesAgain reports whether a host has served since the change, with as many workers unless it was restarted.
func (in *Interruption) servesAgain(name string, all *fleet.Snapshot) bool {
	h := all.Candidate.Hosts[name]
	if h == nil {
		return false
	}
	workers := min(h.WorkersAt(in.Steady), h.WorkersAt(in.Steady-1))
	restarted := slices.ContainsFunc(h.Starts, func(s fleet.Start) bool { return all.StepAt(s.Time) >= in.Steady })
	if !in.Snapshot.ByWorker || restarted {
		workers = 0
	}
	for step := in.Last + 1; step < in.Snapshot.To; step++ {
		if h.Signals[fleet.Requests].Has(step) && h.WorkersAt(step) >= workers {
			return true
		}
	}
	return false
}

// failed reports whether a host that is missing fails its scrapes, or crashed as it went.
func (in *Interruption) failed(h *fleet.Host) bool {
	end := in.Snapshot.To
	return h.Signals[fleet.Up].At(end-1) == 0 || crashedIn(h, fleet.Between(in.Steady-fleet.CurrentSteps, end))
}

func crashedIn(h *fleet.Host, steps fleet.Span) bool {
	for _, counts := range h.Crashes {
		if count, _ := counts.Sum(steps); count > 0 {
			return true
		}
	}
	return false
}

// Ending says when and how the experiment ended. The caller adds its last result.
func (in *Interruption) Ending(all *fleet.Snapshot) *fleet.Ending {
	jitAt := func(step int64) jitUse { return jitOf(running(all, all.Candidate, step), step) }
	since, now := all.To-1, jitAt(all.To-1)
	for step := since - 1; step > in.Last; step-- {
		if use := jitAt(step); use.on == now.on && use.off == now.off || !now.on && !now.off {
			since = step
		} else if use.on || use.off {
			break
		}
	}
	e := &fleet.Ending{Until: all.Time(in.Experiment + 1), Since: all.Time(since), ByWorker: in.Snapshot.ByWorker}
	names := slices.DeleteFunc(factsOf(slices.Concat(sidesAt(in.Snapshot, in.Experiment)), fleet.JITName, in.Experiment),
		func(name string) bool { return name == "none" })
	if len(names) == 1 {
		e.JIT = strings.ToUpper(names[0])
	}
	if in.left != nil {
		e.Left = in.left.Name
	}
	return e
}
