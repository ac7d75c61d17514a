package judge

import "jitdash/internal/estimate"

// Latency is breached if the deciding measure's mean is surely worse, and waits until its
// interval shows a gain or no change. It sets Change, and while it waits, Forecast.
const Latency Code = "latency"

var latencyRule = rule{code: Latency, check: func(m *moment) (Standing, Evidence) {
	e := Evidence{Change: m.Latency}
	switch outcome := m.Latency.Outcome(); {
	case outcome.Good():
		return OK, e
	case outcome == estimate.Worse:
		return Breached, e
	case m.forecasts:
		e.Forecast = m.Forecast(m.Latency, m.to)
	}
	return Waiting, e
}}
