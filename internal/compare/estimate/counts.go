package estimate

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

const minOdds = 20 // odds at which two counts are called unequal

// Counts compares two counts of rare events.
type Counts struct {
	Count     [2]float64
	Separate  [2]float64 // with a crash loop counted once
	Share     float64    // the candidate's share of host time
	Uncounted [2]bool    // set for a side that lacks the counter
}

// hostTimeShare returns the candidate's share of the time that hosts, or the workers of split hosts, were up.
func hostTimeShare(v *fleet.View, sides Spans) float64 {
	before, _ := v.Sides[baseline].Size.Pair(sides[baseline])
	after, _ := v.Sides[candidate].Size.Pair(sides[candidate])
	return after / (before + after)
}

// Crashes counts the crashes before step to.
func (s *Study) Crashes(to int64) Counts {
	sides := s.Design.Watched(to)
	counts := Counts{Share: hostTimeShare(s.View, sides)}
	var counted [2]bool
	for side, g := range s.Sides {
		counted[side] = g.CountsCrashes(sides[side])
		for _, c := range g.Crashes {
			if !sides[side].Holds(c.Step) {
				continue
			}
			counts.Count[side] += float64(c.Count)
			if !c.Loop {
				counts.Separate[side]++
			}
		}
	}
	for side := range counted {
		expected := counted[1-side] || s.Exports(string(fleet.CrashesCounted))
		counts.Uncounted[side] = expected && !counted[side] && counts.Count[side] == 0
	}
	return counts
}

// Restarts counts the unexplained restarts before step to that pass a test.
func (s *Study) Restarts(to int64, counted func(lifecycle.Change) bool) Counts {
	sides := s.Design.Watched(to)
	counts := Counts{Share: hostTimeShare(s.View, sides)}
	for side, restarts := range s.Past.Restarts {
		for _, c := range restarts {
			if sides[side].Holds(c.Step) && counted(c) {
				counts.Count[side]++
			}
		}
	}
	counts.Separate, counts.Uncounted[baseline] = counts.Count, s.Alone
	return counts
}

// Outcome allows for the groups' sizes. It is never NoChange: no number of quiet hours shows that.
func (c Counts) Outcome() result.Standing {
	a, b := c.Separate[baseline], c.Separate[candidate]
	switch {
	case !(c.Share > 0 && c.Share < 1) || c.Uncounted != [2]bool{}:
		return result.Unknown
	case stats.OddsOfDifferentRates(a, b, c.Share) < minOdds:
		return result.Undecided
	case b/(a+b) > c.Share:
		return result.Worse
	}
	return result.Better
}

// Expected returns the baseline's count, scaled to the candidate's size.
func (c Counts) Expected() float64 {
	if c.Count[baseline] == 0 {
		return 0
	}
	return c.Count[baseline] * c.Share / (1 - c.Share)
}
