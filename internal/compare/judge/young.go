package judge

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// TooYoung is the Cause of a check that waits for a side's first whole steps.
const TooYoung Cause = "too_young"

// guardedSignals lists the signals on which a guardrail can rest.
var guardedSignals = map[Code][]fleet.Signal{
	Errors: {fleet.Responses}, Crashes: {fleet.CrashesKey}, Memory: {fleet.PSS, fleet.HostMemory, fleet.RSS},
	MemoryLimit: {fleet.MemoryLimit},
}

// tooYoungFor reports whether a guardrail lacks figures only because they have had no time to come.
func (m *moment) tooYoungFor(code Code) bool {
	exported := func(signal fleet.Signal) bool { return m.Origins[string(signal)].Method != "" }
	return slices.ContainsFunc(guardedSignals[code], exported) && m.Young(m.to)
}
