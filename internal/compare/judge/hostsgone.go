package judge

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// HostsGone keeps the survivors from speaking for a group whose other hosts left service discovery, and so
// fail no scrape. Values are the hosts that the candidate has had, and those that it has now;
// Names are those that left last. They are also set for a loss that is too small to hold a pass back.
const HostsGone Code = "hosts_gone"

const (
	keptShare = 0.55 // of the share of its hosts that the baseline kept; an autoscaler takes fewer from a faster group
	goneParts = 48   // of the window, among which the most hosts are looked for
)

var hostsGoneRule = rule{code: HostsGone, check: func(m *moment) (Standing, Evidence) {
	watched := m.Design.Watched(m.to)
	var most, now [2]float64
	for side, g := range m.Sides {
		// Each part is long enough that the overlap of old and new hosts in a rolling deploy counts little.
		parts := int(min(max(watched[side].Steps()/(2*estimate.LeastSteps), 1), goneParts))
		for i := range parts {
			most[side] = max(most[side], g.MeanHosts(watched[side].Part(i, parts)))
		}
		now[side] = g.MeanHosts(watched[side].Last(fleet.CurrentSteps))
	}
	if !m.Design.Running(baseline) {
		most[candidate], now[baseline] = max(most[candidate], now[baseline]), most[baseline] // they are one group
	}
	kept, usual := now[candidate]/most[candidate], min(now[baseline]/most[baseline], 1)
	many := kept <= keptShare*usual
	if !(kept > 0 && (many || most[candidate]*usual-now[candidate] >= 0.9)) {
		return pass()
	}
	e := Evidence{Values: [2]float64{math.Round(most[candidate]), math.Round(now[candidate])}}
	e.Names = lastToLeave(m.Sides[candidate], watched[candidate], int(e.Values[0]-e.Values[1]))
	if many {
		return Suspect, e
	}
	return OK, e
}}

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
