package judge

import (
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// memoryLimit blocks the rollout while hosts of the candidate are on course to run out of memory.
var memoryLimit = &check{
	code: "memory_limit", title: "memory limit", looksFor: "a host on course for its memory limit",
	shows: figure.Memory.Mean(),
	run: func(j *Judgement) result.Finding {
		var limited bool
		var names []string
		var first string // to run out
		var room estimate.Headroom
		for _, host := range j.study.Sides[candidate].Members {
			if !host.PresentAt(j.to) || !host.HasLimit() {
				continue
			}
			h := j.study.Headroom(host, j.watched()[candidate], false)
			limited = limited || h.LimitUsed >= 0
			if !h.OnCourse || j.study.GrowsAsBaseline(h, j.to) {
				continue
			}
			names = append(names, host.Name)
			if first == "" || h.UntilLimit < room.UntilLimit {
				first, room = host.Name, h
			}
		}
		if !limited {
			return j.noFigures("the memory limit", "a memory limit, as the probe, Kubernetes and Nomad export",
				fleet.MemoryLimit, fleet.MachineLimit)
		}
		if names == nil {
			return ok()
		}
		left := format.Roughly(time.Duration(room.UntilLimit) * time.Second)
		f := suspect("%s will be out of memory in about %s", first, left)
		if len(names) > 1 {
			f = suspect("%d hosts will run out of memory, the first in about %s", len(names), left)
		}
		return f.About(names).WithRemedy(
			"%s is at %s of its limit and growing: wait for that to level off, or raise the limit",
			first, format.Percent(room.LimitUsed))
	},
	mark: func(found result.Standing, c *result.Comparison) {
		if c.Measure == figure.Memory && found == result.Suspect && c.Standing != result.OverBudget {
			c.Standing = result.Suspect
		}
	},
}
