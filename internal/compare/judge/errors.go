package judge

import (
	"math"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// Errors compares the shares of requests that failed, which are its Values. They are those of
// the last Length if that is set, and else of the whole window. While it waits, Length is for how long.
const Errors Code = "errors"

const (
	suspectFactor  = 2  // times the baseline's rate over the window
	tellingErrors  = 3  // against a clean baseline, enough to wait for more
	ruledOutFactor = 10 // a pass waits until a rise of so many times is ruled out

	// One burst of this size, which any host has now and then, stops being suspect when it is no longer recent.
	burstErrors, burstLength = 40, 3 * time.Minute
)

var errorsRule = rule{code: Errors, check: func(m *moment) (Standing, Evidence) {
	whole := m.Responses.Errors(m.Design.Watched(m.to))
	overall := Evidence{Values: whole.Value}
	switch whole.Outcome() {
	case estimate.Unknown:
		return NotExported, Evidence{}
	case estimate.Worse:
		return Breached, overall
	}
	// The last minutes are a fresh draw every time, so they must clear more.
	latest := m.Latest(m.to, RecentLength)
	recent := m.Responses.ErrorCounts(latest)
	if recent.Exceeds(candidate, suspectFactor) {
		recent = m.Responses.Errors(latest)
	}
	usual := whole
	if whole.Exceeds(candidate, 1) {
		usual = m.Responses.LessBurst(m.Design.Watched(m.to), latest[candidate].From, m.Steps(burstLength), burstErrors)
	}
	lately := Evidence{Values: recent.Value, Length: m.Duration(latest[candidate].Steps())}
	switch low, _ := recent.Bounds(); {
	case recent.Outcome() == estimate.Worse && low > math.Log(suspectFactor):
		return Breached, lately
	case whole.Exceeds(candidate, suspectFactor) && usual.Value[candidate] >= suspectFactor*usual.Value[baseline]:
		return Suspect, overall
	case recent.Exceeds(candidate, estimate.SurgeFactor):
		return Suspect, lately
	case tooEarlyForErrors(whole, usual):
		return Waiting, Evidence{Values: whole.Value, Length: timeToJudgeErrors(m, whole)}
	}
	return OK, overall
}}

// tooEarlyForErrors reports whether a tenfold rise that would matter is not yet ruled out.
// Latency can settle before errors have had time to show. The usual rates leave out an old burst.
func tooEarlyForErrors(r, usual estimate.Rates) bool {
	errors, rate := math.Round(r.Events[candidate]), r.Value
	higher := r.Exceeds(candidate, 1) && usual.Value[candidate]-rate[baseline] >= estimate.ErrorGap
	if higher && r.Higher[candidate] > r.Higher[baseline] {
		// A burst in the baseline may hide the size of the rise.
		if _, high := r.Bounds(); !(high < math.Log(ruledOutFactor)) {
			return true
		}
	}
	telling := errors >= tellingErrors && rate[candidate]-rate[baseline] >= estimate.ErrorGap
	matters := telling || (ruledOutFactor-1)*rate[baseline] >= estimate.ErrorGap
	return matters && stats.CountCeiling(errors)/r.Count[candidate] >= ruledOutFactor*rate[baseline]
}

// timeToJudgeErrors returns how long the candidate takes, at its present rate,
// either to rule a tenfold rise out or to gather enough errors to be suspect.
func timeToJudgeErrors(m *moment, r estimate.Rates) time.Duration {
	toRuleOut := stats.CountCeiling(r.Events[candidate]) / (ruledOutFactor * r.Value[baseline] * r.Count[candidate])
	growth := min(toRuleOut, estimate.LeastErrors/r.Events[candidate]) - 1
	steps := float64(m.Design.Watched(m.to)[candidate].Steps())
	return m.Duration(int64(min(max(growth*steps, estimate.LeastSteps), fleet.MostSteps)))
}
