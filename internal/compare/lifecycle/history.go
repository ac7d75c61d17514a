package lifecycle

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

// Frame is what a History needs to know of the comparison.
type Frame struct {
	Window  fleet.Span
	Deploy  fleet.Span // the steps in which a deploy that is being compared took place, if there is one
	Settled int64      // a deploy after this step is not the one that began the comparison
	Swaps   bool       // hosts change sides by design, which is no later deploy
	Running []int      // the sides whose hosts are read
	// SideAt returns the side to which a step of such a side's hosts belongs.
	SideAt func(side int, step int64) int
}

// The kinds of event. The values are those of the JSON report.
const (
	CrashEvent   = "crash"
	DeployEvent  = "deploy"
	RestartEvent = "restart"
	ReforkEvent  = "refork"
	SwitchEvent  = "switch"
	FuseEvent    = "fuse"
	WarmEvent    = "warm"
)

// Event is something that happened within the window.
type Event struct {
	Kind  string
	Time  time.Time
	Side  int
	Wave              // the changes behind it; none for a crash, or for a deploy of which the hosts showed no sign
	Crash fleet.Crash // for a CrashEvent
	Fuse  fleet.Fuse  // for a FuseEvent
}

// History is what happened to the hosts within the window.
type History struct {
	Events    []Event     // oldest first
	Redeploys [2][]Wave   // of each side, after the comparison had begun; oldest first
	Restarts  [2][]Change // that no crash, deploy or refork explains

	view  *fleet.View
	frame Frame
}

// NewHistory reads the events of both sides.
func NewHistory(v *fleet.View, frame Frame) *History {
	h := &History{view: v, frame: frame}
	for _, side := range frame.Running {
		h.read(side)
	}
	for _, f := range v.Fuses {
		h.add(Event{Kind: FuseEvent, Time: f.Time, Side: fleet.Candidate, Fuse: f})
	}
	marked := func(e Event) bool { return e.Kind == DeployEvent && frame.Deploy.Holds(v.StepAt(e.Time)) }
	if frame.Deploy.Steps() > 0 && !slices.ContainsFunc(h.Events, marked) {
		h.add(Event{Kind: DeployEvent, Time: v.Deploy.UTC(), Side: fleet.Candidate})
	}
	slices.SortStableFunc(h.Events, func(x, y Event) int { return x.Time.Compare(y.Time) })
	return h
}

// LastRedeploy returns when the last deploy of either side began, or the zero time.
func (h *History) LastRedeploy() (last time.Time) {
	for _, w := range slices.Concat(h.Redeploys[:]...) {
		if w.Start().After(last) {
			last = w.Start()
		}
	}
	return last
}

func (h *History) read(side int) {
	r, g := newReader(h.view.Snapshot), h.view.Sides[side]
	for _, c := range g.Crashes {
		for range c.Count {
			h.add(Event{Kind: CrashEvent, Time: r.Time(c.Step), Side: side, Crash: c})
		}
	}
	changes, planned := r.unexplained(g), map[Change]bool{}
	for _, w := range r.waves(g, changes) {
		onlyNew := !slices.ContainsFunc(w.Changes, func(c Change) bool { return c.Kind < Joined })
		anyNew := slices.ContainsFunc(w.Changes, func(c Change) bool { return c.Kind == Joined })
		if w.Deploy || onlyNew || h.frame.Deploy.Holds(w.Changes[0].Step) {
			h.addWave(side, w)
			for _, c := range w.Changes {
				// A deploy restarts a host or replaces it. One that restarted and was then replaced had failed.
				end := w.Changes[len(w.Changes)-1].Step + r.near() + fleet.CurrentSteps
				planned[c] = c.Kind >= Joined || !anyNew || c.Host.PresentAt(min(end, r.To))
			}
		}
	}
	for _, c := range changes {
		if !planned[c] && !h.view.HasMoved(c.Host, side, c.Step+r.near()) {
			h.addChange(side, c)
		}
	}
}

// add keeps an event that falls within the window.
func (h *History) add(e Event) {
	step := h.view.StepAt(e.Time)
	e.Side = h.frame.SideAt(e.Side, step)
	if !h.frame.Window.Holds(step) {
		return
	}
	h.Events = append(h.Events, e)
	if e.Kind == RestartEvent {
		h.Restarts[e.Side] = append(h.Restarts[e.Side], e.Changes...)
	}
}

func (h *History) addWave(side int, w Wave) {
	first := w.Changes[0]
	twin := h.view.Sides[1-side].Hosts[first.Host.Name]
	swap := h.frame.Swaps && twin != nil && twin.Signals[fleet.Requests].Has(first.Step-fleet.CurrentSteps)
	if w.Deploy && !swap && first.Step > h.frame.Settled {
		h.Redeploys[side] = append(h.Redeploys[side], w)
	}
	// The deploy that is being compared is one, however few hosts it reached.
	w.Deploy = w.Deploy || h.frame.Deploy.Holds(w.Changes[0].Step)
	h.add(Event{Kind: DeployEvent, Time: w.Start(), Side: side, Wave: w})
	h.addWarm(side, w)
}

// addWarm marks the end of the warm-up that a wave began, if it began one.
func (h *History) addWarm(side int, w Wave) {
	last := w.Changes[len(w.Changes)-1]
	if until := last.Host.WarmUntil(last.Step); until > last.Step {
		h.add(Event{Kind: WarmEvent, Time: h.view.Time(until), Side: side, Wave: w})
	}
}

func (h *History) addChange(side int, c Change) {
	alone := Wave{Changes: []Change{c}}
	switch c.Kind {
	case Joined, Upgraded:
		h.addWave(side, alone)
	case Switched:
		if c.Fact != fleet.FuseBlown { // which is an event of its own
			h.add(Event{Kind: SwitchEvent, Time: c.Time, Side: side, Wave: alone})
		}
	case Reforked:
		h.add(Event{Kind: ReforkEvent, Time: c.Time, Side: side, Wave: alone})
	default:
		h.add(Event{Kind: RestartEvent, Time: c.Time, Side: side, Wave: alone})
	}
	if c.Kind == Restarted {
		h.addWarm(side, alone)
	}
}
