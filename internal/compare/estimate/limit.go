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

// window is how long growth is measured, and how far ahead it is then trusted.
type window struct{ length, horizon time.Duration }

// recentWindows catch a leak that began late.
var recentWindows = []window{{30 * time.Minute, 3 * time.Hour}, {10 * time.Minute, 30 * time.Minute}}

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

// bound is some memory in use, and the limit on it.
type bound struct {
	container  string // "" unless the host has several
	use, limit *fleet.Series
}

// boundOf returns what limits the application on a host: its container, which is the one that uses most, or else
// the machine. A sidecar's limit is not the application's.
func (s *Study) boundOf(m *fleet.Member, steps fleet.Span) bound {
	// A limit bounds the container, which one worker's RSS says little about.
	b, most := bound{use: m.Signals[fleet.HostMemory], limit: m.Signals[fleet.MemoryLimit]}, 0.0
	if b.use.Empty() && s.Memory == fleet.PSS {
		b.use = m.Memory
	}
	for name, c := range m.Containers {
		if used := reading(c.Memory, steps); len(m.Containers) > 1 && (used > most || used == most && name < b.container) {
			b, most = bound{name, c.Memory, c.Limit}, used
		}
	}
	// The machine's figures count every process, and the limit of a container may lie beyond what it has.
	machine := bound{use: m.Signals[fleet.MachineMemory], limit: m.Signals[fleet.MachineLimit]}
	if !machine.limit.Empty() && (m.Signals[fleet.HostMemory].Empty() ||
		!(reading(b.limit, steps) <= reading(machine.limit, steps))) {
		return machine
	}
	return b
}

// Headroom measures a host at the end of a span. Unless farAhead is set, it gives UntilLimit only for a host that is
// OnCourse, which saves most of the work.
func (s *Study) Headroom(m *fleet.Member, in fleet.Span, farAhead bool) Headroom {
	steps, own := sinceWarmup(s.View, m, in), s.boundOf(m, in)
	h := headroom(s.View, own, steps, farAhead)
	limit := reading(m.Signals[fleet.MemoryLimit], in)
	if !finite(limit) {
		limit = h.Limit
	}
	// Each container is killed at its own limit, so the one that is soonest or nearest there counts.
	for _, name := range slices.Sorted(maps.Keys(m.Containers)) {
		if c := m.Containers[name]; len(m.Containers) > 1 && name != own.container {
			other := headroom(s.View, bound{name, c.Memory, c.Limit}, steps, farAhead)
			if finite(other.LimitUsed) && !(other.urgency() <= h.urgency()) {
				h = other
			}
		}
	}
	h.Limit = limit
	return h
}

// urgency is the share of the limit that will be used after as long again as growth is measured.
func (h Headroom) urgency() float64 {
	if !finite(h.UntilLimit) {
		return h.LimitUsed
	}
	return h.LimitUsed + (1-h.LimitUsed)*GrowthLength.Seconds()/max(h.UntilLimit, 1)
}

func headroom(v *fleet.View, b bound, steps lifeSpan, farAhead bool) Headroom {
	h := Headroom{Limit: reading(b.limit, steps.whole), UntilLimit: math.NaN(), Container: b.container}
	h.ownMemory, h.ownLimit = b.use, h.Limit
	used := reading(b.use, steps.whole)
	h.LimitUsed = used / h.Limit
	if !finite(h.LimitUsed) {
		return h
	}
	room, warm := max(h.Limit-used, 0), steps.warm.Within(b.use.Extent()).Last(v.Steps(GrowthLength))
	watched, horizon := v.Duration(warm.Steps()), earlyHorizon
	if watched >= minGrowthLength {
		horizon = max(usualHorizon, horizonFactor*watched)
	}
	within := func(in fleet.Span, horizon time.Duration) bool { return rises(v, b.use, in, room/horizon.Hours()) }
	if !farAhead && !within(warm, horizon) && !slices.ContainsFunc(recentWindows, func(recent window) bool {
		return watched > recent.length && within(warm.Last(v.Steps(recent.length)), recent.horizon)
	}) {
		return h
	}
	until, usual := hoursToFill(v, b.use, warm, room, 0)
	h.OnCourse = until < horizon.Hours()
	if h.OnCourse || watched >= minGrowthLength {
		h.UntilLimit = until * time.Hour.Seconds()
	}
	for _, recent := range recentWindows {
		if h.OnCourse || watched <= recent.length {
			continue
		}
		minPace := max(usual, room/recent.horizon.Hours())
		until, _ := hoursToFill(v, b.use, warm.Last(v.Steps(recent.length)), room, minPace)
		if until < recent.horizon.Hours() {
			h.UntilLimit, h.OnCourse = until*time.Hour.Seconds(), true
		}
	}
	return h
}

// rises is a cheap test that a gauge passes if it grows by so much an hour. It saves the fits, which a replay would
// make for every host and step.
func rises(v *fleet.View, gauge *fleet.Series, in fleet.Span, pace float64) bool {
	return !(reading(gauge, in.Part(2, 3))-reading(gauge, in.Part(0, 3)) <= pace*v.Duration(in.Steps()).Hours()/2)
}

// hoursToFill returns when a gauge will have risen by room. It is NaN unless the gauge grows steadily, by more than
// minPace an hour, and does not level off first. Later growth is a new leak only if it is faster than pace.
func hoursToFill(v *fleet.View, gauge *fleet.Series, in fleet.Span, room, minPace float64) (until, pace float64) {
	if !rises(v, gauge, in, minPace) {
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

// GrowsAsBaseline reports whether a host that is hours from its limit, before step to, grows about as the baseline
// beside it does. Young processes all grow, and for a while that looks like a straight line.
func (s *Study) GrowsAsBaseline(h Headroom, to int64) bool {
	const about = 1.5
	steps := s.untilSeen(to)[baseline]
	if !s.Design.Running(baseline) || h.UntilLimit < earlyHorizon.Seconds() {
		return false
	}
	half := (steps.To - s.lastStart(baseline, steps)) / 2
	gained := 1 - s.meanMemory(baseline, fleet.Between(steps.From, steps.To-half))/s.meanMemory(baseline, steps)
	return (1/h.LimitUsed-1)/h.UntilLimit < about*gained/s.Duration(half).Seconds()
}
