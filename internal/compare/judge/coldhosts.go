package judge

import "jitdash/internal/compare/fleet"

// ColdHosts keeps the last build from speaking for the one that is replacing it. Values
// are the candidate's hosts that are warming up, and all of them.
const ColdHosts Code = "cold_hosts"

var coldHostsRule = rule{code: ColdHosts, check: func(m *moment) (Standing, Evidence) {
	if hosts, warm := m.Sides[candidate].Presence.Pair(fleet.Between(m.to-1, m.to)); warm > 0 && 2*warm < hosts {
		return Waiting, Evidence{Values: [2]float64{hosts - warm, hosts}}
	}
	return pass()
}}
