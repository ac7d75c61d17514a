package judge

import "math"

// Memory is suspect if its Change is over budget, and breached if the whole interval is.
// Processes grow for hours, so while the sides' ages are unlike it is suspect at most.
const (
	Memory Code = "memory"

	UnlikeAges Cause = "unlike_ages"
)

var memoryRule = rule{code: Memory, check: func(m *moment) (Standing, Evidence) {
	e, budget := Evidence{Change: m.MemoryUse}, m.budget.MemoryShare(m.MemoryUse)
	switch change, low, _ := m.MemoryUse.Relative(); {
	case math.IsNaN(change):
		return NotExported, Evidence{}
	case change <= budget:
		return OK, e
	case m.Ages(m.to).Unlike():
		e.Cause = UnlikeAges
	case low > budget:
		return Breached, e
	}
	return Suspect, e
}}
