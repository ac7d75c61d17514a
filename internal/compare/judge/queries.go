package judge

// Queries withholds the verdict if a needed query failed, a reply was partial, or
// history is still loading. Names holds what the poller said of each.
const Queries Code = "queries"

var queriesRule = rule{code: Queries, check: func(m *moment) (Standing, Evidence) {
	if len(m.Faults) > 0 {
		return CannotTell, Evidence{Names: m.Faults}
	}
	return pass()
}}
