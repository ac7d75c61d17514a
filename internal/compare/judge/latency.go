package judge

import "jitdash/internal/compare/estimate"

// Latency is breached if the deciding measure's mean is surely worse, and waits until its
// interval shows a gain or no change. It sets Change, and while it waits, Forecast.
const (
	Latency Code = "latency"

	// FewerQuickAnswers: the mean is worse, but no more than the loss of responses with the status in Names
	// would make it, whose shares are the Values.
	FewerQuickAnswers Cause = "fewer_quick_answers"
)

var latencyRule = rule{code: Latency, check: func(m *moment) (Standing, Evidence) {
	e := Evidence{Change: m.Latency}
	switch outcome := m.Latency.Outcome(); {
	case outcome.Good():
		return OK, e
	case outcome == estimate.Worse:
		if unlike, found := m.explainedByStatus(m.Latency, m.Design.Timed(m.to), estimate.LeastChange); found {
			return Suspect, unlike
		}
		return Breached, e
	case m.forecasts:
		e.Forecast = m.Forecast(m.Latency, m.to)
	}
	return Waiting, e
}}

// explainedByStatus reports whether a change would no longer be surely above a rise, were the statuses alike.
func (m *moment) explainedByStatus(change estimate.Estimate, sides estimate.Spans, rise float64) (Evidence, bool) {
	status, shares, effect := m.Responses.ShrunkStatus(sides, wideStatusGap)
	low, _ := change.Bounds()
	e := Evidence{Cause: FewerQuickAnswers, Change: change, Names: []string{status}, Values: shares}
	return e, status != "" && low-effect <= rise
}
