package judge

import (
	"math"
	"time"

	"jitdash/internal/fleet"
)

// SameCounters withholds the verdict if both selectors reach the counters of the hosts in Names,
// as two Services that select the same pods do. Unlike workers of one host have counters of their own.
const SameCounters Code = "same_counters"

const sameSeconds = 0.015 // by which two scrapes of one counter may differ over some steps, as they are not at one moment

var sameCountersRule = rule{code: SameCounters, voidsBreaches: true, check: func(m *moment) (Standing, Evidence) {
	sides := m.Latest(m.to, time.Hour)
	var names []string
	for _, host := range m.Sides[candidate].Members {
		twin := m.Baseline.Hosts[host.Name]
		if twin != nil && twin != host.Host && sameCounters(host.Host, twin, sides[candidate], m.ByWorker) {
			names = append(names, host.Name)
		}
	}
	if names != nil {
		return CannotTell, Evidence{Names: names}
	}
	return pass()
}}

// sameCounters asks for equal readings if the sides are known to be workers, whose counters may run close by chance.
func sameCounters(a, b *fleet.Host, steps fleet.Span, exactly bool) bool {
	var shared, equal int
	var seconds [2]float64
	for step := steps.From; step < steps.To; step++ {
		gap := math.Abs(a.Signals[fleet.Lifetime].At(step) - b.Signals[fleet.Lifetime].At(step))
		requests, own := a.Signals[fleet.Requests].At(step), a.Signals[fleet.TotalSeconds].At(step)
		other := b.Signals[fleet.TotalSeconds].At(step)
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
