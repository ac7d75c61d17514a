package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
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
	Headroom
}

// lifeSpan is a span, and the part of it since a host's last warm-up.
type lifeSpan struct{ whole, warm fleet.Span }

func sinceWarm(v *fleet.View, m *fleet.Member, steps fleet.Span) lifeSpan {
	life := lifeSpan{steps, steps}
	if start, ok := m.LastStart(v.Time(steps.To)); ok {
		life.warm.From = max(steps.From, m.WarmUntil(v.StepAt(start)))
	}
	return life
}

// hostMemory measures a host at the end of a span.
func hostMemory(s *Study, m *fleet.Member, steps fleet.Span) HostMemory {
	h := HostMemory{Memory: reading(m.Memory, steps), Growth: math.NaN(), Headroom: s.Headroom(m, steps)}
	warm := sinceWarm(s.View, m, steps).warm.Within(m.Memory.Extent())
	h.Watched = s.Duration(warm.Steps())
	hours, values := samplePoints(s.View, m.Memory, warm.Last(s.Steps(GrowthLength)))
	if h.Watched >= growthLeast && len(values) >= LeastSteps {
		h.Growth, h.Steady = stats.Slope(hours, values)
	}
	return h
}

// samplePoints returns some readings of a gauge, spread over a span, and their times in hours.
func samplePoints(v *fleet.View, gauge *fleet.Series, steps fleet.Span) (hours, values []float64) {
	hours, values = make([]float64, 0, growthPoints), make([]float64, 0, growthPoints)
	for i := range growthPoints {
		part := steps.Part(i, growthPoints)
		if value := reading(gauge, part); value > 0 {
			read := part.Last(memorySteps)
			hours, values = append(hours, v.Duration(read.From+read.To-2*steps.From).Hours()/2), append(values, value)
		}
	}
	return hours, values
}
