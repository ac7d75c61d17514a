package model

import (
	"slices"
	"time"
)

// rolloutGap is the longest pause between two hosts of one rollout.
const rolloutGap = 15 * time.Minute

// Deploys returns the rollouts in a snapshot's candidate group, oldest first,
// each from its first host to its last. A rollout restarts or replaces most of
// the hosts, or gives them another Ruby or JIT. It needs host and process data only.
func Deploys(s *Snapshot) []Window {
	s = usable(s)
	g := newSide(s, s.Candidate)
	cycles := &lifecycles{s, span{s.From, s.To}}
	var deploys []Window
	for _, w := range cycles.waves(g, cycles.unexplained(g)) {
		if w.deploy && w.changes[0].step > s.From {
			deploys = append(deploys, w.window())
		}
	}
	return deploys
}

// unexplained returns the changes of a group's hosts, oldest first, less those
// that merely follow from a counted crash.
func (s *lifecycles) unexplained(g *side) []change {
	var changes []change
	for _, m := range g.hosts {
		for _, c := range s.changes(m) {
			if c.kind >= joined || !s.crashedJustBefore(m, c.step) {
				changes = append(changes, c)
			}
		}
	}
	slices.SortStableFunc(changes, func(x, y change) int { return x.time.Compare(y.time) })
	return changes
}

func (s *lifecycles) crashedJustBefore(m *member, step int64) bool {
	var crashes float64
	for _, counts := range m.Crashes {
		sum, _ := sumOver(counts, span{step - s.near(), step + s.near() + 1})
		crashes = max(crashes, sum)
	}
	return crashes > 0
}

// wave is a run of hosts that started close together, each of them once.
type wave struct {
	changes []change // oldest first
	deploy  bool     // it reached most of the hosts that were serving
}

func (w wave) window() Window { return Window{w.changes[0].time, w.changes[len(w.changes)-1].time} }

func (s *lifecycles) waves(g *side, changes []change) []wave {
	var waves []wave
	var open []change
	closeWave := func(n int) {
		if n > 0 {
			waves = append(waves, wave{open[:n:n], s.reachesMost(g, open[:n])})
		}
		open = open[n:]
	}
	for _, c := range changes {
		if !c.renews() {
			continue
		}
		again := slices.IndexFunc(open, func(earlier change) bool { return earlier.host == c.host })
		switch {
		case len(open) > 0 && c.step-open[len(open)-1].step > s.Steps(rolloutGap), again >= 0 && s.reachesMost(g, open):
			closeWave(len(open))
		case again >= 0:
			closeWave(again + 1) // that host's earlier start was not part of this rollout
		}
		open = append(open, c)
	}
	closeWave(len(open))
	return waves
}

// reachesMost reports whether more than half of the hosts that were serving
// ahead of some changes were among them, or were gone soon after.
func (s *lifecycles) reachesMost(g *side, changes []change) bool {
	first, last := changes[0].step, changes[len(changes)-1].step
	settled := min(last+s.Steps(rolloutGap), s.steps.to)
	ahead := span{first - s.Steps(rolloutGap), max(first, s.steps.from+1)}.within(s.steps)
	var serving, renewed, left int
	for _, m := range g.hosts {
		i := slices.IndexFunc(changes, func(c change) bool { return c.host == m })
		_, _, served := m.requests.Last(ahead.from, ahead.to)
		switch {
		case i >= 0 && changes[i].kind != joined:
			serving++
			renewed++
		case i < 0 && served && m.presentAt(settled):
			serving++
		case i < 0 && served:
			serving++
			left++
		}
	}
	// Hosts that left count only as far as new ones came: scaling in is no deploy.
	return 2*(renewed+min(left, len(changes)-renewed)) > serving
}
