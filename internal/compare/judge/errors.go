package judge

import (
	"math"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const (
	suspectFactor  = 2  // times the baseline's rate over the window
	tellingErrors  = 3  // against a clean baseline, enough to wait for more
	ruledOutFactor = 10 // a pass waits until a rise of so many times is ruled out

	// One burst of this size, which any host has now and then, stops being suspect when it is no longer recent.
	burstErrors, burstLength = 40, 3 * time.Minute
)

// errorRate compares the shares of requests that failed, over the window and over the last minutes.
var errorRate = &check{
	code: "errors", title: "errors", looksFor: "a higher error rate",
	judges: figure.ErrorRate.Mean(), mark: markHarm(figure.ErrorRate),
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Errors },
	run: func(j *Judgement) result.Finding {
		s, latest := j.study, j.latest(recentLength)
		describe := func(r estimate.Rates) string {
			return "Error rate " + format.Rate(r.Value[candidate]) + " " + j.baselineHad(r.Value[baseline], figure.Ratio)
		}
		mayBeBurst := func(f result.Finding) result.Finding {
			return f.WithRemedy("The errors may be a burst: if they go on, about %s will show it",
				j.length(max(s.Steps(recentLength), estimate.MinSteps)))
		}
		// One burst, which any host has now and then, never rolls back.
		beyondABurst := func(sides estimate.Spans, factor float64) bool {
			return s.Responses.WithoutBurst(sides, j.to, s.Steps(burstLength), burstErrors).Exceeds(candidate, factor)
		}
		whole := s.Responses.Errors(j.watched())
		switch outcome := whole.Outcome(); {
		case outcome == result.Unknown:
			return j.noFigures("errors", "a status on the requests of both groups", fleet.Responses)
		case outcome == result.Worse && beyondABurst(j.watched(), 1):
			return breached("%s", describe(whole))
		}
		recent := s.Responses.ErrorCounts(latest)
		if recent.Exceeds(candidate, suspectFactor) {
			recent = s.Responses.Errors(latest) // only then is its confidence interval worth working out
		}
		usual := whole
		if whole.Exceeds(candidate, 1) {
			usual = s.Responses.WithoutBurst(j.watched(), latest[candidate].From, s.Steps(burstLength), burstErrors)
		}
		// The last minutes are tested again at every poll, so their thresholds are stricter.
		switch low, _ := recent.Bounds(); {
		case recent.Outcome() == result.Worse && low > math.Log(suspectFactor) && beyondABurst(latest, suspectFactor):
			return breached("%s%s", describe(recent), j.inTheLast(latest))
		case whole.Exceeds(candidate, suspectFactor) && usual.Value[candidate] >= suspectFactor*usual.Value[baseline]:
			return mayBeBurst(suspect("%s", describe(whole)))
		case recent.Exceeds(candidate, estimate.SurgeFactor):
			return mayBeBurst(suspect("%s%s", describe(recent), j.inTheLast(latest)))
		case tooEarlyForErrors(whole, usual):
			wait := timeToJudgeErrors(j, whole)
			return waiting("Too early to judge errors: needs about %s more", format.Roughly(wait)).SettlesIn(wait)
		}
		return ok()
	},
}

// tooEarlyForErrors reports whether a tenfold rise that would matter is not yet ruled out.
// Latency can settle before errors have had time to show. The usual rates leave out an old burst.
func tooEarlyForErrors(r, usual estimate.Rates) bool {
	errors, rate := math.Round(r.Events[candidate]), r.Value
	higher := r.Exceeds(candidate, 1) && usual.Value[candidate]-rate[baseline] >= estimate.ErrorGap
	if higher && r.Lasts(candidate) {
		// A burst in the baseline may hide the size of the rise.
		if _, high := r.Bounds(); !(high < math.Log(ruledOutFactor)) {
			return true
		}
	}
	telling := errors >= tellingErrors && rate[candidate]-rate[baseline] >= estimate.ErrorGap
	matters := telling || (ruledOutFactor-1)*rate[baseline] >= estimate.ErrorGap
	return matters && stats.CountUpperBound(errors)/r.Count[candidate] >= ruledOutFactor*rate[baseline]
}

// timeToJudgeErrors returns how long the candidate takes, at its present rate,
// either to rule a tenfold rise out or to gather enough errors to be suspect.
func timeToJudgeErrors(j *Judgement, r estimate.Rates) time.Duration {
	toRuleOut := stats.CountUpperBound(r.Events[candidate]) / (ruledOutFactor * r.Value[baseline] * r.Count[candidate])
	growth := min(toRuleOut, estimate.MinErrors/r.Events[candidate]) - 1
	steps := float64(j.watched()[candidate].Steps())
	return j.study.Duration(int64(min(max(growth*steps, estimate.MinSteps), fleet.MostSteps)))
}
