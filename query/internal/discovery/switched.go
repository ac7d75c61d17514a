package discovery

import (
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/query/internal/plan"
)

// alikePoints is for how long the sides must have run the same Ruby and JIT, for a change to count as a switch.
const alikePoints = 6

func (t *target) says(what string, when presence) {
	if t.runs == nil {
		t.runs = map[string]presence{}
	}
	t.runs[what] = t.runs[what].or(when)
}

// planDesign looks for the switch: the time before which the hosts of every side ran the same Ruby and JIT.
func (d *discovery) planDesign(p *plan.Plan, pair pairing) {
	grid, sides := d.history(), pair.planned()
	if pair.sharesHosts() { // in a split, and before and after a deploy
		return
	}
	s := switchSearch{pair.app, sides, make([]targets, len(sides))}
	at, byLabel := s.changeOfGauge(), false
	if !d.Switched.IsZero() {
		at = int(d.Switched.Sub(grid.begins(0)) / grid.Step)
	} else if at < 0 {
		at, byLabel = s.changeOfLabel(pair.began()), true
	}
	if at <= 0 {
		return
	}
	found := &plan.Switch{After: grid.begins(at), By: grid.begins(at + 1), ByLabel: byLabel}
	if !d.Switched.IsZero() {
		found.After, found.By = d.Switched, d.Switched
	}
	found.Hosts = s.chooseHosts(at)
	if byLabel && !found.HasHistory() {
		return // new hosts have come, and none was switched
	}
	from := at
	oldest := max(at-int(plan.MostHistory/grid.Step)-1, 0)
	for from > oldest && (s.alike(from-1, byLabel) || !d.Switched.IsZero() && (from >= at-1 || !s.known(from-1))) {
		from--
	}
	found.AlikeSince, found.Relabelled = grid.begins(from), byLabel && !sides[0].seen.at(at-1)
	if from == at {
		found.AlikeSince = found.By
	}
	p.Switch = found
	if !byLabel && found.After.After(p.Began) {
		p.Began, p.BeganUnknown = found.After.Add(-time.Minute), false
	}
}

// switchSearch compares the pasts of the sides' hosts.
type switchSearch struct {
	app     *application
	sides   []group
	targets []targets // of each side's hosts, whatever labels they had
}

// changeOfGauge returns the point of the grid at which groups that kept their labels began to run
// different Rubies or JITs, or -1. A gauge that merely appears shows nothing.
func (s switchSearch) changeOfGauge() int {
	for i, side := range s.sides {
		s.targets[i] = side.targets
	}
	together := s.sides[0].seen.and(s.sides[1].seen)
	at := together.last()
	if s.sides[1].Metric != "" || !s.known(at) || s.alike(at, false) {
		return -1 // an info metric that defines the sides is a label
	}
	for at > 0 && together.at(at-1) && !s.alike(at-1, false) {
		at--
	}
	for back := 1; back <= alikePoints; back++ {
		if !together.at(at-back) && back > 1 {
			break // they were alike from the first
		}
		if !together.at(at-back) || !s.known(at-back) || !s.alike(at-back, false) {
			return -1
		}
	}
	return at
}

// changeOfLabel returns the point at which the first candidate of this experiment came.
func (s switchSearch) changeOfLabel(began int) int {
	for began > 0 && slices.ContainsFunc(s.sides[1:], func(g group) bool { return g.seen.at(began - 1) }) {
		began--
	}
	return began
}

// chooseHosts returns each side's hosts that were there just before a point, and on the same machine.
// A host is a candidate's if it has become one by the time that hosts first go back to the baseline.
func (s switchSearch) chooseHosts(at int) [][]string {
	machines, sidesOf := map[string]targets{}, map[string][]presence{}
	for _, t := range s.app.targets {
		key := s.machine(t)
		machines[key] = append(machines[key], t)
		if sidesOf[key] == nil {
			sidesOf[key] = make([]presence, len(s.sides))
		}
		for i, side := range s.sides {
			sidesOf[key][i] = sidesOf[key][i].or(s.app.when(t, side.Selector))
		}
	}
	swap := len(s.sides[0].seen)
	for _, on := range sidesOf {
		for point := at + 1; point < swap; point++ {
			if on[1].at(point-1) && !on[1].at(point+1) && on[0].at(point+1) {
				swap = max(point-1, at+1)
			}
		}
	}
	hosts := make([][]string, len(s.sides))
	clear(s.targets)
	for _, key := range slices.Sorted(maps.Keys(machines)) {
		was := slices.ContainsFunc(machines[key], func(t *target) bool { return t.seen.at(at - 1) })
		for i, on := range slices.Backward(sidesOf[key]) {
			if was && slices.Contains(on[min(at, len(on)):min(swap, len(on))], true) {
				hosts[i] = append(hosts[i], machines[key][0].labels[s.app.hostLabel])
				s.targets[i] = append(s.targets[i], machines[key]...)
				break
			}
		}
	}
	return hosts
}

// machine identifies what a target runs on. A pod that keeps its name on another node is new.
func (s switchSearch) machine(t *target) string {
	return t.labels.Join([]string{s.app.hostLabel, "node", "kubernetes_node", "k8s_node_name"}, " ")
}

// state is what a side's hosts said of themselves at a point, with the labels that define the sides if asked.
func (s switchSearch) state(side, point int, withLabels bool) string {
	said := map[string]bool{}
	for _, t := range s.targets[side] {
		if !t.seen.at(point) {
			continue
		}
		for what, when := range t.runs {
			said[what] = said[what] || when.at(point)
		}
		if withLabels {
			said[t.labels.Join(slices.Concat(s.sides[0].Matchers.Names(), s.sides[1].Matchers.Names()), " ")] = true
			said["candidate"] = said["candidate"] || s.app.when(t, s.sides[max(side, 1)].Selector).at(point)
		}
	}
	maps.DeleteFunc(said, func(_ string, holds bool) bool { return !holds })
	return strings.Join(slices.Sorted(maps.Keys(said)), "\n")
}

func (s switchSearch) known(point int) bool {
	return s.state(0, point, false) != "" && s.state(1, point, false) != ""
}

func (s switchSearch) alike(point int, withLabels bool) bool {
	first := s.state(0, point, withLabels)
	for side := 1; side < len(s.sides); side++ {
		if s.state(side, point, withLabels) != first {
			return false
		}
	}
	return true
}
