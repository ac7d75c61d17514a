package table

import (
	"math"

	"jitdash/internal/compare/fleet"
)

// AddUpLimits works out the memory limit of each host that is made of containers.
func (t *Table) AddUpLimits(steps fleet.Span) {
	for _, host := range t.Hosts() {
		for step := steps.From; step < steps.To && len(host.Containers) > 0; step++ {
			if limit := limitOf(host, step); limit > 0 {
				Entry(&host.Signals, fleet.MemoryLimit).Set(step, limit)
			}
		}
	}
}

// limitOf adds up the limits of a host's containers. If one has none, neither has the host, and the
// sum is NaN. Where their use is not known, the largest limit is the application's, if that fits in it.
func limitOf(host *fleet.Host, step int64) float64 {
	var sum, largest, used float64
	for _, c := range host.Containers {
		if c.Memory.Has(step) {
			sum += c.Limit.At(step)
		} else if c.Limit.Has(step) {
			largest = max(largest, c.Limit.At(step))
		}
	}
	if sum != 0 {
		return sum
	}
	for _, process := range host.Processes {
		if pss := process.Signals[fleet.PSS]; pss.Has(step) {
			used += pss.At(step)
		}
	}
	if used > largest {
		return math.NaN()
	}
	return largest
}
