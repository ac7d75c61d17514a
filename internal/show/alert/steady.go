package alert

import (
	"slices"
	"time"

	"jitdash/model"
)

// How many steps a verdict must last before it is told.
const (
	passSteps      = 10  // a pass; twice as many for each that was taken back
	doubtSteps     = 30  // a sign of harm after a pass: longer than a burst of errors blocks a pass
	lapseSteps     = 120 // any other change from a pass, such as an interval that has widened a little
	rollBackSteps  = 15  // anything after ROLL BACK
	recoverySteps  = 3   // anything after CANNOT TELL
	mostTakingBack = 4   // doublings of passSteps
)

func urgent(state model.Standing) bool { return state == model.Worse || state == model.Unknown }

func stepOf(r model.Result) time.Duration { return time.Duration(r.StepSeconds * float64(time.Second)) }

// steady decides when a change of verdict is announced, so that one on the edge is not a stream of messages.
type steady struct {
	told      model.Standing // "" at first
	lastSure  model.Standing // the last that was told, but for CANNOT TELL
	takenBack int            // passes that were told, and did not last

	// Since when the verdict has differed from the told one, has been a pass, and has had a sign of harm.
	awaySince, passSince, doubtSince time.Time
}

// see reports whether the verdict is to be told now.
func (s *steady) see(now time.Time, r model.Result, atOnce bool) bool {
	state, step := r.Verdict.State, stepOf(r)
	suspect := slices.ContainsFunc(r.Checks, func(c model.Finding) bool { return c.Standing == model.Suspect })
	s.doubtSince = since(s.doubtSince, now, suspect)
	s.awaySince, s.passSince = since(s.awaySince, now, state != s.told), since(s.passSince, now, state.Passes())
	lasted := func(start time.Time, steps int) bool {
		return !start.IsZero() && now.Sub(start) >= time.Duration(steps)*step
	}
	sure := passSteps << min(s.takenBack, mostTakingBack)
	var due bool
	switch {
	case state == s.told:
	case s.told == "" || urgent(state) || atOnce:
		due = true
	case s.told == model.Unknown:
		due = lasted(s.awaySince, recoverySteps) && (!state.Passes() || state == s.lastSure || lasted(s.passSince, sure))
	case s.told == model.Worse:
		due = lasted(s.awaySince, rollBackSteps) && (!state.Passes() || lasted(s.passSince, sure))
	case s.told == model.Undecided:
		due = lasted(s.passSince, sure)
	default:
		due = lasted(s.doubtSince, doubtSteps) || lasted(s.awaySince, lapseSteps)
	}
	if due {
		if s.told.Passes() && state != model.Unknown {
			s.takenBack++
		}
		s.told, s.awaySince = state, time.Time{}
		if state != model.Unknown {
			s.lastSure = state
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
