package estimate

import (
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// How far ahead a host's memory growth is trusted.
const (
	earlyHorizon  = 2 * time.Hour // until it has been watched for minGrowthLength
	usualHorizon  = 6 * time.Hour // after that
	horizonFactor = 6             // or this many times as long as it was watched, if that is longer
)

// recentWindows catch a leak that began late. The shorter a window, the less far ahead it is trusted.
var recentWindows = []struct{ length, horizon time.Duration }{
	{30 * time.Minute, 3 * time.Hour}, {10 * time.Minute, 30 * time.Minute},
}

// Headroom is how near a host, or its fullest container, is to its memory limit. What is unknown is NaN.
type Headroom struct {
	Limit      float64 // bytes
	LimitUsed  float64 // 0 to 1
	UntilLimit float64 // seconds, if it grows steadily and does not level off short of the limit
	OnCourse   bool    // that is soon enough for the growth so far to be trusted
	Container  string  // which of several containers this describes

	ownMemory *fleet.Series // of that container, or of the host
	ownLimit  float64
}

// Headroom measures a host at the end of a span.
func (s *Study) Headroom(m *fleet.Member, in fleet.Span) Headroom {
	steps := sinceWarmup(s.View, m, in)
	// A limit bounds the container, which one worker's RSS says little about.
	limited := m.Signals[fleet.HostMemory]
	if limited.Empty() && s.Memory == fleet.PSS {
		limited = m.Memory
	}
	h := headroom(s.View, limited, m.Signals[fleet.MemoryLimit], steps)

	// Each container is killed at its own limit, so the one that is soonest or nearest there counts.
	for _, name := range slices.Sorted(maps.Keys(m.Containers)) {
		c := m.Containers[name]
		own, limit := headroom(s.View, c.Memory, c.Limit, steps), h.Limit
		if !finite(limit) && reading(c.Memory, steps.whole) > reading(limited, steps.whole)/2 {
			limit = own.Limit // the application's, beside a sidecar that has none
		}
		if len(m.Containers) > 1 && finite(own.LimitUsed) && !(own.urgency() <= h.urgency()) {
			h = own
			h.Container = name
		}
		h.Limit = limit
	}
	return h
}

// urgency is the share of the limit that will be used after as long again as growth is measured.
func (h Headroom) urgency() float64 {
	if !finite(h.UntilLimit) {
		return h.LimitUsed
	}
	return h.LimitUsed + (1-h.LimitUsed)*GrowthLength.Seconds()/max(h.UntilLimit, 1)
}

func headroom(v *fleet.View, use, limit *fleet.Series, steps lifeSpan) Headroom {
	h := Headroom{Limit: reading(limit, steps.whole), UntilLimit: math.NaN()}
	h.ownMemory, h.ownLimit = use, h.Limit
	used := reading(use, steps.whole)
	h.LimitUsed = used / h.Limit
	if !finite(h.LimitUsed) {
		return h
	}
	room, warm := max(h.Limit-used, 0), steps.warm.Within(use.Extent()).Last(v.Steps(GrowthLength))
	until, usual := hoursToFill(v, use, warm, room, 0)
	watched, horizon := v.Duration(warm.Steps()), earlyHorizon
	if watched >= minGrowthLength {
		horizon = min(max(usualHorizon, horizonFactor*watched), LongestWait)
	}
	h.OnCourse = until < horizon.Hours()
	if h.OnCourse || watched >= minGrowthLength {
		h.UntilLimit = until * time.Hour.Seconds()
	}
	for _, recent := range recentWindows {
		if h.OnCourse || watched <= recent.length {
			continue
		}
		minPace := max(usual, room/recent.horizon.Hours())
		until, _ := hoursToFill(v, use, warm.Last(v.Steps(recent.length)), room, minPace)
		if until < recent.horizon.Hours() {
			h.UntilLimit, h.OnCourse = until*time.Hour.Seconds(), true
		}
	}
	return h
}

// hoursToFill returns when a gauge will have risen by room. It is NaN unless the gauge grows steadily, by more than
// minPace an hour, and does not level off first. Later growth is a new leak only if it is faster than pace.
func hoursToFill(v *fleet.View, gauge *fleet.Series, in fleet.Span, room, minPace float64) (until, pace float64) {
	// The first two tests save the fits, which a replay would make for every host and step.
	first, last := reading(gauge, in.Part(0, 3)), reading(gauge, in.Part(2, 3))
	if last-first <= minPace*v.Duration(in.Steps()).Hours()/4 {
		return math.NaN(), 0
	}
	hours, values := samplePoints(v, gauge, in)
	if len(values) < MinSteps || !stats.MostlyRises(values) {
		return math.NaN(), 0
	}
	perHour, steady := stats.Slope(hours, values)
	if perHour <= minPace {
		return math.NaN(), 0
	}
	if rise := stats.Slowing(hours, values); rise != nil {
		lately := min(recentWindows[0].length.Hours(), (hours[len(hours)-1]-hours[0])/2)
		return hoursToRise(rise, room), min(max(-2*rise(-lately)/lately, perHour*2/3), perHour)
	}
	if !steady {
		return math.NaN(), 0
	}
	return room / perHour, perHour
}

// hoursToRise returns how long a curve takes to rise by an amount, or NaN if that is over a day.
func hoursToRise(rise func(hours float64) float64, amount float64) float64 {
	for hours := time.Minute.Hours(); hours < LongestWait.Hours(); hours *= 1.05 {
		if rise(hours) >= amount {
			return hours
		}
	}
	return math.NaN()
}
