package model

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
)

// rank says how an arm that is Better than the baseline stands among the other arms. It is best if it is clearly
// faster than each of them, and tied if it is not and yet none is clearly faster. An arm that is to be rolled back
// is no rival, as nobody can ship it. One whose data cannot support a verdict can be neither beaten nor a winner.
func rank(s *Snapshot, e Experiment) (best, tied bool) {
	var slower, level []*fleet.Group
	for i, rival := range s.Arms {
		if rival == s.Candidate {
			continue
		}
		switch against(*s, i, e) {
		case Better:
			slower = append(slower, rival)
		case Worse:
			verdict := verdictOf(*s, rival, e)
			if verdict != Worse && verdict != Unknown {
				return false, false
			}
			tied = tied || verdict == Unknown
		default:
			level = append(level, rival)
		}
	}
	// The rivals' own verdicts come last, as they cost the most and one of them often settles it.
	tied = tied ||
		slices.ContainsFunc(level, func(rival *fleet.Group) bool { return verdictOf(*s, rival, e) != Worse }) ||
		slices.ContainsFunc(slower, func(rival *fleet.Group) bool { return verdictOf(*s, rival, e) == Unknown })
	return !tied, tied
}

// verdictOf judges another arm against the baseline.
func verdictOf(s fleet.Snapshot, arm *fleet.Group, e Experiment) Standing {
	s.Candidate = arm
	return judge.Judge(e.Study(&s), e).Verdict
}

// against compares the candidate's deciding mean with that of another arm, which changes places with the baseline.
func against(s fleet.Snapshot, rival int, e Experiment) Standing {
	s.Arms = slices.Clone(s.Arms)
	s.Baseline, s.Arms[rival] = s.Arms[rival], s.Baseline
	study := e.Study(&s)
	return study.Mean(study.Deciding, study.Design.Timed(study.To)).Outcome()
}
