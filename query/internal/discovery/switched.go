package discovery

import (
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/query/internal/plan"
)

// alikePoints is for how long the sides must have run alike, for a change of gauge to be a switch and no blip.
const alikePoints = 6

func (t *target) says(what string, when presence) {
	if t.runs == nil {
		t.runs = map[string]presence{}
	}
	t.runs[what] = t.runs[what].or(when)
}

// planDesign looks for the switch: the time before which the hosts of every side ran alike.
func (d *discovery) planDesign(p *plan.Plan, pair pairing) {
	grid, sides := d.history(), pair.planned()
	if p.Design = d.Design; len(sides) == 1 || pair.sharesHosts() {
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
	if found.Hosts = s.chooseHosts(at); byLabel && !found.HasHistory() {
		return // new hosts have come, and none was switched
	}
	from := at
	for from > 0 && (s.alike(from-1, byLabel) || !d.Switched.IsZero() && (from >= at-1 || !s.known(from-1))) {
		from--
	}
	found.AlikeSince, found.Relabelled = grid.begins(from), byLabel && !sides[0].seen.at(at-1)
	if from == at {
		found.AlikeSince = found.By
	}
	if p.Switch = found; !byLabel && found.After.After(p.Began) {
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
// unlike Rubies or JITs, or -1. A gauge that merely appears shows nothing.
func (s switchSearch) changeOfGauge() int {
	for i, side := range s.sides {
		s.targets[i] = side.targets
	}
	together := s.sides[0].seen.and(s.sides[1].seen)
	at := together.last()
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
	// An info metric that defines the sides is a label.
	if s.alike(together.last(), false) || !s.known(together.last()) || s.sides[1].Metric != "" {
		return -1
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
// A host belongs to the side on which it first ran beside the others.
func (s switchSearch) chooseHosts(at int) [][]string {
	hosts, taken := make([][]string, len(s.sides)), map[string]bool{}
	clear(s.targets)
	swapped := at // until hosts leave the candidate, it takes them as they come
	for point := at; point < len(s.sides[0].seen); point++ {
		left := func(t *target) bool {
			return s.app.when(t, s.sides[1].Selector).at(point-1) && s.onSide(0, t, point+1) && !s.onSide(1, t, point+1)
		}
		if swapped = point + 1; point > at && slices.ContainsFunc(s.sides[1].targets, left) {
			swapped = point - 1
			break
		}
	}
	for i, side := range slices.Backward(s.sides) {
		for _, t := range side.targets {
			name, seen := t.labels[s.app.hostLabel], s.app.when(t, side.Selector)
			same := where(s.app.targets, func(other *target) bool { return s.machine(other) == s.machine(t) })
			was := slices.ContainsFunc(same, func(other *target) bool { return other.seen.at(at - 1) })
			if was && !taken[name] && slices.Contains(seen[min(at, len(seen)):min(max(swapped, at+1), len(seen))], true) {
				hosts[i], s.targets[i], taken[name] = append(hosts[i], name), append(s.targets[i], same...), true
			}
		}
		slices.Sort(hosts[i])
	}
	return hosts
}

// onSide reports whether a target's machine was on a side at a point.
func (s switchSearch) onSide(side int, t *target, point int) bool {
	return slices.ContainsFunc(s.sides[side].targets, func(other *target) bool {
		return s.app.when(other, s.sides[side].Selector).at(point) && s.machine(other) == s.machine(t)
	})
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
