package judge

import (
	"math"

	"jitdash/internal/estimate"
	"jitdash/internal/fleet"
)

// HostsGone keeps the survivors from speaking for a group whose other hosts left service discovery, and so
// fail no scrape. Values are the hosts that the candidate has had, and those that it has now.
const HostsGone Code = "hosts_gone"

const (
	keptShare = 0.55 // of the share of its hosts that the baseline kept; an autoscaler takes fewer from a faster group
	goneParts = 8    // of the window, among which the most hosts are looked for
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
	kept := now[candidate] / most[candidate]
	if kept > 0 && kept <= keptShare*min(now[baseline]/most[baseline], 1) {
		return Suspect, Evidence{Values: [2]float64{math.Round(most[candidate]), math.Round(now[candidate])}}
	}
	return pass()
}}
