package judge

import (
	"slices"

	"jitdash/internal/estimate"
	"jitdash/internal/fleet"
)

// These withhold the verdict if a serving Side has had none of a guardrail's data for
// Length, although it had some before or the baseline has. The guardrail would otherwise
// pass on old figures, or drop out unnoticed. Data that was never exported is another matter.
const (
	ErrorData  Code = "error_data"
	MemoryData Code = "memory_data"
	CrashData  Code = "crash_data"
)

var (
	errorDataRule  = lapseRule(ErrorData, func(m *fleet.Member) *fleet.Series { return m.Signals[fleet.Responses] })
	memoryDataRule = lapseRule(MemoryData, func(m *fleet.Member) *fleet.Series { return m.Memory })
	crashDataRule  = lapseRule(CrashData, func(m *fleet.Member) *fleet.Series {
		// An orchestrator that reports zeros can be seen to stop. Others report only events.
		if restarts := m.Signals[fleet.Restarts]; restarts != nil && slices.Contains(restarts.Values, 0) {
			return restarts
		}
		return nil
	})
)

func lapseRule(code Code, data func(*fleet.Member) *fleet.Series) rule {
	return rule{code: code, check: func(m *moment) (Standing, Evidence) {
		ends := [2]int64{m.Window.From, m.Window.From} // the step after each side's last value
		for side, g := range m.Sides {
			for _, host := range g.Members {
				if _, step, ok := data(host).Last(ends[side], m.to); ok {
					ends[side] = step + 1
				}
			}
			serving := m.activity[side] == estimate.Serving && m.Design.Running(side)
			if serving && m.to-ends[side] >= fleet.CurrentSteps && max(ends[side], ends[baseline]) > m.Window.From {
				return CannotTell, Evidence{Side: side, Length: m.Duration(m.to - ends[side])}
			}
		}
		return pass()
	}}
}
