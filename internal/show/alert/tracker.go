package alert

import (
	"maps"
	"slices"
	"time"

	"jitdash/internal/format"
	"jitdash/model"
)

// Look is a report as it stood at one moment.
type Look struct {
	Time    time.Time
	Report  model.Report
	Trouble string // why there is no current data, or ""
	// Partial is set for a report on only the last part of the experiment. It can raise an alarm, and end none.
	Partial bool
}

// Tracker finds the events in a run of looks. ROLL BACK and CANNOT TELL are told at
// the first look that shows them. Any other verdict has to last before it is told.
type Tracker struct {
	// Refresh is the time between polls. After an outage, the data must be back for two of them.
	Refresh time.Duration

	began     time.Time
	results   map[string]*followed // by name
	lastCrash map[string]time.Time // by host. Arms share their baseline's hosts

	staleSince time.Time // zero unless an outage has been told, and its end has not
	backSince  time.Time // zero while the data is away
	recovered  time.Time // when the end of the last outage was told
}

const (
	// An outage this soon after the last is a relapse, and must then be over for as long.
	relapse = 10 * time.Minute
	// lateCrash is how long after a crash it may first show.
	lateCrash = 5 * time.Minute
)

// See returns the events that a look brings. Time alone can bring one, so it wants the same look again and again.
func (t *Tracker) See(look Look) []Event {
	if t.results == nil {
		t.began, t.results, t.lastCrash = look.Time, map[string]*followed{}, map[string]time.Time{}
	}
	events := t.events(look)
	for i := range events {
		e := &events[i]
		e.Time, e.Source, e.Simulated = look.Time, look.Report.Source.Name, look.Report.Source.Simulated
	}
	return events
}

// InOutage reports whether the last word was that there is no current data.
func (t *Tracker) InOutage() bool { return !t.staleSince.IsZero() }

func (t *Tracker) events(look Look) (events []Event) {
	if look.Trouble != "" {
		if t.backSince = (time.Time{}); t.staleSince.IsZero() {
			t.staleSince, events = look.Time, []Event{staleEvent(look.Trouble)}
		}
		return events
	}
	if t.InOutage() {
		if !t.outageIsOver(look) {
			return nil
		}
		events = append(events, freshEvent(look.Report.State(), t.backSince.Sub(t.staleSince)))
		t.staleSince, t.recovered = time.Time{}, look.Time
		for _, f := range t.results {
			f.verdict.told = "" // the verdict comes with the news, whatever it is
		}
	}
	for _, r := range look.Report.Results {
		f := t.results[r.Name()]
		if f == nil {
			f = &followed{breached: map[string]bool{}}
			t.results[r.Name()] = f
			t.newCrashes(r, time.Time{}, t.began) // those from before the watch are no news
		}
		events = append(events, f.see(look, r, t.newCrashes(r, t.began.Add(-lateCrash), time.Time{}))...)
	}
	return events
}

func (t *Tracker) outageIsOver(look Look) bool {
	if t.backSince.IsZero() {
		t.backSince = look.Time
	}
	wait := 2 * t.Refresh
	if t.staleSince.Sub(t.recovered) < relapse {
		wait = relapse
	}
	return look.Report.State() == model.Worse || look.Time.Sub(t.backSince) >= wait
}

// followed is what has been told of one result.
type followed struct {
	verdict  steady
	breached map[string]bool // by code, until ROLL BACK is taken back
}

func (f *followed) see(look Look, r model.Result, crashes []Event) (events []Event) {
	state, previous := r.Verdict.State, f.verdict.told
	// A crash that ends a pass is one event with it, and not two.
	atOnce := !passes(state) && passes(previous) && len(crashes) > 0
	if (!look.Partial || urgent(state)) && f.verdict.see(look.Time, r, atOnce) {
		if events = append(events, verdictEvent(r, previous)); !urgent(state) {
			clear(f.breached)
		}
	}
	for _, c := range r.Checks {
		if c.Standing == model.Breached && !f.breached[c.Code] {
			f.breached[c.Code], events = true, append(events, breachEvent(r, c))
		}
	}
	return append(events, crashes...)
}

// newCrashes returns the crashes between two times that it has not returned before. A zero time sets no bound.
func (t *Tracker) newCrashes(r model.Result, from, to time.Time) (events []Event) {
	isCrash := func(e model.Event) bool { return e.Kind == string(Crash) }
	if !slices.ContainsFunc(r.Events, isCrash) {
		return nil
	}
	told := maps.Clone(t.lastCrash) // two workers of a host can crash in one step
	for _, e := range r.Events {
		host := format.Split(r.Split) + " " + e.Host
		if isCrash(e) && e.Time.After(told[host]) && e.Time.After(from) && (to.IsZero() || !e.Time.After(to)) {
			t.lastCrash[host], events = e.Time, append(events, crashEvent(r, e))
		}
	}
	return events
}
