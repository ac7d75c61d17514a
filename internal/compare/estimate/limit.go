package estimate

import (
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	soonFull     = 6 * time.Hour // how far ahead growth is trusted, once it has been watched for growthLeast
	firstHorizon = 2 * time.Hour // and before that
	foresight    = 6             // times as long as it was watched, if that is further
)

// freshLooks catch a leak that began late. The shorter a look, the less far ahead it is trusted.
var freshLooks = []struct{ length, horizon time.Duration }{
	{30 * time.Minute, 3 * time.Hour}, {10 * time.Minute, 30 * time.Minute},
}

// Headroom is how a host, or its most pressing container, stands to its memory limit. What is unknown is NaN.
type Headroom struct {
	Limit      float64 // bytes
	LimitUsed  float64 // 0 to 1
	UntilLimit float64 // seconds, if it grows steadily and does not level off short of the limit
	OnCourse   bool    // that is near enough for the growth so far to be trusted
	Container  string  // which of several containers this describes

	bounded *fleet.Series // the memory of that container, or of the host
	Bound   float64       // and its limit
}

// Headroom measures a host at the end of a span.
func (s *Study) Headroom(m *fleet.Member, in fleet.Span) Headroom {
	steps := sinceWarm(s.View, m, in)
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
	h.bounded, h.Bound = use, h.Limit
	used := reading(use, steps.whole)
	if h.LimitUsed = used / h.Limit; !finite(h.LimitUsed) {
		return h
	}
	room, warm := max(h.Limit-used, 0), steps.warm.Within(use.Extent()).Last(v.Steps(GrowthLength))
	until, usual := hoursToFill(v, use, warm, room, 0)
	watched, horizon := v.Duration(warm.Steps()), firstHorizon
	if watched >= growthLeast {
		horizon = min(max(soonFull, foresight*watched), LongestWait)
	}
	if h.OnCourse = until < horizon.Hours(); h.OnCourse || watched >= growthLeast {
		h.UntilLimit = until * time.Hour.Seconds()
	}
	for _, look := range freshLooks {
		if h.OnCourse || watched <= look.length {
			continue
		}
		least := max(usual, room/look.horizon.Hours())
		if until, _ := hoursToFill(v, use, warm.Last(v.Steps(look.length)), room, least); until < look.horizon.Hours() {
			h.UntilLimit, h.OnCourse = until*time.Hour.Seconds(), true
		}
	}
	return h
}

// hoursToFill returns when a gauge will have risen by room. It is NaN unless the gauge grows steadily, by more than
// least an hour, and does not level off first. Later growth at up to pace an hour is only more of the same.
func hoursToFill(v *fleet.View, gauge *fleet.Series, in fleet.Span, room, least float64) (until, pace float64) {
	// The first two tests save the fits, which a replay would make for every host and step.
	first, last := reading(gauge, in.Part(0, 3)), reading(gauge, in.Part(2, 3))
	if last-first <= least*v.Duration(in.Steps()).Hours()/4 {
		return math.NaN(), 0
	}
	hours, values := samplePoints(v, gauge, in)
	if len(values) < LeastSteps || !stats.MostlyRises(values) {
		return math.NaN(), 0
	}
	perHour, steady := stats.Slope(hours, values)
	if perHour <= least {
		return math.NaN(), 0
	}
	if rise := stats.Slowing(hours, values); rise != nil {
		lately := min(freshLooks[0].length.Hours(), (hours[len(hours)-1]-hours[0])/2)
		return hoursToRise(rise, room), min(max(-2*rise(-lately)/lately, perHour*2/3), perHour)
	}
	if !steady {
		return math.NaN(), 0
	}
	return room / perHour, perHour
}

// hoursToRise returns how long a course takes to rise by so much, or NaN if it does not within reason.
func hoursToRise(rise func(hours float64) float64, amount float64) float64 {
	for hours := time.Minute.Hours(); hours < LongestWait.Hours(); hours *= 1.05 {
		if rise(hours) >= amount {
			return hours
		}
	}
	return math.NaN()
}
