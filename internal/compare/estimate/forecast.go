package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// LongestWait is how far ahead a forecast looks.
const LongestWait = 24 * time.Hour

const maxHosts = 200 // that a forecast asks for

// Need is what an estimate lacks for an outcome.
type Need int

// The needs.
const (
	CommonRoute Need = iota + 1 // both sides have timings, but of no route in common
	NonZeroTime                 // the time is reported as zero
	MoreData                    // there is too little for an interval until after Wait
	MoreTime                    // the interval will be narrow enough after Wait
	Swap                        // waiting will not help; a swap may, or Hosts hosts in each group, unless that is 0
	MoreHosts                   // the same, where each host is on both sides already
	MoreHistory                 // it takes Wait of history, and there is only History
	LessDrift                   // the change is within the usual drift, and takes in Wait more
)

// Forecast says what would give an estimate an outcome, if it and its noise stay as they are.
type Forecast struct {
	Need          Need
	Wait, History time.Duration
	Hosts         int
}

// Forecast is for the deciding measure's mean, as it stood before step to.
func (s *Study) Forecast(e Estimate, to int64) Forecast {
	sides := s.Design.Timed(to)
	_, before := s.Timed[baseline].Sum(sides[baseline])
	_, after := s.Timed[candidate].Sum(sides[candidate])
	switch {
	case math.IsNaN(e.LogRatio) && e.Steps >= MinSteps:
		return Forecast{Need: NonZeroTime}
	case math.IsNaN(e.LogRatio) && min(before, after) >= 2*MinSteps:
		return Forecast{Need: CommonRoute}
	case s.means[s.Deciding].hasEnough(e):
		return s.Design.forecast(e, s.means[s.Deciding], to)
	}
	needed := float64(MinSteps)
	if e.Steps > 0 {
		needed = max(needed, math.Ceil(MinRequests/e.SmallerCount()*float64(e.Steps)))
	}
	return Forecast{Need: MoreData, Wait: s.Duration(int64(min(needed, fleet.MostSteps)) - int64(e.Steps))}
}

// waitOr returns the wait that would settle an estimate. If none would, it returns another need,
// with the number of hosts that would do instead, given how much they differ.
func waitOr(need Need, e Estimate, m *method, step time.Duration, spread stats.Spread, prior stats.Prior) Forecast {
	// The margin of error at which the present change would have an outcome.
	room := max(math.Abs(e.LogRatio)-MinChange, NoChangeMargin-math.Abs(e.LogRatio))
	if wait, ok := timeToNarrow(e, m.alpha, step, room-e.HostMargin); ok {
		return Forecast{Need: MoreTime, Wait: wait}
	}
	// The host margin must leave the noise margin a third of the room. More hosts measure their spread better, too.
	sets := 2.0
	if math.IsInf(spread.Hosts[1], 0) {
		sets = 1
	}
	smaller := math.Round(min(spread.Hosts[0], spread.Hosts[1]))
	for hosts := smaller + 1; hosts <= maxHosts; hosts += 1 + math.Floor(hosts/10) {
		t := m.hosts.student.Quantile(prior.Weight+sets*(hosts-1), m.alpha)
		if t*math.Sqrt(spread.Variance(prior)*sets/hosts) < room*2/3 {
			return Forecast{Need: need, Hosts: int(hosts)}
		}
	}
	return Forecast{Need: need}
}

// timeToNarrow returns how long the noise margin takes to shrink to a target, if the noise goes on as it has.
func timeToNarrow(e Estimate, alpha float64, step time.Duration, target float64) (time.Duration, bool) {
	multiplier := func(steps int) float64 { return stats.Multiplier(min(steps, stats.MaxBlocks), alpha) }
	noise := e.NoiseMargin / multiplier(e.Steps) * math.Sqrt(float64(e.Steps))
	for more := 1; more < fleet.MostSteps && time.Duration(more)*step <= LongestWait; more += 1 + more/8 {
		steps := e.Steps + more
		if math.Hypot(multiplier(steps)*noise/math.Sqrt(float64(steps)), e.fixedNoise) < target {
			return time.Duration(more) * step, true
		}
	}
	return 0, false
}
