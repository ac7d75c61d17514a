package estimate

import (
	"math"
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
	used := reading(limited, steps)
	h.LimitUsed, h.UntilLimit = used/h.Limit, math.NaN()
	if !finite(h.Limit) {
		return h
	}
	if perHour, steady := growth(s.View, limited, steps); steady {
		h.UntilLimit = orNaN(max(h.Limit-used, 0) / perHour * time.Hour.Seconds())
	}
	return h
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
