package alert

import (
	"maps"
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

// Tracker finds the events in a run of looks. ROLL BACK and CANNOT TELL are announced at
// the first look that shows them. Any other verdict has to last first.
type Tracker struct {
	// Refresh is the time between polls. After an outage, the data must be back for two of them.
	Refresh time.Duration
	// Earlier is what was posted by the run whose recording this one continues. It is nil if there was no such run.
	Earlier Posted

	recording string // the last news of it that was announced
	began     time.Time
	results   map[string]*tracked  // by name
	lastCrash map[string]time.Time // by host. Arms share their baseline's hosts

	staleSince time.Time // zero unless an outage has been announced, and its end has not
	backSince  time.Time // zero while the data is away
	recovered  time.Time // when the end of the last outage was announced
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
		t.began, t.results, t.lastCrash = look.Time, map[string]*tracked{}, map[string]time.Time{}
	}
	events := t.events(look)
	for i := range events {
		events[i].stamp(look)
	}
	return events
}

// SeeRecording returns an event if the news of the file of --record has changed. It cannot wait for a verdict.
func (t *Tracker) SeeRecording(look Look, news string) []Event {
	if news == t.recording {
		return nil
	}
	t.recording = news
	e := Event{Kind: Recording, State: look.Report.State(), Text: news}
	e.stamp(look)
	return []Event{e}
}

func (e *Event) stamp(look Look) {
	e.Time, e.Source, e.Simulated = look.Time, look.Report.Source.Name, look.Report.Source.Simulated
}

// InOutage reports whether the last word was that there is no current data.
func (t *Tracker) InOutage() bool { return !t.staleSince.IsZero() }

func (t *Tracker) events(look Look) (events []Event) {
	if look.Trouble != "" {
		t.backSince = time.Time{}
		if !t.InOutage() {
			t.Earlier = nil // the chat now hears CANNOT TELL, so the next verdict is news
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
			f.verdict.announced = "" // the verdict comes with the news, whatever it is
		}
	}
	for _, r := range look.Report.Results {
		f := t.results[r.Name()]
		if f == nil {
			if t.showsRestart(look, r) {
				continue
			}
			f = &tracked{breached: map[string]bool{}, problems: problems{}}
			t.results[r.Name()] = f
			t.newCrashes(r, time.Time{}, t.began) // those from before the watch are no news
			events = append(events, f.resume(look, r, t.Earlier[r.Name()])...)
		}
		events = append(events, f.see(look, r, t.newCrashes(r, t.began.Add(-lateCrash), time.Time{}))...)
	}
	return events
}

// showsRestart reports whether a CANNOT TELL may only be the gap that restarting jitdash left in the recording.
func (t *Tracker) showsRestart(look Look, r model.Result) bool {
	return t.Earlier != nil && r.Verdict.State == model.Unknown && look.Time.Sub(t.began) < recoverySteps*r.Step()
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

// tracked is what has been announced of one result.
type tracked struct {
	verdict  debouncer
	problems problems
	breached map[string]bool // by code, until ROLL BACK is taken back
	// resumedRollBack is set while the checks that are breached may be those that an earlier run posted.
	resumedRollBack bool
	// unposted is the verdict that this run began with, while that is not the one which the chat was last told.
	unposted model.Standing
}

// resume carries on from the verdict that an earlier run posted, if it posted one. It returns the events
// with which any run begins, marked as repeats, unless the verdict has since become an alarm.
func (f *tracked) resume(look Look, r model.Result, posted model.Standing) (events []Event) {
	if posted == "" {
		return nil
	}
	if state := r.Verdict.State; state == posted || !urgent(state) {
		events = f.see(look, r, nil)
	}
	for i := range events {
		events[i].repeat = true
	}
	f.verdict = debouncer{announced: posted, lastKnown: posted, alone: posted == model.OneGroup || posted == model.Warning}
	f.resumedRollBack = posted == model.Worse && r.Verdict.State != model.Worse
	if len(events) > 0 && r.Verdict.State != posted {
		f.unposted = r.Verdict.State
	}
	return events
}

func (f *tracked) see(look Look, r model.Result, crashes []Event) (events []Event) {
	state, previous := r.Verdict.State, f.verdict.announced
	// A crash that ends a pass is one event with it, and not two.
	atOnce := !state.Passes() && previous.Passes() && len(crashes) > 0
	counts := !look.Partial || urgent(state)
	if counts && f.verdict.see(look.Time, r, atOnce) {
		events, f.resumedRollBack, f.unposted = append(events, verdictEvent(r, previous)), false, ""
		if !urgent(state) {
			clear(f.breached)
		}
	}
	for _, c := range r.Checks {
		if c.Standing == model.Breached && !f.breached[c.Code] {
			e := breachEvent(r, c)
			e.repeat = f.resumedRollBack
			f.breached[c.Code], events = true, append(events, e)
		}
	}
	events = append(events, f.problems.see(look.Time, r, len(events) > 0)...)
	if state == model.Worse {
		f.resumedRollBack = false
	}
	// The verdict is back to what the chat was told. That is news only to whoever reads this run's output.
	if counts && f.unposted != "" && state == previous {
		back := verdictEvent(r, f.unposted)
		back.repeat, f.unposted = true, ""
		events = append([]Event{back}, events...)
	}
	return append(events, crashes...)
}

// newCrashes returns the crashes between two times that it has not returned before. A zero time sets no bound.
func (t *Tracker) newCrashes(r model.Result, from, to time.Time) (events []Event) {
	crashes := r.Crashes()
	if crashes == nil {
		return nil
	}
	announced := maps.Clone(t.lastCrash) // two workers of a host can crash in one step
	for _, e := range crashes {
		host := format.Split(r.Split) + " " + e.Host
		if e.Time.After(announced[host]) && e.Time.After(from) && (to.IsZero() || !e.Time.After(to)) {
			t.lastCrash[host], events = e.Time, append(events, crashEvent(r, e))
		}
	}
	return events
}
