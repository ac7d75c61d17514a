package present

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/estimate"
)

// whichArm says what to do with several arms, which come best first. An arm that
// runs in several splits has its most pressing verdict, and is best only if it is so in all.
func whichArm(results []Gist) string {
	var arms []Gist
	for _, g := range results {
		if g.Split != "" {
			g.Reason += in(g.Split)
		}
		i := slices.IndexFunc(arms, func(arm Gist) bool { return arm.Arm == g.Arm })
		if i < 0 {
			arms = append(arms, g)
			continue
		}
		best, tied := arms[i].Best && g.Best, (arms[i].Best || arms[i].Tied) && (g.Best || g.Tied)
		if slices.Index(pressing, g.Verdict) < slices.Index(pressing, arms[i].Verdict) {
			arms[i] = g
		}
		arms[i].Best, arms[i].Tied = best, tied && !best
	}
	var clauses []string
	say := func(template string, applies func(Gist) bool) bool {
		found := slices.DeleteFunc(slices.Clone(arms), func(g Gist) bool { return !applies(g) })
		if len(found) == 0 {
			return false
		}
		var names []string
		for _, g := range found {
			names = append(names, g.Arm)
		}
		reason := found[0].Reason
		if len(found) > 1 {
			reason += " on " + names[0]
		}
		clauses = append(clauses, strings.NewReplacer("{all}", listed(names), "{any}", strings.Join(names, " or "),
			"{reason}", reason, "{safe}", found[0].safe()).Replace(template))
		return true
	}
	is := func(verdict estimate.Outcome) func(Gist) bool {
		return func(g Gist) bool { return g.Verdict == verdict }
	}
	say("roll back {all}: {reason}", is(estimate.Worse))
	say("decide nothing on {all} until this is fixed: {reason}", is(estimate.Unknown))
	best := fmt.Sprintf("go ahead with {all}: it is surely the best of the %d arms, and {safe}", len(arms))
	const faster = "{any} would be faster and {safe}, but no arm is surely the best"
	// Only the first of these that applies is said.
	_ = say(best, func(g Gist) bool { return g.Best }) ||
		say("going ahead with "+faster, func(g Gist) bool { return g.Tied }) ||
		say("going ahead with "+faster, is(estimate.Better)) ||
		say("keep watching {all}: {reason}", is(estimate.Undecided)) ||
		say("expect no gain from {any}", is(estimate.NoChange))
	text := strings.Join(clauses, "; ")
	return strings.ToUpper(text[:1]) + text[1:]
}

var pressing = []estimate.Outcome{
	estimate.Worse, estimate.Unknown, estimate.Undecided, estimate.NoChange, estimate.Better,
}
