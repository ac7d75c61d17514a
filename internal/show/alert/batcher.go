package alert

import (
	"slices"
	"time"

	"jitdash/model"
)

// crashQuiet is how long further crashes are gathered after one has been sent.
const crashQuiet = 30 * time.Minute

// Batcher gathers events into messages. The events of one look go together, and at once.
// Only crashes that follow a crash wait: for the next message, or half an hour at most.
// That a watch begins at KEEP WATCHING or ONE GROUP is no news, and nor is what an earlier run has posted.
type Batcher struct {
	held      []Event
	lastCrash time.Time // when one was last sent
}

// Add takes the events of a look, which may be none, and returns a message's, or nil.
func (b *Batcher) Add(now time.Time, events []Event) []Event {
	events = slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.repeat })
	isNews := func(e Event) bool {
		return e.Kind != Verdict || e.Previous != "" || e.State != model.Undecided && e.State != model.OneGroup
	}
	if !slices.ContainsFunc(events, isNews) {
		events = nil
	}
	b.held = append(b.held, events...)
	if now.Sub(b.lastCrash) < crashQuiet && !slices.ContainsFunc(events, func(e Event) bool { return e.Kind != Crash }) {
		return nil
	}
	if slices.ContainsFunc(b.held, func(e Event) bool { return e.Kind == Crash }) {
		b.lastCrash = now
	}
	return b.Flush()
}

// Flush returns the events that are held back.
func (b *Batcher) Flush() (events []Event) {
	events, b.held = b.held, nil
	return events
}
