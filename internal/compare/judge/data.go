package judge

import (
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// baselineData and candidateData withhold the verdict while a side is silent.
var (
	baselineData = &check{
		code: "baseline_data", title: "baseline data", looksFor: "a silent baseline", shows: figure.Throughput.Mean(),
		run: func(j *Judgement) result.Finding { return j.Silence(baseline) },
	}
	candidateData = &check{
		code: "candidate_data", title: "candidate data", looksFor: "a silent candidate", shows: figure.Throughput.Mean(),
		run: func(j *Judgement) result.Finding {
			f := j.Silence(candidate)
			if j.activity == [2]estimate.Activity{estimate.Serving, estimate.Silent} && j.study.Design.Running(baseline) {
				return f.WithRemedy("Find why its hosts went. If that was meant, --design one_group shows the rest")
			}
			return f
		},
	}
)

// Silence finds whether a side has had no samples, no traffic or no timings in its last steps.
func (j *Judgement) Silence(side int) result.Finding {
	s, activity := j.study, j.activity[side]
	what, series := "", s.Sides[side].Requests
	switch activity {
	case estimate.Silent:
		what = "data"
	case estimate.Idle:
		what = "traffic"
	case estimate.Untimed:
		what, series = strings.Replace(s.Deciding.Name(), "Total", "total", 1)+" time", s.Timed[side]
	default:
		return ok()
	}
	text := "No " + what + " from " + j.words.Hosts[side]
	if !s.Design.Running(side) {
		return cannotTell("%s", text)
	}
	for step := j.to - 2; step >= s.Window.From; step-- {
		if series.At(step) > 0 || activity == estimate.Silent && series.Has(step) {
			return cannotTell("%s for %s", text, j.length(j.to-step-1))
		}
	}
	return cannotTell("%s", strings.TrimSpace(text+" "+s.Sides[side].Selector)) // it never had any
}
