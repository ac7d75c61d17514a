package judge

import "jitdash/internal/compare/result"

// Queries withholds the verdict if a needed query failed, a reply was partial, or
// history is still loading. Names holds what the poller said of each.
const Queries Code = "queries"

var queriesRule = rule{code: Queries, check: func(m *moment) (Standing, Evidence) {
	var faults []string
	for _, fault := range result.Faults(m.Findings) {
		faults = append(faults, fault.Text)
	}
	if len(faults) > 0 {
		return CannotTell, Evidence{Names: faults}
	}
	return pass()
}}
