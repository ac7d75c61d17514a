package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// StatusMix catches a candidate that turns requests away: redirects, 401s, 404s and 429s are quick, and no
// errors. Values are the shares of responses with the status in Names, over the window or the last Length.
const StatusMix Code = "status_mix"

const (
	leastStatusGap = 0.01 // between the shares, if the candidate's is twice the baseline's
	wideStatusGap  = 0.05 // whatever their ratio
)

var statusMixRule = rule{code: StatusMix, check: func(m *moment) (Standing, Evidence) {
	if !m.Exports(fleet.StatusesKey) {
		return NotExported, Evidence{}
	}
	for i, sides := range []estimate.Spans{m.Design.Watched(m.to), m.Latest(m.to, RecentLength)} {
		if status, r := m.Responses.GrownStatus(sides, statusMatters); status != "" {
			e := Evidence{Values: r.Value, Names: []string{status}}
			if i > 0 {
				e.Length = m.Duration(sides[candidate].Steps())
			}
			return Suspect, e
		}
	}
	return pass()
}}

func statusMatters(r estimate.Rates) bool {
	gap := r.Value[candidate] - r.Value[baseline]
	wide := gap >= wideStatusGap || gap >= leastStatusGap && r.Exceeds(candidate, 2)
	return wide && r.Events[candidate] >= estimate.LeastRefusals
}
