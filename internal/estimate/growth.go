package estimate

import (
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

const (
	GrowthLength = 3 * time.Hour // over which memory growth is measured

	growthLeast  = 20 * time.Minute
	growthPoints = 16
)

// HostMemory is one host's memory, and where it is heading. What is unknown is NaN.
type HostMemory struct {
	Memory  float64       // bytes
	Growth  float64       // bytes an hour
	Steady  bool          // neither noise nor one jump
	Watched time.Duration // since its warm-up

	Limit      float64 // bytes
	LimitUsed  float64 // 0 to 1
	UntilLimit float64 // seconds, if it grows steadily
	Container  string  // which of several containers those two describe

	bounded *fleet.Series // the memory of that container, or of the host
	Bound   float64       // and its limit
}

// HostMemory measures a host at the end of a span.
func (s *Study) HostMemory(m *fleet.Member, steps fleet.Span) HostMemory {
	h := HostMemory{Memory: reading(m.Memory, steps), Limit: reading(m.Signals[fleet.MemoryLimit], steps)}
	if start, ok := m.LastStart(s.Time(steps.To)); ok {
		steps.From = max(steps.From, m.WarmUntil(s.StepAt(start)))
	}
	h.Growth, h.Steady = growth(s.View, m.Memory, steps)
	h.Watched = s.Duration(steps.Within(fleet.Extent(m.Memory)).Steps())

	// A limit bounds the container, which one worker's RSS says little about.
	limited := m.Signals[fleet.HostMemory]
	if limited.Empty() && s.Memory == fleet.PSS {
		limited = m.Memory
	}
	h.LimitUsed, h.UntilLimit = headroom(s.View, limited, h.Limit, steps)
	h.bounded, h.Bound = limited, h.Limit

	// Each container is killed at its own limit, so the one that is soonest or nearest there counts.
	for _, name := range slices.Sorted(maps.Keys(m.Containers)) {
		c := m.Containers[name]
		limit := reading(c.Limit, steps)
		used, until := headroom(s.View, c.Memory, limit, steps)
		if !finite(h.Limit) && reading(c.Memory, steps) > reading(limited, steps)/2 {
			h.Limit = limit // the application's, beside a sidecar that has none
		}
		if len(m.Containers) > 1 && finite(used) && !(urgency(used, until) <= urgency(h.LimitUsed, h.UntilLimit)) {
			h.LimitUsed, h.UntilLimit, h.Container = used, until, name
			h.bounded, h.Bound = c.Memory, limit
		}
	}
	return h
}

// headroom returns the share of a limit that is used and, if the use grows steadily, the seconds until it is all used.
func headroom(v *fleet.View, use *fleet.Series, limit float64, steps fleet.Span) (share, until float64) {
	used := reading(use, steps)
	if !finite(limit) {
		return math.NaN(), math.NaN()
	}
	if perHour, steady := growth(v, use, steps); steady {
		return used / limit, orNaN(max(limit-used, 0) / perHour * time.Hour.Seconds())
	}
	return used / limit, math.NaN()
}

// urgency is the share of a limit that will be used after as long again as growth was measured.
func urgency(share, until float64) float64 {
	if !finite(until) {
		return share
	}
	return share + (1-share)*GrowthLength.Seconds()/max(until, 1)
}

// growth returns how fast a gauge has risen lately, in an hour, or NaN if it has
// not been watched for long enough.
func growth(v *fleet.View, gauge *fleet.Series, steps fleet.Span) (perHour float64, steady bool) {
	steps = steps.Within(fleet.Extent(gauge)).Last(v.Steps(GrowthLength))
	if steps.Steps() < max(v.Steps(growthLeast), LeastSteps) {
		return math.NaN(), false
	}
	var hours, values []float64
	for i := range growthPoints {
		part := steps.Part(i, growthPoints)
		if value, step, ok := gauge.Last(part.From, part.To); ok {
			hours, values = append(hours, v.Duration(step-steps.From).Hours()), append(values, value)
		}
	}
	if len(values) < LeastSteps {
		return math.NaN(), false
	}
	return stats.Slope(hours, values)
}
