package estimate

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

// leastHistory is an hour of it, less a warm-up and the steps at either end.
const leastHistory = 45 * time.Minute

// history subtracts the gap that the same hosts had before the switch, when they all ran alike.
// Without enough of that it is groups.
type history struct {
	groups
	length time.Duration // that could be compared
}

// newHistory sets the study's before, if that will do.
func newHistory(s *Study) history {
	d := history{groups: groups{s}}
	if s.Baseline.Before == nil || s.Candidate.Before == nil {
		return d
	}
	earlier := *s.Snapshot
	earlier.From, earlier.To, earlier.Switched, earlier.Insisted = s.History.From, s.History.To, time.Time{}, fleet.Groups
	earlier.Baseline, earlier.Candidate, earlier.Arms, earlier.Extras = s.Baseline.Before, s.Candidate.Before, nil, nil
	before := NewStudy(&earlier, s.prior)
	for side := range s.Sides {
		if len(d.without(before, side)) == d.hostCount(side) && d.hostCount(side) > 0 {
			return d
		}
	}
	gap := before.Mean(before.Deciding, before.Design.Timed(before.To))
	if d.length = s.Duration(int64(gap.Steps)); d.length >= leastHistory && finite(gap.TimeTerm+gap.LogRatio) &&
		before.Deciding == s.Deciding {
		s.before = before
	}
	return d
}

// without names the hosts that a side has now, and that were not there before the switch.
func (d history) without(before *Study, side int) (names []string) {
	for _, m := range d.Sides[side].MembersIn(d.Data) {
		served := func(g *fleet.Side) bool {
			return g.Index(m.Name) >= 0 && !g.Hosts[m.Name].Signals[fleet.Requests].Empty()
		}
		if !slices.ContainsFunc(before.Sides[:], served) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (d history) Name() fleet.Design {
	if d.before == nil {
		return fleet.Groups
	}
	return fleet.History
}

func (d history) Notes() []result.Finding {
	length, switched := format.Duration(d.length), format.Clock(d.Switched, d.Zone)
	if d.before == nil {
		return append(d.groups.Notes(), result.Newf("history_unused", result.Info,
			"Hosts were switched at %s. Earlier data would correct for differences between the hosts, "+
				"but that needs about an hour of it, and today's hosts have %s", switched, length))
	}
	gap, direction := math.Expm1(d.means[d.Deciding].before.LogRatio), "slower"
	if gap < 0 {
		direction = "faster"
	}
	notes := []result.Finding{designNote("design_history",
		"Design: history. In the %s before the switch at %s the candidate's hosts were %s %s; "+
			"the timings are corrected for that", length, switched, format.Rate(math.Abs(gap)), direction)}
	if names := slices.Concat(d.without(d.before, candidate), d.without(d.before, baseline)); names != nil {
		notes = append(notes, result.Newf("hosts_without_history", result.Info,
			"No data from before the switch, so only their errors, crashes and memory count: %s", format.Some(names)))
	}
	return notes
}

// gapBefore estimates a figure before the switch. It has no steps if the history cannot give it.
func (s *Study) gapBefore(strata func(*Study) []stratum) Estimate {
	if s.before == nil {
		return Estimate{}
	}
	from := s.before.Design.newEstimator(1)
	from.load(strata(s.before))
	e := from.estimate(s.before.Design.Timed(s.before.To), plainMean, overallAlpha)
	// The history is looked at once, so that a plain standard error will do.
	if e.TimeTerm /= stats.Multiplier(min(e.Steps, stats.MaxBlocks), overallAlpha); !finite(e.TimeTerm+e.LogRatio) ||
		s.Duration(int64(e.Steps)) < leastHistory {
		return Estimate{}
	}
	return e
}

func (d history) control(e *Estimate, m *method, sides Spans) {
	found := luck{}
	if m.before.Steps > 0 {
		found = m.hosts.luck(sides, changesSince)
	}
	if !found.known {
		d.groups.control(e, m, sides)
		return
	}
	e.fixedNoise = stats.OneLook(m.alpha) * m.before.TimeTerm
	e.TimeTerm = math.Hypot(e.TimeTerm, e.fixedNoise)
	m.takeOut(e, m.before.LogRatio+found.gap, found.spread.Term(ownControl, m.alpha, d.student))
}

// changesSince sets each host against its own history. Its gap is what hosts that came, went or
// changed their share of the traffic have added to the gap of before.
func changesSince(h *hostLevels, sides Spans) luck {
	var changes [2][]stats.Host
	for side := range changes {
		for i, now := range h.levels(side, sides[side]) {
			if then := h.earlier[h.groups[side].members[i].Name]; then.Weight > 0 && now.Weight > 0 {
				changes[side] = append(changes[side], stats.Host{Level: now.Level - then.Level, Weight: now.Weight})
			}
		}
	}
	gap := h.gap(sides) - h.oldGap - (stats.MeanLevel(changes[candidate]) - stats.MeanLevel(changes[baseline]))
	return luck{gap, stats.HostSpread(changes[:]...), finite(gap)}
}

func (d history) forecast(e Estimate, to int64) Forecast {
	if found := d.latency.luck(d.Timed(to), changesSince); d.before != nil && found.known {
		return d.timeOr(e, Forecast{Need: Swap}, found.spread, ownControl)
	}
	return d.groups.forecast(e, to)
}
