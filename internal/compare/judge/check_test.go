package judge

import (
	"testing"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

func TestACheckSaysMoreThanItsFigure(t *testing.T) {
	for _, c := range []struct {
		check              *check
		found              result.Standing
		measure            figure.Measure
		outcome, was, want result.Standing
	}{
		{errorRate, result.Breached, figure.ErrorRate, result.Undecided, result.Unclear, result.Worse},
		{errorRate, result.Waiting, figure.ErrorRate, result.Undecided, result.Unclear, result.Unclear},
		{errorRate, result.Breached, figure.RubyTime, result.Better, result.Better, result.Better},
		{crashes, result.Suspect, figure.Crashes, result.Undecided, result.Unclear, result.Suspect},
		{memory, result.OK, figure.Memory, result.Worse, result.Worse, result.InBudget},
		{memory, result.Breached, figure.Memory, result.Worse, result.Worse, result.OverBudget},
		{cpu, result.OK, figure.CPUPerRequest, result.Worse, result.Worse, result.InBudget},
		{memoryLimit, result.Suspect, figure.Memory, result.Worse, result.InBudget, result.Suspect},
		{memoryLimit, result.Suspect, figure.Memory, result.Worse, result.OverBudget, result.OverBudget},
		{statusMix, result.Suspect, figure.CPU, result.Better, result.Better, result.Unclear},
	} {
		got := result.Comparison{Measure: c.measure, Outcome: c.outcome, Standing: c.was}
		if c.check.isCost {
			markCost(c.found, &got)
		} else {
			c.check.mark(c.found, &got)
		}
		if got.Standing != c.want {
			t.Errorf("%s is %s, and makes %s %s, want %s", c.check.code, c.found, c.measure, got.Standing, c.want)
		}
	}
}
