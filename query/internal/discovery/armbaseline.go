package discovery

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/query/internal/plan"
)

// findBaseline finds the baseline among the label's values or, as for a setting that only a JIT has, beside them.
// It never guesses: against the wrong baseline, slower reads as FASTER.
func (a armFinder) findBaseline(values []group) (group, error) {
	by := a.by
	served := where(values, func(g group) bool { return len(g.targets) > 0 })
	if running := where(served, func(g group) bool { return g.seen.now() }); len(running) > 1 {
		served = running
	}
	for _, test := range []func(group) bool{
		func(g group) bool {
			label, value := subject(g.Selector)
			// Under a label such as spot or leader, which has two values, false is no baseline.
			isSwitch := len(served) == 2 && strings.HasPrefix(g.name, label+"=") && !hasAny(words(label), jitWords)
			return soundsLikeBaseline(value) && !isSwitch
		},
		func(g group) bool { return !g.claims(candidateWords) },
		func(g group) bool { return g.jitShare() == 0 && !g.claims(candidateWords) },
	} {
		if found := where(served, test); len(found) == 1 && len(served) > 1 && !by.tunesJIT {
			return found[0], nil
		}
	}
	if baseline, ok := baselineBeside(a.application, served); ok {
		return baseline, nil
	}
	if len(values) < 2 {
		return group{}, fmt.Errorf("it has only the value %s\nGive a label that tells the groups apart", list(names(values)))
	}
	example := by.label + `="VALUE"`
	if by.metric != "" || by.byDeployment {
		example = values[0].Bare()
	}
	return group{}, fmt.Errorf("nothing shows which is the baseline among %s\nName it, as in --baseline '%s'",
		list(names(values)), format.Plain(example))
}

// baselineBeside returns the baseline that would be found without arms, if it is sure and none of the groups.
func baselineBeside(a *application, groups []group) (group, bool) {
	proposals := a.proposals()
	if len(proposals) == 0 {
		return group{}, false
	}
	baseline := proposals[0].baseline
	sure := !slices.ContainsFunc(proposals[0].others, func(g group) bool { return !g.claims(candidateWords) })
	beside := where(groups, func(g group) bool { return !overlap(g.hosts(a), baseline.hosts(a)) })
	label, _ := subject(baseline.Selector)
	among := slices.ContainsFunc(groups, func(g group) bool { own, _ := subject(g.Selector); return own == label })
	return baseline, sure && !among && len(beside) > 0
}

// isBaseline reports whether a value of the arms' label is the baseline's, and so no arm.
func (a armFinder) isBaseline(value, baseline group) bool {
	by := a.by
	label, text := subject(value.Selector)
	switch {
	case value.is(baseline):
		return true
	case baseline.Metric == by.metric && baseline.Matchers.Mention(label) && !by.byDeployment:
		return baseline.Matchers.Keep(func(name string) bool { return name == label }).Match(plan.Labels{label: text})
	case baseline.Metric != "" && by.metric != "":
		return false // a master without the JIT puts its host in both
	}
	return len(value.targets) > 0 && a.within(value, baseline.Selector)
}
