package judge

import (
	"time"

	"jitdash/internal/compare/estimate"
)

// Coverage keeps a sliver of the traffic from speaking for all of it. Amount is the share of the
// baseline's requests in the last hour on routes that the candidate did not serve, which are in Names.
const (
	Coverage Code = "coverage"

	// OnlyLeftOut: the Side has served nothing but routes that do not decide.
	OnlyLeftOut Cause = "only_left_out"
	// OtherWork: there are no routes to go by, and the candidate's few requests are far too quick to be the same ones.
	OtherWork Cause = "other_work"
)

const (
	missedShare   = 0.20
	otherWorkGain = 4 // times as fast, and as many times fewer requests a host
)

var coverageRule = rule{code: Coverage, check: func(m *moment) (Standing, Evidence) {
	sides := m.Latest(m.to, time.Hour)
	sides[candidate].From = max(sides[candidate].From, m.Design.Timed(m.to)[candidate].From)
	var load [2]float64 // requests of a warm host in a step
	for side, g := range m.Sides {
		requests, steps := m.Timed[side].Sum(sides[side])
		_, hostSteps := g.Presence.Pair(sides[side])
		if load[side] = requests / hostSteps; steps < estimate.LeastSteps || !(requests > 0) {
			return pass() // too early to say
		}
	}
	c := m.Routes.Coverage(sides)
	routeless := len(m.Routes.Compared) == 1 && m.Routes.Compared[0] == ""
	quicker := m.Latency.Value[baseline] > otherWorkGain*m.Latency.Value[candidate]
	switch {
	case c.Requests[candidate] == 0:
		return Suspect, Evidence{Cause: OnlyLeftOut, Side: candidate}
	case c.Requests[baseline] == 0:
		return Suspect, Evidence{Cause: OnlyLeftOut, Side: baseline}
	case c.Missed > missedShare:
		return Suspect, Evidence{Amount: c.Missed, Names: c.Routes}
	case routeless && quicker && load[baseline] > otherWorkGain*load[candidate]:
		return Suspect, Evidence{Cause: OtherWork, Change: m.Latency}
	}
	return pass()
}}
