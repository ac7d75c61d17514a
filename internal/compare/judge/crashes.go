package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// Crashes is suspect if the candidate crashed more than the baseline, for its size, plus the
// budget. It is breached if the odds are also long against equal rates.
// It sets Values and Accept, and Amount to those in an unknown half of a split.
const Crashes Code = "crashes"

// crashSlack keeps a tie from tipping, since a host that has crashed misses a few steps.
const crashSlack = 1.02

var crashesRule = rule{code: Crashes, outlastsCandidate: true, check: func(m *moment) (Standing, Evidence) {
	c := m.CrashCounts
	e := Evidence{Values: c.Count, Accept: math.Ceil(c.Count[candidate] - c.Expected())}
	for _, crash := range m.Sides[candidate].Crashes {
		if crash.HalfUnknown && m.Design.Watched(m.to)[candidate].Holds(crash.Step) {
			e.Amount += float64(crash.Count)
		}
	}
	switch {
	case !m.Exports(fleet.CrashesKey) && c.Count == [2]float64{}:
		return NotExported, Evidence{}
	case c.Uncounted[candidate]:
		return NotExported, Evidence{}
	case c.Count[candidate] <= crashSlack*c.Expected()+m.budget.Crashes:
		return OK, e
	case c.Outcome() == estimate.Worse:
		return Breached, e
	case c.Uncounted[baseline]:
		e.Values[baseline] = math.NaN()
	}
	return Suspect, e
}}
