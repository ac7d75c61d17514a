package judge

import (
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// fuse is breached once the probe has taken the JIT from a host whose JIT workers kept crashing.
// That leaves nothing to compare, so it needs no other data.
var fuse = &check{
	code: "fuse", title: "fuse", looksFor: "a blown fuse",
	shows:   figure.Key{Measure: figure.Crashes, Stat: figure.Events},
	lasting: true, certain: true, bothSides: true,
	run: func(j *Judgement) result.Finding {
		var hosts []string
		var last fleet.Fuse
		for _, f := range j.study.Fuses {
			if f.Steps.From < j.to {
				hosts, last = append(hosts, f.Host), f
			}
		}
		if hosts == nil {
			return ok()
		}
		slices.Sort(hosts)
		hosts = slices.Compact(hosts)
		where, find := "", "Find the cause (RUBY_CRASH_REPORT=log/crash-%p.log names the line)"
		if last.Location != "" {
			where, find = " at "+last.Location, "Fix the cause"
		}
		return breached("The fuse blew on %s: the JIT's workers kept crashing%s", format.Some(hosts), where).About(hosts).
			WithRemedy("The probe took the JIT away at %s. %s, then change the split's setting and start over with --since",
				format.Clock(last.Time, j.study.Zone), find)
	},
}
