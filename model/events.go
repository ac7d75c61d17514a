package model

import (
	"fmt"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

// history is what happened to the hosts within the window.
type history struct {
	events   []Event
	redeploy time.Time   // the last deploy after the comparison had begun, if any
	restarts [2][]change // that no crash, deploy or refork explains
}

func (a *analysis) history() *history {
	h := &history{events: []Event{}}
	cycles := &lifecycles{a.Snapshot, span{a.From, a.To}}
	for side, g := range a.groups {
		if a.rollout != nil && side == candidate {
			break // both sides are one group, whose events fall to either by their time
		}
		for _, c := range g.crashes {
			text := fmt.Sprintf("%s crashed (%s)", c.host.Name, c.cause)
			for range c.count {
				a.addEvent(h, side, Event{Time: a.Time(c.step), Kind: "crash", Severity: Alarm, Host: c.host.Name, Text: text})
			}
		}
		changes := cycles.unexplained(g)
		planned := map[change]bool{}
		for _, w := range cycles.waves(g, changes) {
			if w.deploy || a.isNamedDeploy(w) || !slices.ContainsFunc(w.changes, func(c change) bool { return c.kind < joined }) {
				a.addWave(h, side, w)
				for _, c := range w.changes {
					planned[c] = true
				}
			}
		}
		for _, c := range changes {
			if !planned[c] && !a.hasMoved(c.host, side, c.step+cycles.near()) {
				a.addChange(h, side, c)
			}
		}
	}
	a.addNamedDeploy(h)
	slices.SortStableFunc(h.events, func(x, y Event) int { return x.Time.Compare(y.Time) })
	return h
}

// isNamedDeploy reports whether a wave, however small, began with the deploy that is compared.
func (a *analysis) isNamedDeploy(w wave) bool {
	return a.rollout != nil && span{a.rollout.start, a.rollout.warm + 1}.holds(w.changes[0].step)
}

// addNamedDeploy marks the deploy that is compared, if the hosts showed no sign of it.
func (a *analysis) addNamedDeploy(h *history) {
	if r := a.rollout; r != nil && !slices.ContainsFunc(h.events, func(e Event) bool {
		return e.Kind == "deploy" && span{r.start, r.warm + 1}.holds(a.StepAt(e.Time))
	}) {
		a.addEvent(h, candidate, Event{Time: a.Deploy.UTC(), Kind: "deploy", Severity: Info, Text: "Deploy"})
	}
}

// addEvent keeps an event that falls within the window, and returns its side.
func (a *analysis) addEvent(h *history, side int, e Event) (int, bool) {
	step := a.StepAt(e.Time)
	if a.rollout != nil && step >= a.rollout.start {
		side = candidate
	}
	if !a.window.holds(step) {
		return side, false
	}
	e.Side = sideNames[side]
	h.events = append(h.events, e)
	return side, true
}

func (a *analysis) addWave(h *history, side int, w wave) {
	window, hosts, host := w.window(), format.Count(len(w.changes), "host", "hosts"), ""
	if len(w.changes) == 1 {
		host = w.changes[0].host.Name
		hosts = host
	} else if a.rollout == nil {
		hosts += " of " + a.title(side)
	}
	text := "Started " + hosts
	upgrade := slices.IndexFunc(w.changes, func(c change) bool { return c.kind == upgraded })
	if w.deploy || upgrade >= 0 || a.isNamedDeploy(w) {
		text = "Deployed to " + hosts
	}
	if took := window.End.Sub(window.Start); took >= a.Step {
		text += " over " + roughly(took)
	}
	if upgrade >= 0 {
		text += ": " + w.changes[upgrade].detail
	}
	a.addEvent(h, side, Event{Time: window.Start, Kind: "deploy", Severity: Info, Host: host, Text: text})
	begun := a.timed(a.window.to)[candidate].from + a.stepsIn(a.Warmup, leastSteps)
	if w.deploy && w.changes[0].step > begun && window.Start.After(h.redeploy) {
		h.redeploy = window.Start
	}
	a.addWarm(h, side, w.changes[len(w.changes)-1], host, hosts)
}

// addWarm marks the end of the warm-up that a change began, if it began one.
func (a *analysis) addWarm(h *history, side int, c change, host, who string) {
	if until := c.host.warmUntil(c.step); until > c.step {
		a.addEvent(h, side, Event{Time: a.Time(until), Kind: "warm", Severity: Info, Host: host, Text: "Warm-up ended on " + who})
	}
}

func (a *analysis) addChange(h *history, side int, c change) {
	name := c.host.Name
	e := Event{Time: c.time, Kind: "restart", Severity: Warning, Host: name}
	switch c.kind {
	case joined, upgraded:
		a.addWave(h, side, wave{changes: []change{c}})
		return
	case reforked:
		e.Kind, e.Severity, e.Text = "refork", Info, fmt.Sprintf("%s reforked (%s)", name, c.detail)
	case workerReplaced:
		e.Text = fmt.Sprintf("%s replaced %s", name, c.detail)
	case missedScrapes:
		e.Text = fmt.Sprintf("%s may have restarted (%s)", name, c.detail)
	default:
		e.Text = fmt.Sprintf("%s restarted (%s)", name, c.detail)
	}
	if side, ok := a.addEvent(h, side, e); ok && e.Kind == "restart" {
		h.restarts[side] = append(h.restarts[side], c)
	}
	if c.kind == restarted {
		a.addWarm(h, side, c, name, name)
	}
}

func (a *analysis) compareRestarts(h *history) Comparison {
	t := a.newCountTest(a.watched(a.window.to))
	var steps [2][]int64
	for side, restarts := range h.restarts {
		for _, c := range restarts {
			steps[side] = append(steps[side], c.step)
		}
		t.count[side] = float64(len(restarts))
	}
	t.separate = t.count
	return a.compareCounts(Comparison{
		Measure: "restarts", Label: "Restarts", Method: "inferred; crashes, deploys and reforks are left out",
		Queries: a.queries(string(fleet.Restarts), string(fleet.Lifetime), string(fleet.Up), string(fleet.Age)),
	}, t, steps)
}
