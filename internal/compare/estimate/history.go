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

// minHistory is an hour of it, less a warm-up and the steps at either end.
const minHistory = 45 * time.Minute

// history subtracts the gap that the same hosts had before the switch, when they all ran the same code.
// Without enough data from then, it is groups.
type history struct {
	groups
	earlier *Study        // of the time before the switch; nil if that will not do
	length  time.Duration // of that time, in which the groups could be compared
}

func newHistory(plain groups) history {
	d, v := history{groups: plain}, plain.view
	if v.Baseline.Before == nil || v.Candidate.Before == nil {
		return d
	}
	then := *v.Snapshot
	then.From, then.To, then.Switched, then.Insisted = v.History.From, v.History.To, time.Time{}, fleet.Groups
	then.Baseline, then.Candidate, then.Arms, then.Extras = v.Baseline.Before, v.Candidate.Before, nil, nil
	earlier := NewStudy(&then, d.prior)
	for side := range v.Sides {
		if hosts := d.hosts(side); len(hosts) > 0 && len(newHosts(hosts, earlier.View)) == len(hosts) {
			return d
		}
	}
	gap := earlier.Mean(earlier.Deciding, earlier.Design.Timed(earlier.To))
	d.length = v.Duration(int64(gap.Steps))
	sameMeasure := decidingMeasure(earlier.View) == decidingMeasure(v)
	if d.length >= minHistory && finite(gap.NoiseMargin+gap.LogRatio) && sameMeasure {
		d.earlier = earlier
	}
	return d
}

// newHosts names those of some hosts that were not there before the switch.
func newHosts(hosts []*fleet.Member, earlier *fleet.View) (names []string) {
	for _, m := range hosts {
		served := func(g *fleet.Side) bool {
			return g.Index(m.Name) >= 0 && !g.Hosts[m.Name].Signals[fleet.Requests].Empty()
		}
		if !slices.ContainsFunc(earlier.Sides[:], served) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (d history) Name() fleet.Design {
	if d.earlier == nil {
		return fleet.Groups
	}
	return fleet.History
}

// earlierGap estimates the gap in some pairs from before the switch. It has no steps if they cannot give it.
func earlierGap(earlier *Study, pairs []pair) Estimate {
	data := earlier.Design.newEstimator(1)
	data.load(pairs)
	e := data.estimate(earlier.Design.Timed(earlier.To), plainMean, totalAlpha)
	if !finite(e.NoiseMargin+e.LogRatio) || earlier.Duration(int64(e.Steps)) < minHistory {
		return Estimate{}
	}
	return e
}

func (d history) allowForHosts(e *Estimate, m *method, sides Spans) {
	var own hostChanges
	if m.earlierGap.Steps > 0 {
		own = m.hosts.changes(sides, sinceSwitch)
	}
	if !own.known {
		d.groups.allowForHosts(e, m, sides)
		return
	}
	// The history does not grow, so it is looked at only once.
	e.fixedNoise = stats.OneLookMultiplier(m.noiseAlpha()) * m.earlierGap.standardError
	e.NoiseMargin = math.Hypot(e.NoiseMargin, e.fixedNoise)
	m.correct(e, m.earlierGap.LogRatio+own.gap, own.spread)
}

// sinceSwitch compares each host with its own history. Its gap is what has been added to the earlier gap by hosts
// that came, went, or changed their share of the traffic.
func sinceSwitch(h *hostLevels, sides Spans) hostChanges {
	var changes [2][]stats.Host
	for side := range changes {
		for i, now := range h.levels(side, sides[side]) {
			if then := h.earlier[h.groups[side].members[i].Name]; then.Weight > 0 && now.Weight > 0 {
				changes[side] = append(changes[side], stats.Host{Level: now.Level - then.Level, Weight: now.Weight})
			}
		}
	}
	gap := h.gap(sides) - h.oldGap - (stats.MeanLevel(changes[candidate]) - stats.MeanLevel(changes[baseline]))
	return hostChanges{gap, stats.HostSpread(changes[:]...), finite(gap)}
}

func (d history) forecast(e Estimate, room float64, mean *method, to int64) Forecast {
	if own := mean.hosts.changes(d.Timed(to), sinceSwitch); own.known {
		return waitOr(Swap, e, room, mean, d.view.Step, own.spread, restartSpread)
	}
	return d.groups.forecast(e, room, mean, to)
}

func (d history) notes(mean *method) []result.Finding {
	length, switched := format.Duration(d.length), format.Clock(d.view.Switched, d.view.Zone)
	if d.earlier == nil {
		return append(d.groups.notes(mean), result.Newf("history_unused", result.Info,
			"Hosts were switched at %s. Earlier data would correct for differences between the hosts, "+
				"but that needs about an hour of it, and today's hosts have %s", switched, length))
	}
	gap, direction := math.Expm1(mean.earlierGap.LogRatio), "slower"
	if gap < 0 {
		direction = "faster"
	}
	notes := []result.Finding{designNote("design_history",
		"Design: history. In the %s before the switch at %s the candidate's hosts were %s %s; "+
			"the timings are corrected for that", length, switched, format.Rate(math.Abs(gap)), direction)}
	if names := newHosts(slices.Concat(d.hosts(candidate), d.hosts(baseline)), d.earlier.View); names != nil {
		notes = append(notes, result.Newf("hosts_without_history", result.Info,
			"No data from before the switch, so only their errors, crashes and memory count: %s", format.Some(names)))
	}
	return notes
}
