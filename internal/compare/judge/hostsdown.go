package judge

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const downShare = 0.10 // of the candidate's scrapes, beyond the baseline's

// hostsDown blocks the rollout while scrapes of the candidate fail, since only its healthy hosts are measured.
var hostsDown = &check{
	code: "hosts_down", title: "hosts down", looksFor: "failing scrapes",
	run: func(j *Judgement) result.Finding {
		var down, all [2]float64
		var names []string
		for side, latest := range j.latest(recentLength) {
			for _, host := range j.study.Sides[side].Members {
				steps := latest
				if !host.Requests.Empty() && host.Requests.First < j.to {
					steps.From = max(steps.From, host.Requests.First) // until its first request, it was booting
				}
				values, _ := host.Signals[fleet.Up].Stored(steps)
				for _, up := range values {
					if up >= 0 {
						down[side] += 1 - float64(up)
						all[side]++
					}
				}
				if side == candidate && slices.Contains(values, 0) {
					names = append(names, host.Name)
				}
			}
		}
		share := down[candidate] / all[candidate]
		if down[candidate] < fleet.CurrentSteps || share-down[baseline]/max(all[baseline], 1) < downShare {
			return ok()
		}
		return suspect("%s of recent scrapes of %s failed: %s",
			format.Percent(share), j.words.Hosts[candidate], format.Some(names)).About(names)
	},
}
