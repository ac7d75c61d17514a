package lifecycle

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

// rolloutGap is the longest pause between two hosts of one rollout.
const rolloutGap = 15 * time.Minute

// Wave is a run of hosts that started close together, each of them once.
type Wave struct {
	Changes []Change // oldest first
	Deploy  bool     // it reached most of the hosts that were serving
}

// Start returns when the first host changed.
func (w Wave) Start() time.Time { return w.Changes[0].Time }

// End returns when the last host changed.
func (w Wave) End() time.Time { return w.Changes[len(w.Changes)-1].Time }

// Adjoins reports whether two waves are close enough in time to be one rollout.
func (w Wave) Adjoins(other Wave) bool {
	return w.Start().Sub(other.End()) <= rolloutGap && other.Start().Sub(w.End()) <= rolloutGap
}

// Deploys returns the rollouts in a snapshot's candidate group, oldest first. A rollout restarts or replaces
// most of the hosts, or gives them another Ruby or JIT. It needs host and process data only.
func Deploys(s *fleet.Snapshot) []Wave {
	r := newReader(s.Usable())
	g := fleet.NewSide(r.Snapshot, r.Candidate)
	isOther := func(w Wave) bool { return !w.Deploy || w.Changes[0].Step <= r.From }
	return slices.DeleteFunc(r.waves(g, r.unexplained(g)), isOther)
}

func (r reader) waves(g *fleet.Side, changes []Change) []Wave {
	var waves []Wave
	var open []Change
	closeWave := func(n int) {
		if n > 0 {
			waves = append(waves, Wave{open[:n:n], r.reachesMost(g, open[:n])})
		}
		open = open[n:]
	}
	for _, c := range changes {
		if !c.mayBeDeploy() {
			continue
		}
		again := slices.IndexFunc(open, func(earlier Change) bool { return earlier.Host == c.Host })
		switch {
		case len(open) > 0 && c.Step-open[len(open)-1].Step > r.Steps(rolloutGap):
			closeWave(len(open))
		case again >= 0:
			closeWave(r.cut(g, append(slices.Clip(open), c), again))
		}
		open = append(open, c)
	}
	closeWave(len(open))
	return waves
}

// cut returns how many of some changes came before the wave of the last, whose host had also made the one at
// again. The waves part at the longest pause, so that a deploy does not swallow a restart just before it.
func (r reader) cut(g *fleet.Side, changes []Change, again int) int {
	last, at := len(changes)-1, again+1
	pause := func(i int) int64 { return changes[i].Step - changes[i-1].Step }
	if r.reachesMost(g, changes[:last]) {
		at = last
	}
	for i := again + 1; i <= last; i++ {
		if pause(i) > max(pause(at), r.near()) {
			at = i
		}
	}
	return at
}

// reachesMost reports whether more than half of the hosts that were serving
// ahead of some changes were among them, or were gone soon after.
func (r reader) reachesMost(g *fleet.Side, changes []Change) bool {
	first, last := changes[0].Step, changes[len(changes)-1].Step
	settled := min(last+r.Steps(rolloutGap), r.To)
	ahead := fleet.Between(first-r.Steps(rolloutGap), max(first, r.From+1)).Within(r.steps)
	var serving, restarted, left int
	for _, m := range g.Members {
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Host == m })
		_, _, served := m.Requests.Last(ahead.From, ahead.To)
		switch {
		case i >= 0 && changes[i].Kind != Joined:
			serving++
			restarted++
		case i < 0 && served && m.PresentAt(settled):
			serving++
		case i < 0 && served:
			serving++
			left++
		}
	}
	// Hosts that left count only as far as new ones came: scaling in is no deploy.
	return 2*(restarted+min(left, len(changes)-restarted)) > serving
}

// FirstRestart returns when, within some steps, a host of the candidate first restarted or changed its Ruby or JIT.
func FirstRestart(s *fleet.Snapshot, in fleet.Span) (time.Time, bool) {
	for _, c := range newReader(s).unexplained(fleet.NewSide(s, s.Candidate)) {
		if c.mayBeDeploy() && in.Holds(c.Step) {
			return c.Time, true
		}
	}
	return time.Time{}, false
}

// AnyUpgrade reports whether a host of either side changed its Ruby or JIT within a snapshot's window.
func AnyUpgrade(s *fleet.Snapshot) bool {
	return slices.ContainsFunc([]*fleet.Group{s.Baseline, s.Candidate}, func(g *fleet.Group) bool {
		changes := newReader(s).unexplained(fleet.NewSide(s, g))
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Kind == Upgraded })
	})
}
