package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
)

// guarded names the check that watches each figure that has a guardrail.
var guarded = map[figure.Measure]Code{figure.Memory: Memory, figure.ErrorRate: Errors, figure.Crashes: Crashes}

var outcomes = map[estimate.Outcome]figure.Standing{
	estimate.Better: figure.Better, estimate.Worse: figure.Worse,
	estimate.NoChange: figure.NoChange, estimate.Undecided: figure.Unclear,
}

// Guardrail returns a check's standing in the words of a guardrail, which waits only for its first figures.
func (j *Judgement) Guardrail(code Code) Standing {
	switch c := j.Check(code); {
	case c.Outdated:
		return Breached
	case c.Standing == Waiting && c.Cause != TooYoung:
		return OK
	default:
		return c.Standing
	}
}

// Standing says how a figure stands, so that no view has to.
func (j *Judgement) Standing(c estimate.Comparison) figure.Standing {
	if code, ok := guarded[c.Measure]; ok {
		switch standing := j.Guardrail(code); {
		case standing == Breached && code == Memory:
			return figure.OverBudget
		case standing == Breached:
			return figure.Worse
		case standing == Suspect, code == Memory && j.Check(MemoryLimit).Standing == Suspect:
			return figure.Suspect
		case standing == OK && code == Memory && c.Outcome == estimate.Worse:
			return figure.InBudget
		}
	}
	// Quick refusals look like speed wherever they cannot be told from full answers.
	timing := c.Unit == figure.Seconds || c.Measure == figure.CPU
	if timing && !c.ByStatus && c.Outcome == estimate.Better && j.Check(StatusMix).Standing == Suspect {
		return figure.Unclear
	}
	if standing, ok := outcomes[c.Outcome]; ok {
		return standing
	}
	if math.IsNaN(c.Value[baseline] + c.Value[candidate]) {
		return figure.NoData
	}
	return figure.NotJudged
}
