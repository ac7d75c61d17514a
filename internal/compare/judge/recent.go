package judge

import (
	"math"
	"time"
)

// Recent keeps a long good window from hiding a fresh regression: the Change of the
// deciding measure over the last Length is surely above recentLimit.
const (
	Recent Code = "recent"

	// Worsened: unlike hosts could explain the Change, but not that it has risen so far above that of the whole window.
	Worsened Cause = "worsened"
)

const (
	RecentLength = 15 * time.Minute
	freshLength  = 5 * time.Minute // a regression this young holds a pass back, but does not fail it
	recentLimit  = 0.10
)

var recentRule = rule{code: Recent, check: func(m *moment) (Standing, Evidence) {
	if !m.Exports(string(m.Deciding)) {
		return NotExported, Evidence{}
	}
	standing, worsened := pass()
	// A span that the regression only partly fills has a wide interval, so shorter ones are tried too.
	for _, length := range []time.Duration{RecentLength, RecentLength * 2 / 3, freshLength} {
		sides := m.Latest(m.to, length)
		sides[candidate].From = max(sides[candidate].From, m.Design.Timed(m.to)[candidate].From)
		change, above := m.MeanAbove(m.Deciding, sides, recentLimit)
		e := Evidence{Change: change, Length: m.Duration(sides[candidate].Steps())}
		if above {
			if _, unlike := m.explainedByStatus(change, sides, recentLimit); unlike || length == freshLength {
				return Suspect, e
			}
			return Breached, e
		}
		if change.LogRatio-change.TimeTerm > max(m.Latency.LogRatio+math.Log1p(recentLimit), 0) && standing == OK {
			e.Cause = Worsened
			standing, worsened = Suspect, e
		}
	}
	return standing, worsened
}}
