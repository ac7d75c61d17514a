package watch

import (
	"slices"
	"time"

	"jitdash/model"
)

const mostChanges = 200

// verdictLog remembers when the verdict changed, for each result by its name.
type verdictLog map[string]*verdictHistory

type verdictHistory struct {
	state  model.Standing
	events []model.Event
}

// observe notes a report's verdicts. The first time, it works out those that came before.
func (l *verdictLog) observe(report *model.Report, snapshots []*model.Snapshot, e model.Experiment) {
	if *l == nil {
		*l = verdictLog{}
	}
	for i, r := range report.Results {
		name := r.Name()
		if (*l)[name] == nil && r.Alone() {
			(*l)[name] = &verdictHistory{} // its past is in its other events
		} else if (*l)[name] == nil {
			past := &verdictHistory{}
			for at, state := range model.Replay(snapshots[i], e) {
				// A window's first steps may have too little to go on, which is no change.
				if at.Before(r.Window.End) && (past.state != "" || state != model.Unknown) {
					past.see(at, state, nil)
				}
			}
			(*l)[name] = past
		}
		(*l)[name].see(r.Window.End, r.Verdict.State, r.Verdict.Reasons)
	}
}

func (h *verdictHistory) see(at time.Time, state model.Standing, reasons []string) {
	if h.state != "" && state != h.state {
		text := h.state.Headline() + " became " + state.Headline()
		event := model.Event{Time: at, Kind: "verdict", Severity: model.Info, Text: text, Verdict: state}
		if len(reasons) > 0 {
			event.Text += ": " + reasons[0]
		}
		switch state {
		case model.Worse:
			event.Severity = model.Alarm
		case model.Unknown:
			event.Severity = model.Warning
		}
		h.events = append(h.events[max(len(h.events)-mostChanges, 0):], event)
	}
	h.state = state
}

// addTo puts the changes within each result's window among its events.
func (l verdictLog) addTo(report *model.Report) {
	for i := range report.Results {
		r := &report.Results[i]
		h := l[r.Name()]
		if h == nil {
			continue
		}
		for _, event := range h.events {
			if !event.Time.Before(r.Window.Start) && !event.Time.After(r.Window.End) {
				r.Events = append(r.Events, event)
			}
		}
		slices.SortStableFunc(r.Events, func(a, b model.Event) int { return a.Time.Compare(b.Time) })
	}
}
