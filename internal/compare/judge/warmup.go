package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// warmup waits while a side has no warm host.
var warmup = &check{
	code: "warmup", title: "warm-up", looksFor: "a group that is still warming up", shows: decidingMean,
	run: (*Judgement).Warmup,
}

// Warmup finds whether a side is still warming up, and for how long.
func (j *Judgement) Warmup() result.Finding {
	if j.starting() {
		return waiting("Just started: the first figures take %s or so", j.length(1))
	}
	if !j.warmingUp() {
		return ok()
	}
	left, thenNeeds := j.study.WarmupLeft(j.to), j.length(estimate.MinSteps)
	if left == 0 {
		return waiting("Warm-up is ending; the first verdict needs %s more", thenNeeds)
	}
	return waiting("Warming up: %s left, then %s or more to a verdict", format.Duration(left), thenNeeds)
}

// starting reports whether a side began to serve too recently for any whole step to show it.
func (j *Judgement) starting() bool {
	return j.to == j.study.To && (j.study.Sides[baseline].Starting || j.study.Sides[candidate].Starting)
}

func (j *Judgement) warmingUp() bool {
	return j.activity[baseline] == estimate.WarmingUp || j.activity[candidate] == estimate.WarmingUp
}
