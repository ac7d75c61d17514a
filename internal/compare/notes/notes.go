// Package notes finds what is worth knowing beside the verdict, and never changes it: crashes, hosts that
// stand out, and whatever makes the comparison unfair. Each note is one function, with its code and its sentence.
package notes

import (
	"cmp"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// candidateFirst is the order in which the sides are spoken of.
var candidateFirst = []int{candidate, baseline}

// comparison is all that is known of one comparison.
type comparison struct {
	study     *estimate.Study
	judgement *judge.Judgement
	result    *result.Result // with its figures, its verdict and its JIT
	words     result.Wording
}

// Fill adds the notes and the events to a result, and marks the hosts that stand out.
func Fill(r *result.Result, s *estimate.Study, j *judge.Judgement, e judge.Experiment) {
	c := comparison{s, j, r, s.Design.Wording()}
	r.Events = events(c)
	hostNotes := diagnoseHosts(c, e)
	// Among notes of one standing, the earlier is told first.
	if s.Alone {
		r.Notes = result.MostUrgentFirst(slices.Concat(
			crashes(c), hostNotes, j.PartialData(), dataHoles(c), bucketLayout(c), routesLeftOut(c), idleIgnores(c),
			jitWarnings(c), jitStatsMissing(c), restarts(c), notWatched(c), crashesMissing(c),
			splitProblems(c), splitShare(c), fromPolling(c),
		))
		return
	}
	r.Notes = result.MostUrgentFirst(slices.Concat(
		crashes(c), silentGroups(c), hostNotes,
		j.PartialData(), dataHoles(c), j.HostsLeft(),
		jitInCandidate(c), jitInBaseline(c), ageGap(c), unevenLoad(c), routeMix(c), oneSidedRoutes(c), bucketLayout(c),
		routesLeftOut(c), idleIgnores(c), partlyCovered(c), workerCounts(c),
		jitWarnings(c), jitStatsMissing(c), restarts(c), laterDeploy(c),
		notWatched(c), crashesMissing(c), rubyTimeMissing(c), warmingUp(c),
		splitProblems(c), splitShare(c),
		s.DesignNotes(), fromPolling(c),
	))
}

// note returns one note, as a list. Its text is formatted as by fmt.Sprintf.
func note(code string, standing result.Standing, text string, args ...any) []result.Finding {
	return []result.Finding{result.Newf(code, standing, text, args...)}
}

// addToCheck gives a detail to a check that objects, and reports whether it does.
// A note on the same thing is then a repeat.
func (c comparison) addToCheck(code, detail string) bool {
	for i, check := range c.result.Checks {
		if check.Code == code && check.Standing.NeedsAttention() {
			c.result.Checks[i].Detail = cmp.Or(check.Detail, detail)
			return true
		}
	}
	return false
}

// fromPolling passes on what discovery and polling said, but for the faults, which have a check.
func fromPolling(c comparison) []result.Finding {
	isFault := func(f result.Finding) bool { return f.Standing == result.CannotTell }
	return slices.DeleteFunc(slices.Clone(c.study.Findings), isFault)
}
