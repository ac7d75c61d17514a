package table

import "jitdash/internal/compare/fleet"

// LosesFirstCounts reports whether the counters of a group's warm hosts rose by clearly more than their rates
// say. The rest are the requests with which series first appeared, as those of rare routes do.
func (t *Table) LosesFirstCounts(window fleet.Span) bool {
	const matters, leastLost, leastSteps = 0.01, 10, 15
	for _, g := range t.Groups() {
		lost, read, steps := -float64(t.plan.NeverFound), 0.0, 1
		for _, host := range g.Hosts {
			lifetime, requests, own := host.Signals[fleet.Lifetime], host.Signals[fleet.Requests], 0
			in := window.Within(requests.Extent())
			for step := in.From; step < in.To; step++ {
				rise := lifetime.At(step) - lifetime.At(step-1)
				if rise >= 0 && requests.Has(step) && !t.clock.Warming(host, step) {
					lost, read, own = lost+rise-requests.At(step), read+requests.At(step), own+1
				}
			}
			steps = max(steps, own)
		}
		// Any host has new series in its first warm minutes, which soon count for nothing on a busy one.
		if lost >= leastLost && lost > matters*read*max(1, leastSteps/float64(steps)) {
			return true
		}
	}
	return false
}
