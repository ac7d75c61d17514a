package judge

import (
	"slices"
	"testing"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
)

func TestAGuardrailSaysMoreThanItsFigure(t *testing.T) {
	for _, c := range []struct {
		measure figure.Measure
		outcome estimate.Outcome
		check   Standing
		want    figure.Standing
	}{
		{figure.ErrorRate, estimate.Undecided, Breached, figure.Worse},
		{figure.ErrorRate, estimate.Undecided, Waiting, figure.Unclear},
		{figure.Crashes, estimate.Undecided, Suspect, figure.Suspect},
		{figure.Memory, estimate.Worse, OK, figure.InBudget},
		{figure.Memory, estimate.Worse, Breached, figure.OverBudget},
		{figure.RubyTime, estimate.Better, Breached, figure.Better},
	} {
		j := Judgement{Checks: make([]Check, len(rules))}
		for i := range j.Checks {
			j.Checks[i].Standing = c.check
		}
		if got := j.Standing(estimate.Comparison{Measure: c.measure, Outcome: c.outcome}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestMemoryIsNotInBudgetOnItsWayToALimit(t *testing.T) {
	j := Judgement{Checks: make([]Check, len(rules))}
	j.Checks[slices.Index(Codes(), MemoryLimit)].Standing = Suspect
	if got := j.Standing(estimate.Comparison{Measure: figure.Memory, Outcome: estimate.Worse}); got != figure.Suspect {
		t.Error(got)
	}
}
