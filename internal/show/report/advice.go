package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// whatToDo puts the verdict into words. The results come with the most urgent first or, if they are arms, the best.
func whatToDo(results []model.Result) string {
	r, words := results[0], results[0].Wording()
	if r.Arm != "" {
		return whichArm(results)
	}
	same := where(results, func(other model.Result) bool { return other.Verdict.State == r.Verdict.State })
	splits, because := "", ": "+mainCause(r)
	if strings.Count(because, ": ") > 1 {
		because = ". " + mainCause(r)
	}
	if len(same) < len(results) {
		splits = inSplits(same...)
	}
	if len(same) > 1 {
		because += inSplits(r)
	}
	switch r.Verdict.State {
	case model.Worse:
		return "Roll back " + words.Subject + splits + because
	case model.Undecided:
		return "Keep watching, and go no further yet" + splits + because
	case model.Better:
		return words.GoAhead + ": it is faster" + splits + ", and " + noHarm(r)
	case model.NoChange:
		return "No gain has been shown, so keep " + words.Subject + " only if it is worth its cost for another reason: " +
			"it is surely not 5% slower, and " + noHarm(r)
	}
	return "Decide nothing" + splits + " until this is fixed" + because
}

// mainCause returns what the most urgent check found.
func mainCause(r model.Result) string {
	if blocking := r.Blocking(); len(blocking) > 0 {
		return strings.TrimSuffix(blocking[0].Text, ".")
	}
	return "there is no data"
}

func noHarm(r model.Result) string {
	var doubts []string
	if unwatched := r.Unwatched(); unwatched != nil {
		doubts = append(doubts, format.List(unwatched)+" could not be checked")
	}
	if r.JobsUnproved != "" {
		doubts = append(doubts, r.JobsUnproved)
	}
	if doubts == nil {
		return "no check has found harm"
	}
	return "no check has found harm, though " + strings.Join(doubts, ", and ")
}

// whichArm says what to do with several arms, which come best first.
func whichArm(results []model.Result) string {
	arms := result.ArmsAcrossSplits(results)
	at := func(state model.Standing) []model.Result {
		return where(arms, func(r model.Result) bool { return r.Verdict.State == state })
	}
	var clauses []string
	if worse := at(model.Worse); len(worse) > 0 {
		clauses = append(clauses, "roll back "+format.List(armNames(worse))+": "+armCause(worse))
	}
	if unknown := at(model.Unknown); len(unknown) > 0 {
		clauses = append(clauses,
			"decide nothing on "+format.List(armNames(unknown))+" until this is fixed: "+armCause(unknown))
	}
	best, faster := where(arms, model.Result.IsBest), where(arms, func(r model.Result) bool { return r.Tied })
	if len(faster) == 0 {
		faster = at(model.Better)
	}
	switch undecided, same := at(model.Undecided), at(model.NoChange); {
	case len(best) > 0:
		clauses = append(clauses, fmt.Sprintf("go ahead with %s: it is clearly the best of the %d arms, and %s",
			best[0].Arm, len(arms), noHarm(best[0])))
	case len(faster) > 0:
		clauses = append(clauses, fmt.Sprintf("going ahead with %s would be faster and %s, but no arm is clearly the best",
			strings.Join(armNames(faster), " or "), noHarm(faster[0])))
	case len(same) > 0:
		clauses = append(clauses, "no gain has been shown for "+strings.Join(armNames(same), " or ")+
			", but "+noHarm(same[0]))
	case len(undecided) > 0:
		clauses = append(clauses, "keep watching "+format.List(armNames(undecided))+": "+armCause(undecided))
	}
	return capitalised(strings.Join(clauses, "; ")) + heldBack(arms)
}

// heldBack says why some arms must wait, if others pass. It begins with the fastest arm if that is one of them.
func heldBack(arms []model.Result) (text string) {
	if !slices.ContainsFunc(arms, func(r model.Result) bool { return r.Verdict.State.Passes() }) {
		return ""
	}
	waiting := where(arms, func(r model.Result) bool { return r.Verdict.State == model.Undecided })
	if fastest, found := result.PassedOver(arms); found && fastest.Verdict.State == model.Undecided {
		text = ". The fastest arm, " + fastest.Arm + ", is held back: " + armCause([]model.Result{fastest})
		waiting = where(waiting, func(r model.Result) bool { return r.Arm != fastest.Arm })
	}
	if len(waiting) > 0 {
		text += ". Keep watching " + format.List(armNames(waiting)) + ": " + armCause(waiting)
	}
	return text
}

func armNames(arms []model.Result) (names []string) {
	for _, r := range arms {
		names = append(names, r.Arm)
	}
	return names
}

// armCause gives the main cause of each arm's verdict.
func armCause(arms []model.Result) string {
	var causes []string
	for _, r := range arms {
		cause := mainCause(r) + inSplits(r)
		if len(arms) > 1 {
			cause += " on " + r.Arm
		}
		causes = append(causes, cause)
	}
	return format.Some(causes)
}

// capitalised is for the report's own words, which begin with an ASCII letter.
func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// sentence ends a text with one full stop.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
