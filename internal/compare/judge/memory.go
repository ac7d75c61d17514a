package judge

import (
	"cmp"
	"fmt"
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// memory is suspect if its change is over budget, and breached if the whole confidence interval is.
// Processes grow for hours, so while the sides' ages differ it is suspect at most.
var memory = &check{
	code: "memory", title: "memory budget", looksFor: "memory over its budget", judges: figure.Memory.Mean(),
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Memory },
	run: func(j *Judgement) result.Finding {
		switch change, low, _ := j.Memory.Relative(); {
		case math.IsNaN(change):
			return j.noFigures("memory", "PSS, container memory or RSS from both groups", fleet.PSS, fleet.HostMemory, fleet.RSS)
		case change <= j.memoryBudget():
			return ok()
		case j.study.Ages(j.to).FarApart():
			return suspect("Memory %s", j.memoryAgainstBudget()).
				WithRemedy("Memory compares fairly once the workers are of similar age: wait, or restart both groups together")
		case low > j.memoryBudget():
			return breached("Memory %s", j.memoryAgainstBudget())
		}
		return suspect("Memory %s", j.memoryAgainstBudget()).
			WithRemedy("Memory may still be within its budget: add hosts to settle it, or raise --max-memory-increase")
	},
	mark: func(found result.Standing, c *result.Comparison) {
		switch {
		case c.Measure != figure.Memory:
		case found == result.Breached:
			c.Standing = result.OverBudget
		case found == result.Suspect:
			c.Standing = result.Suspect
		case found == result.OK && c.Outcome == result.Worse:
			c.Standing = result.InBudget
		}
	},
}

// memoryBudget returns the rise that is allowed, as a share of what the baseline uses.
func (j *Judgement) memoryBudget() float64 {
	if j.budget.MaxMemoryBytes > 0 {
		return j.budget.MaxMemoryBytes / j.Memory.Value[baseline]
	}
	return max(cmp.Or(j.budget.MaxMemoryIncrease, 0.25), 0)
}

// memoryAgainstBudget describes the change in memory, and the budget if it is a rise.
func (j *Judgement) memoryAgainstBudget() string {
	text, budget := higherOrLower(j.Memory), j.memoryBudget()
	switch change, _, _ := j.Memory.Relative(); {
	case j.budget.MaxMemoryBytes > 0 && change >= negligible:
		return format.Bytes(j.Memory.Difference()) + " higher (budget " + format.Bytes(j.budget.MaxMemoryBytes) + ")"
	case change < negligible && change <= budget:
		return text
	case math.Abs(change-budget) < negligible:
		text = fmt.Sprintf("%.1f%% higher", change*100) // enough digits to show on which side it lies
	}
	return text + " (budget " + format.Setting(budget) + ")"
}
