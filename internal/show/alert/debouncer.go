package alert

import (
	"slices"
	"time"

	"jitdash/model"
)

// How many steps a verdict must last before it is announced.
const (
	passSteps      = 10  // a pass; twice as many for each that was retracted
	suspectSteps   = 30  // a sign of harm after a pass: longer than a burst of errors blocks a pass
	afterPassSteps = 120 // any other change from a pass, such as an interval that has widened a little
	rollBackSteps  = 15  // anything after ROLL BACK or WARNING
	recoverySteps  = 3   // anything after CANNOT TELL
	mostDoublings  = 4   // of passSteps
)

func urgent(state model.Standing) bool { return state.NeedsAttention() }

// debouncer decides when a change of verdict is announced, so that one on the edge is not a stream of messages.
type debouncer struct {
	announced model.Standing // "" at first
	lastKnown model.Standing // the last that was announced, but for CANNOT TELL
	retracted int            // passes that were announced, and did not last
	alone     bool           // the announced verdict was of one group

	// Since when the verdict has differed from the announced one, has been a pass, and has had a sign of harm.
	changedSince, passSince, suspectSince time.Time
}

// see reports whether the verdict is to be announced now.
func (s *debouncer) see(now time.Time, r model.Result, atOnce bool) bool {
	state, step := r.Verdict.State, r.Step()
	suspect := slices.ContainsFunc(r.Checks, func(c model.Finding) bool { return c.Standing == model.Suspect })
	s.suspectSince = since(s.suspectSince, now, suspect)
	s.changedSince = since(s.changedSince, now, state != s.announced)
	s.passSince = since(s.passSince, now, state.Passes())
	lasted := func(start time.Time, steps int) bool {
		return !start.IsZero() && now.Sub(start) >= time.Duration(steps)*step
	}
	passWait := passSteps << min(s.retracted, mostDoublings)
	noNewPass := !state.Passes() || lasted(s.passSince, passWait)
	var due bool
	switch {
	case state == s.announced:
	case s.announced == "" || urgent(state) || atOnce:
		due = true
	case s.announced != model.Unknown && r.Alone() && !s.alone: // a comparison has ended
		due = true
	case s.announced != model.Unknown && !r.Alone() && s.alone: // one has begun, or hosts change one by one
		due = lasted(s.changedSince, recoverySteps)
	case s.announced == model.Unknown:
		due = lasted(s.changedSince, recoverySteps) && (noNewPass || state == s.lastKnown)
	case s.announced == model.Worse, s.announced == model.Warning:
		due = lasted(s.changedSince, rollBackSteps) && noNewPass
	case s.announced == model.Undecided:
		due = lasted(s.passSince, passWait)
	default:
		due = lasted(s.suspectSince, suspectSteps) || lasted(s.changedSince, afterPassSteps)
	}
	if due {
		s.alone = r.Alone()
		if s.announced.Passes() && state != model.Unknown && !s.alone {
			s.retracted++
		}
		s.announced, s.changedSince = state, time.Time{}
		if state != model.Unknown {
			s.lastKnown = state
		}
	}
	return due
}

// since returns when something began to hold, or the zero time if it does not.
func since(start, now time.Time, holds bool) time.Time {
	if !holds {
		return time.Time{}
	} else if start.IsZero() {
		return now
	}
	return start
}
