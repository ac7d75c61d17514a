package judge

import (
	"math"

	"jitdash/internal/compare/lifecycle"
)

// Restarts catches the crash loops that nothing counts as crashes, such as an exit at boot or a
// failed liveness probe. A lone restart is only a note. It sets Values and Accept.
const Restarts Code = "restarts"

var restartsRule = rule{code: Restarts, check: func(m *moment) (Standing, Evidence) {
	c := m.Restarts(m.to, func(c lifecycle.Change) bool { return c.Kind != lifecycle.WorkerReplaced })
	if excess := c.Count[candidate] - 2*c.Expected() - 1; excess > m.budget.Crashes {
		return Suspect, Evidence{Values: c.Count, Accept: math.Ceil(excess)}
	}
	return pass()
}}
