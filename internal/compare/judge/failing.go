package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const failingShare = 0.20 // of the candidate's recent requests

// bothFailing catches an outage that both sides share, which no ratio between them shows.
var bothFailing = &check{
	code: "both_failing", title: "both failing", looksFor: "both groups failing", shows: figure.ErrorRate.Mean(),
	run: func(j *Judgement) result.Finding {
		r := j.study.Responses.ErrorCounts(j.latest(recentLength))
		if mostlyFailing(r.Value[candidate], r.Events[candidate]) && !r.Exceeds(candidate, suspectFactor) {
			return suspect("%s of requests fail, on both sides: these are the timings of failures",
				format.Percent(r.Value[candidate]))
		}
		return ok()
	},
}

func mostlyFailing(share, errors float64) bool {
	return share >= failingShare && errors >= estimate.MinErrors
}
