package judge

import "jitdash/internal/figure"

// TotalTime catches a candidate that spends less time in Ruby and keeps its users waiting
// longer: the Change of total time is surely above recentLimit.
const TotalTime Code = "total_time"

var totalTimeRule = rule{code: TotalTime, check: func(m *moment) (Standing, Evidence) {
	if m.Deciding == figure.TotalTime {
		return pass() // the latency check has it
	}
	if change, above := m.MeanAbove(figure.TotalTime, m.Design.Timed(m.to), recentLimit); above {
		return Suspect, Evidence{Change: change}
	}
	return pass()
}}
