package estimate

import (
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

const (
	GrowthLength = 3 * time.Hour // over which memory growth is measured

	minGrowthLength = 20 * time.Minute
	growthPoints    = 16
)

// lifeSpan is the part of a span since a host last started, and since it has been warm.
type lifeSpan struct{ whole, warm fleet.Span }

func sinceWarmup(v *fleet.View, m *fleet.Member, steps fleet.Span) lifeSpan {
	life := lifeSpan{sinceStart(v, m, steps), steps}
	if start, ok := m.LastStart(v.Time(steps.To)); ok {
		life.warm.From = max(steps.From, m.WarmUntil(v.StepAt(start)))
	}
	return life
}

// measureGrowth gives a host its memory at the end of a span, and how fast that grows.
func measureGrowth(h *result.Host, s *Study, m *fleet.Member, steps fleet.Span) {
	warm := sinceWarmup(s.View, m, steps).warm.Within(m.Memory.Extent())
	h.Memory, h.Growth, h.WarmFor = result.NumberOf(reading(m.Memory, steps)), result.Missing, s.Duration(warm.Steps())
	hours, values := samplePoints(s.View, m.Memory, warm.Last(s.Steps(GrowthLength)))
	if h.WarmFor >= minGrowthLength && len(values) >= MinSteps {
		perHour, steady := stats.Slope(hours, values)
		h.Growth, h.SteadyGrowth = result.NumberOf(perHour), steady
	}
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
