package judge

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const jumpingShare = 0.3 // of a host's steps; a short crash loop makes fewer

// countersJump withholds the verdict if a host's request counters keep falling back.
// Each scrape then reaches another worker with counters of its own, and their rates mean nothing.
var countersJump = &check{
	code: "counters_jump", title: "counters jump", looksFor: "scrapes that reach another worker each time",
	bothSides: true, lasting: true, voidsBreaches: true,
	run: func(j *Judgement) result.Finding {
		var names []string
		watched, lastHour := j.watched(), j.latest(time.Hour)
		for side, g := range j.study.Sides {
			for _, host := range g.Members {
				if (jumps(host, watched[side]) || jumps(host, lastHour[side])) && !slices.Contains(names, host.Name) {
					names = append(names, host.Name)
				}
			}
		}
		if names == nil {
			return ok()
		}
		return cannotTell("Counters jump between workers on %s", format.Some(names)).About(names).WithRemedy(
			"Each scrape reaches one worker's own counters. Give the workers a shared store, such as " +
				"prometheus-client's DirectFileStore, or use the probe; then start over with --since")
	},
}

func jumps(host *fleet.Member, steps fleet.Span) bool {
	_, jumping := host.Signals[fleet.Jumps].Sum(steps)
	if jumping == 0 {
		return false
	}
	_, all := host.Requests.Sum(steps)
	return float64(jumping) >= jumpingShare*float64(all)
}
