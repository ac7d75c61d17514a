package tui

import (
	"time"

	"jitdash/model"
)

// alerter decides when to ring the bell, and keeps the terminal's title.
type alerter struct {
	states  map[string]model.Standing // by result, as last seen
	crashes map[string]time.Time      // by host, the newest that was announced
	crash   string                    // in the title until the next key
	paused  bool                      // or resumed, with no answer yet
}

// observe reports whether something has just happened that calls for a person.
// A load under way, a pause and a look at the past are the user's own doing.
func (a *alerter) observe(s status) (ring bool) {
	a.paused = s.View.Paused || a.paused && s.Fault == nil && s.Expired(s.now)
	if s.MustChoose || a.paused || s.View.Back > 0 || s.Progress != nil && s.Fault == nil {
		return false
	}
	if a.crashes == nil {
		a.crashes = map[string]time.Time{}
	}
	states := map[string]model.Standing{}
	if s.Report == nil && s.Fault != nil {
		states[""] = model.Unknown
	}
	for _, r := range s.report().Results {
		split := r.Name()
		states[split] = r.Verdict.State
		for _, e := range r.Crashes() {
			host := split + " " + e.Host
			if e.Time.After(a.crashes[host]) {
				a.crashes[host], a.crash, ring = e.Time, "crash", true
				if e.Host != "" {
					a.crash += " on " + e.Host
				}
			}
		}
	}
	for split, state := range states {
		ring = ring || state.NeedsAttention() && state != a.states[split]
	}
	a.states = states
	return ring
}

func (a *alerter) title(s status) string {
	title, _ := s.verdict(s.report().State())
	title += " - jitdash"
	if a.crash != "" {
		title = a.crash + " - " + title
	}
	if s.Source.Simulated {
		title += " (simulated)"
	}
	return clean(title)
}
