package judge

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

// CountersJump withholds the verdict if the request counters of the hosts in Names keep falling back.
// Each scrape then reaches another worker with counters of its own, and their rates mean nothing.
const CountersJump Code = "counters_jump"

const jumpingShare = 0.3 // of a host's steps; a short crash loop makes fewer

var countersJumpRule = rule{code: CountersJump, voidsBreaches: true, check: func(m *moment) (Standing, Evidence) {
	var names []string
	for side, g := range m.Sides {
		for _, host := range g.Members {
			jumps := host.Signals[fleet.Jumps]
			if jumps.Empty() {
				continue
			}
			for _, steps := range []fleet.Span{m.Design.Watched(m.to)[side], m.Latest(m.to, time.Hour)[side]} {
				_, jumping := jumps.Sum(steps)
				_, all := host.Requests.Sum(steps)
				if jumping > 0 && float64(jumping) >= jumpingShare*float64(all) && !slices.Contains(names, host.Name) {
					names = append(names, host.Name)
				}
			}
		}
	}
	if names != nil {
		return CannotTell, Evidence{Names: names}
	}
	return pass()
}}
