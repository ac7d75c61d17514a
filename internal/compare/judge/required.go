package judge

import (
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// required withholds the verdict if a metric that the user asked for with --require is not exported.
var required = &check{
	code: "required", title: "required", looksFor: "a required metric that is missing", lasting: true,
	run: func(j *Judgement) result.Finding {
		asked := j.budget.Require
		if j.warmingUp() && j.study.Memory != "" {
			asked.Memory = false // it is exported, and is compared once the hosts are warm
		}
		var missing []string
		need := func(isAsked bool, measure figure.Measure) {
			if isAsked && j.Of(measure).Standing == result.NotExported {
				missing = append(missing, j.Of(measure).Code)
			}
		}
		need(asked.Crashes, figure.Crashes)
		need(asked.Errors, figure.ErrorRate)
		need(asked.Memory, figure.Memory)
		if missing == nil {
			return ok()
		}
		return cannotTell("Required, and not exported: %s", strings.Join(missing, ", ")).
			WithRemedy("jitdash doctor says how to export what is missing; or leave it out of --require")
	},
}
