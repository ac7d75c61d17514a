package judge

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// sameSeconds is the share by which two scrapes of one counter may differ over some steps, being at different moments.
const sameSeconds = 0.015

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
			if twin != nil && twin != host.Host && countersMatch(host.Host, twin, steps, s.ByWorker) {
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

// countersMatch asks for equal readings if the sides are known to be workers, whose counters may run close by chance.
func countersMatch(a, b *fleet.Host, steps fleet.Span, exactly bool) bool {
	var shared, equal int
	var seconds [2]float64
	ownLifetime, otherLifetime := a.Signals[fleet.Lifetime], b.Signals[fleet.Lifetime]
	ownRequests := a.Signals[fleet.Requests]
	ownSeconds, otherSeconds := a.Signals[fleet.TotalSeconds], b.Signals[fleet.TotalSeconds]
	// Once a tenth of the steps are unequal, the rest cannot make up for it.
	for step := steps.From; step < steps.To && int64(10*(shared-equal)) <= steps.Steps(); step++ {
		gap := math.Abs(ownLifetime.At(step) - otherLifetime.At(step))
		requests, own, other := ownRequests.At(step), ownSeconds.At(step), otherSeconds.At(step)
		if !(requests > 0) || math.IsNaN(gap+own+other) {
			continue
		}
		shared, seconds[0], seconds[1] = shared+1, seconds[0]+own, seconds[1]+other
		if gap == 0 && own == other || !exactly && gap <= requests {
			equal++
		}
	}
	return shared >= fleet.CurrentSteps && 10*equal >= 9*shared && math.Abs(seconds[0]/seconds[1]-1) < sameSeconds
}
