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
	soonFull     = 6 * time.Hour    // how far ahead growth is trusted, once it has been watched for growthLeast
	firstHorizon = 2 * time.Hour    // and before that
	foresight    = 6                // times as long as it was watched, if that is further
	freshGrowth  = 30 * time.Minute // over which a leak that began late shows
)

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
	lengths := []time.Duration{GrowthLength, freshGrowth}
	last := func(length time.Duration) fleet.Span {
		return steps.warm.Within(fleet.Extent(use)).Last(v.Steps(length))
	}
	if !slices.ContainsFunc(lengths, func(length time.Duration) bool {
		_, values := samplePoints(v, use, last(length))
		return stats.MostlyRises(values)
	}) {
		return h // saves the fits, which a replay would make for every host and step
	}
	room, expected := max(h.Limit-used, 0), 0.0
	for _, length := range lengths {
		warm := last(length)
		hours, values := samplePoints(v, use, warm)
		if len(values) < LeastSteps || values[len(values)-1] <= values[0] {
			continue
		}
		perHour, steady := stats.Slope(hours, values)
		if perHour <= 2*expected {
			continue // the tail of growth that is levelling off
		}
		until := room / perHour
		if now, decay, slowing := stats.Slowing(hours, values); slowing {
			until, expected = -decay*math.Log(1-room/(now*decay)), max(now, perHour/4) // NaN if it never gets there
		}
		watched, horizon := v.Duration(warm.Steps()), firstHorizon
		if watched >= growthLeast {
			horizon = min(max(soonFull, foresight*watched), LongestWait)
		}
		if onCourse := until < horizon.Hours(); steady && (onCourse || watched >= growthLeast && length == GrowthLength) {
			h.UntilLimit, h.OnCourse = orNaN(until*time.Hour.Seconds()), onCourse
		}
		if h.OnCourse || watched < freshGrowth {
			break
		}
	}
	return h
}
