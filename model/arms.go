package model

import (
	"slices"

	"jitdash/internal/estimate"
	"jitdash/internal/fleet"
	"jitdash/internal/judge"
)

// rank says how an arm that is Better than the baseline stands among the other arms. It is best if it is surely
// faster than each of them, and tied if it is not and yet none is surely faster. An arm that is to be rolled back
// is no rival, as nobody can ship it. One whose data cannot carry a verdict can be neither beaten nor a winner.
func rank(s *Snapshot, e Experiment) (best, tied bool) {
	for i, rival := range s.Arms {
		if rival == s.Candidate {
			continue
		}
		own := *s
		own.Candidate = rival
		switch judge.Judge(estimate.NewStudy(&own, e.HostSpread), e.budget()).Verdict {
		case estimate.Worse:
			continue
		case estimate.Unknown:
			tied = true
			continue
		}
		switch outcome := against(*s, i, e); {
		case outcome == estimate.Worse:
			return false, false
		case outcome != estimate.Better:
			tied = true
		}
	}
	return !tied, tied
}

// against compares the candidate's deciding mean with that of another arm, which changes places with the baseline.
func against(s fleet.Snapshot, rival int, e Experiment) estimate.Outcome {
	s.Arms = slices.Clone(s.Arms)
	s.Baseline, s.Arms[rival] = s.Arms[rival], s.Baseline
	study := estimate.NewStudy(&s, e.HostSpread)
	return study.Mean(study.Deciding, study.Design.Timed(study.To)).Outcome()
}
