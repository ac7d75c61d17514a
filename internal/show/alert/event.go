// Package alert turns a run of reports into the events that a person should hear of, and
// those into messages. It does no I/O and reads no clock, so that the calibration can run it.
package alert

import (
	"slices"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// Kind says what happened. The values are those of jitdash watch's JSON.
type Kind string

// The kinds.
const (
	Verdict Kind = "verdict"
	Breach  Kind = "breach"
	Warning Kind = "warning" // a check of one group is suspect
	JIT     Kind = "jit"     // a finding of the JIT needs attention
	Crash   Kind = "crash"
	Stale   Kind = "stale"
	Fresh   Kind = "fresh"
	// Recording is trouble with the file of --record, or its end.
	Recording Kind = "recording"
	// Command is news of the command of --on-rollback.
	Command Kind = "command"
)

// Event is one thing that happened. Label values in it are raw.
type Event struct {
	Time     time.Time         `json:"time"`
	Kind     Kind              `json:"kind"`
	State    model.Standing    `json:"state"` // the verdict at that time
	Previous model.Standing    `json:"previous,omitempty"`
	Split    map[string]string `json:"split,omitempty"`
	Arm      string            `json:"arm,omitempty"`
	Check    string            `json:"check,omitempty"`
	Side     string            `json:"side,omitempty"`
	Host     string            `json:"host,omitempty"`
	Text     string            `json:"text"`

	Outcome  Outcome `json:"outcome,omitempty"`
	ExitCode *int    `json:"exit_code,omitempty"`

	Source    string `json:"source"`
	Simulated bool   `json:"simulated"`

	result string // the name of the result that it is about
	repeat bool   // an earlier run has posted it
}

// StillTrue reports whether an event describes the present, given those that came after it. A crash never does.
func (e Event) StillTrue(later []Event) bool {
	return e.Kind != Crash && e.Kind != Fresh && !slices.ContainsFunc(later, func(next Event) bool {
		switch e.Kind {
		case Stale:
			return next.Kind == Fresh
		case Recording:
			return next.Kind == Recording
		}
		return next.Kind == Verdict && next.result == e.result
	})
}

// Posted holds the last verdict that reached the chat, by the result's name.
type Posted map[string]model.Standing

// Add takes note of a message that was delivered.
func (p Posted) Add(events []Event) {
	for _, e := range events {
		switch e.Kind {
		case Verdict:
			p[e.result] = e.State
		case Stale:
			for result := range p {
				p[result] = model.Unknown
			}
		}
	}
}

// about returns an event of one result. Its text is a headline, the result's name if it has one, and a detail.
func about(r model.Result, kind Kind, headline, detail string) Event {
	if name := r.Name(); name != "" {
		headline += " for " + name
	}
	if detail != "" {
		headline += ": " + detail
	}
	return Event{Kind: kind, State: r.Verdict.State, Split: r.Split, Arm: r.Arm, Text: headline, result: r.Name()}
}

func verdictEvent(r model.Result, previous model.Standing) Event {
	headline := r.Verdict.State.Headline()
	if previous != "" {
		headline += " (was " + previous.Headline() + ")"
	}
	why := r.Verdict.Why()
	if r.Ended != nil && why != r.Ended.Text && previous != model.OneGroup && previous != model.Warning {
		why += ". " + r.Ended.Text
	}
	if r.Alone() && previous == "" {
		why += ". " + r.HowToCompare
	}
	e := about(r, Verdict, headline, why)
	e.Previous = previous
	return e
}

func breachEvent(r model.Result, c model.Finding) Event {
	e := about(r, Breach, "Breached check "+c.Title, c.Text)
	e.Check = c.Code
	return e
}

func crashEvent(r model.Result, crash model.Event) Event {
	if crash.Side == result.Sides[0] {
		r.Arm = "" // the baseline is every arm's
	}
	headline := "Crash in the " + crash.Side
	if crash.HalfUnknown || r.Alone() {
		headline = "Crash"
	}
	e := about(r, Crash, headline, crash.Text+" at "+format.Clock(crash.Time, time.UTC))
	e.Side, e.Host = crash.Side, crash.Host
	return e
}

func staleEvent(trouble string) Event {
	return Event{Kind: Stale, State: model.Unknown, Text: model.Unknown.Headline() + ": no current data: " + trouble}
}

func freshEvent(state model.Standing, outage time.Duration) Event {
	return Event{Kind: Fresh, State: state, Text: "The data is back after " + format.Duration(outage)}
}
