package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
)

// Holes is suspect if the candidate has no data for a Length of the window in which the baseline has: it was
// down, or did as it pleased unseen. After a hole that both share, it waits until some data is recent.
const Holes Code = "holes"

const holeShare = 0.10 // of the window

var holesRule = rule{code: Holes, check: func(m *moment) (Standing, Evidence) {
	if m.activity[baseline].Lost() || m.activity[candidate].Lost() {
		return pass() // the checks of their data have it
	}
	sides := m.Design.Watched(m.to)
	missing := m.Sides[baseline].SeenShare(sides[baseline]) - m.Sides[candidate].SeenShare(sides[candidate])
	steps := math.Round(missing * float64(sides[candidate].Steps()))
	if missing >= holeShare && steps >= estimate.LeastSteps {
		return Suspect, Evidence{Side: candidate, Length: m.Duration(int64(steps))}
	}
	latest := m.Design.Latest(m.to, 3*estimate.LeastSteps)[candidate]
	seen := int64(math.Round(m.Sides[candidate].SeenShare(latest) * float64(latest.Steps())))
	if latest.Steps() == 3*estimate.LeastSteps && seen < estimate.LeastSteps {
		return Waiting, Evidence{Side: candidate, Length: m.Duration(estimate.LeastSteps - seen)}
	}
	return pass()
}}
