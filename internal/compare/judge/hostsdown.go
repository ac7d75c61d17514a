package judge

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// HostsDown keeps the survivors from speaking for a group. Amount is the share of the
// candidate's host time in which scrapes failed lately, and Names are the hosts.
const HostsDown Code = "hosts_down"

const downShare = 0.10 // of the candidate's host time, beyond the baseline's

var hostsDownRule = rule{code: HostsDown, check: func(m *moment) (Standing, Evidence) {
	var down, all [2]float64
	var names []string
	for side, latest := range m.Latest(m.to, RecentLength) {
		for _, host := range m.Sides[side].Members {
			steps := latest
			if !host.Requests.Empty() && host.Requests.First < m.to {
				steps.From = max(steps.From, host.Requests.First) // failed scrapes before its first request were its boot
			}
			values, _ := host.Signals[fleet.Up].Stored(steps)
			for _, up := range values {
				if up >= 0 {
					down[side], all[side] = down[side]+1-float64(up), all[side]+1
				}
			}
			if side == candidate && slices.Contains(values, 0) {
				names = append(names, host.Name)
			}
		}
	}
	share := down[candidate] / all[candidate]
	if down[candidate] < fleet.CurrentSteps || share-down[baseline]/max(all[baseline], 1) < downShare {
		return pass()
	}
	return Suspect, Evidence{Amount: share, Names: names}
}}
