package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	keptShare = 0.55 // of the share of its hosts that the baseline kept; an autoscaler takes fewer from a faster group
	goneParts = 48   // of the window, among which the most hosts are looked for
)

// hostsGone blocks the rollout if many of the candidate's hosts have left service discovery.
// They fail no scrape, and only the survivors are measured.
var hostsGone = &check{
	code: "hosts_gone", title: "hosts gone", looksFor: "hosts that have left the candidate",
	shows: figure.Throughput.Mean(), lasting: true,
	run: func(j *Judgement) result.Finding {
		text, names, many := lostHosts(j)
		if !many {
			return ok()
		}
		return suspect("%s", text).About(names).WithRemedy("Find why %s went; if that was meant, start over with %s",
			cmp.Or(format.Some(names), "the others"), j.words.StartOver)
	},
}

// HostsLeft returns a note on a loss of hosts that is too small to block the rollout.
func (j *Judgement) HostsLeft() []result.Finding {
	text, names, many := lostHosts(j)
	if many || names == nil {
		return nil
	}
	return []result.Finding{result.Newf("hosts_left", result.Warning, "%s: %s", text, format.Some(names))}
}

// lostHosts describes the hosts that the candidate has lost beyond the baseline's share, and names the last to leave.
func lostHosts(j *Judgement) (text string, names []string, many bool) {
	s, watched := j.study, j.watched()
	var most, now [2]float64
	for side, g := range s.Sides {
		// Each part is long enough that the overlap of old and new hosts in a rolling deploy counts little.
		parts := int(min(max(watched[side].Steps()/(2*estimate.MinSteps), 1), goneParts))
		for i := range parts {
			most[side] = max(most[side], g.MeanHosts(watched[side].Part(i, parts)))
		}
		now[side] = g.MeanHosts(watched[side].Last(fleet.CurrentSteps))
	}
	if !s.Design.Running(baseline) {
		most[candidate], now[baseline] = max(most[candidate], now[baseline]), most[baseline] // they are one group
	}
	kept, usual := now[candidate]/most[candidate], min(now[baseline]/most[baseline], 1)
	many = kept <= keptShare*usual
	if !(kept > 0 && (many || most[candidate]*usual-now[candidate] >= 0.9)) {
		return "", nil, false
	}
	had := math.Round(most[candidate])
	lost := had - math.Round(now[candidate])
	text = fmt.Sprintf("%.0f of the %.0f hosts%s went missing", lost, had, j.words.Of[candidate])
	return text, lastToLeave(s.Sides[candidate], watched[candidate], int(lost)), many
}

// lastToLeave names at most so many of the hosts that a side no longer has, the latest first.
func lastToLeave(g *fleet.Side, in fleet.Span, most int) (names []string) {
	gone := slices.DeleteFunc(slices.Clone(g.Members), func(host *fleet.Member) bool {
		return host.Requests.Empty() || host.Requests.First >= in.To || host.Requests.Has(in.To-1)
	})
	slices.SortStableFunc(gone, func(x, y *fleet.Member) int { return cmp.Compare(y.Requests.End(), x.Requests.End()) })
	for _, host := range gone[:min(most, len(gone))] {
		names = append(names, host.Name)
	}
	return names
}
