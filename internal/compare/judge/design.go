package judge

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// design blocks the rollout if the user asks for a design that the data does not allow, or not yet.
var design = &check{
	code: "design", title: "design", looksFor: "a --design that the data does not allow", lasting: true,
	run: func(j *Judgement) result.Finding {
		asked := j.study.Insisted
		if asked == "" || asked == j.study.Design.Name() {
			return ok()
		}
		if asked == fleet.Crossover {
			return waiting("No crossover yet: swap the groups").
				WithRemedy("Restart each group's hosts as the other variant, and let them warm up")
		}
		f := cannotTell("The data does not allow --design %s", asked)
		if asked == fleet.History {
			return f.WithRemedy("It needs an hour in which the same hosts all ran the same build. " +
				"Name the switch with --switched TIME, or leave --design out")
		}
		return f.WithRemedy("It needs hosts that have workers in both groups, which label their requests. Leave --design out")
	},
}
