package judge

import (
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// required withholds the verdict if a metric is not exported that --require names, or that check needs.
var required = &check{
	code: "required", title: "required", looksFor: "a required metric that is missing", lasting: true,
	run: func(j *Judgement) result.Finding {
		if j.activity[baseline].Lost() || j.activity[candidate].Lost() || len(result.Faults(j.study.Findings)) > 0 {
			return ok() // what is exported cannot be told, and other checks say why
		}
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
		instead := "leave it out of --require"
		if slices.Contains(missing, j.Of(figure.ErrorRate).Code) {
			instead = "give --require none, to pass although any share of the requests may fail"
		}
		return cannotTell("Required, and not exported: %s", strings.Join(missing, ", ")).
			WithRemedy("jitdash doctor says how to export what is missing; or %s", instead)
	},
}
