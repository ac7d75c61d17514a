package judge

import (
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// sameCounters withholds the verdict if both selectors reach the same counters, as two Services
// that select the same pods do. The split workers of one host have counters of their own.
var sameCounters = &check{
	code: "same_counters", title: "same counters", looksFor: "two groups that read the same counters",
	lasting: true, voidsBreaches: true,
	run: func(j *Judgement) result.Finding {
		s, steps := j.study, j.latest(time.Hour)[candidate]
		var names []string
		for _, host := range s.Sides[candidate].Members {
			twin := s.Baseline.Hosts[host.Name]
			if twin != nil && twin != host.Host && s.SameCounters(host.Host, twin, steps) {
				names = append(names, host.Name)
			}
		}
		if names == nil {
			return ok()
		}
		return cannotTell("Both groups read the same counters: %s", format.Some(names)).About(names).WithRemedy(
			"Two Services or jobs may select the same pods. Tell the groups apart by a label of the pods themselves")
	},
}
