package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
)

// TotalTime catches a candidate that spends less time in Ruby and keeps its users waiting
// longer: the Change of total time is surely above recentLimit.
const (
	TotalTime Code = "total_time"

	// InRuby: most of the rise is Ruby time, and not waits.
	InRuby Cause = "in_ruby"
)

var totalTimeRule = rule{code: TotalTime, check: func(m *moment) (Standing, Evidence) {
	if m.Deciding == figure.TotalTime {
		return pass() // the latency check has it
	}
	if change, above := m.MeanAbove(figure.TotalTime, m.Design.Timed(m.to), recentLimit); above {
		e := Evidence{Change: change}
		rise := func(e estimate.Estimate) float64 { return e.Value[candidate] - e.Value[baseline] }
		if 2*rise(m.Latency) > rise(change) {
			e.Cause = InRuby
		}
		return Suspect, e
	}
	return pass()
}}
