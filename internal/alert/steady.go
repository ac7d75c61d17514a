package alert

import (
	"time"

	"jitdash/model"
)

// How many steps a verdict must last before it is told.
const (
	passSteps      = 10 // a pass; twice as many for each that was taken back
	doubtSteps     = 30 // KEEP WATCHING after a pass: longer than a burst of errors holds a pass back
	rollBackSteps  = 15 // anything after ROLL BACK
	recoverySteps  = 3  // anything after CANNOT TELL
	mostTakingBack = 4  // doublings of passSteps
)

func urgent(state model.State) bool { return state == model.Worse || state == model.Unknown }
func passes(state model.State) bool { return state == model.Better || state == model.NoChange }

// steady decides when a change of verdict is told.
type steady struct {
	told      model.State // "" at first
	lastSure  model.State // the last that was told, but for CANNOT TELL
	takenBack int         // passes that were told, and did not last

	awaySince, passSince time.Time // since when the verdict has differed from the told one, and has been a pass
}

// see reports whether the verdict is to be told now.
func (s *steady) see(now time.Time, step time.Duration, state model.State, atOnce bool) bool {
	s.awaySince, s.passSince = since(s.awaySince, now, state != s.told), since(s.passSince, now, passes(state))
	lasted := func(start time.Time, steps int) bool { return now.Sub(start) >= time.Duration(steps)*step }
	sure := passSteps << min(s.takenBack, mostTakingBack)
	var due bool
	switch {
	case state == s.told:
	case s.told == "" || urgent(state) || atOnce:
		due = true
	case s.told == model.Unknown:
		due = lasted(s.awaySince, recoverySteps) && (!passes(state) || state == s.lastSure || lasted(s.passSince, sure))
	case s.told == model.Worse:
		due = lasted(s.awaySince, rollBackSteps) && (!passes(state) || lasted(s.passSince, sure))
	case s.told == model.Undecided:
		due = lasted(s.passSince, sure)
	default:
		due = lasted(s.awaySince, max(doubtSteps, sure))
	}
	if due {
		if passes(s.told) && state != model.Unknown {
			s.takenBack++
		}
		if s.told, s.awaySince = state, (time.Time{}); state != model.Unknown {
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
