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

// Need is what an estimate lacks to be settled.
type Need int

// The needs.
const (
	CommonRoute Need = iota + 1 // both sides have timings, but of no route in common
	NonZeroTime                 // the time is reported as zero
	MoreData                    // there is too little for an interval until after Wait
	MoreTime                    // the interval will be narrow enough after Wait, or 0 if it is too noisy to say
	Swap                        // waiting may not help; a swap may, or Hosts hosts in each group, unless that is 0
	MoreHosts                   // the same, where each host is on both sides already
	MoreHistory                 // it takes Wait of history, and there is only History
	LessDrift                   // the change is within the usual drift, and takes in Wait more
)

// Forecast says what would settle a cost, if its estimate and its noise stay as they are.
type Forecast struct {
	Need          Need
	Wait, History time.Duration
	Hosts         int
	// Hopeless is set if waiting will not settle it, wherever within its noise the estimate moves.
	Hopeless bool
}

// Forecast is for an estimate of the cost before step to. It is settled once its interval lies
// below a limit, or above a breach.
func (c *Cost) Forecast(e Estimate, limit, breach float64, to int64) Forecast {
	s := c.study
	sides := s.Design.Timed(to)
	_, before := s.Timed[baseline].Sum(sides[baseline])
	_, after := s.Timed[candidate].Sum(sides[candidate])
	switch {
	case math.IsNaN(e.LogRatio) && e.Steps >= MinSteps:
		return Forecast{Need: NonZeroTime, Hopeless: true}
	case math.IsNaN(e.LogRatio) && min(before, after) >= 2*MinSteps && c == s.Costs.Time:
		return Forecast{Need: CommonRoute}
	case c.method.hasEnough(e):
		rise := e.LogRatio - e.Excused
		return s.Design.forecast(e, max(limit-rise, rise-breach), &c.method, to)
	}
	needed := float64(MinSteps)
	if e.Steps > 0 {
		needed = max(needed, math.Ceil(MinRequests/e.SmallerCount()*float64(e.Steps)))
	}
	return Forecast{Need: MoreData, Wait: s.Duration(int64(min(needed, fleet.MostSteps)) - int64(e.Steps))}
}

// waitOr returns the wait that would bring an estimate's margin of error within some room. If none would, it returns
// another need, with the number of hosts that would do instead, given how much they differ.
func waitOr(
	need Need, e Estimate, room float64, m *method, step time.Duration, spread stats.Spread, prior stats.Prior,
) Forecast {
	if wait, ok := timeToNarrow(e, m.alpha, step, room); ok {
		return Forecast{Need: MoreTime, Wait: wait}
	}
	// Noise moves the estimate, and it makes the hosts look further apart than they are.
	noise := math.Sqrt(e.NoiseMargin*e.NoiseMargin - e.fixedNoise*e.fixedNoise)
	if noise > e.HostMargin {
		return Forecast{Need: MoreTime}
	}
	f := Forecast{Need: need, Hopeless: math.Hypot(room+noise, noise) < math.Hypot(e.HostMargin, e.fixedNoise)}
	// The host margin must leave the noise some of the room. More hosts measure their spread better, too.
	sets := 2.0
	if math.IsInf(spread.Hosts[1], 0) {
		sets = 1
	}
	smaller := math.Round(min(spread.Hosts[0], spread.Hosts[1]))
	for hosts := smaller + 1; hosts <= maxHosts && f.Hosts == 0; hosts += 1 + math.Floor(hosts/10) {
		t := m.hosts.student.Quantile(prior.Weight+sets*(hosts-1), m.alpha)
		if hostAllowance*t*math.Sqrt(spread.Variance(prior)*sets/hosts) < room*2/3 {
			f.Hosts = int(hosts)
		}
	}
	return f
}

// timeToNarrow returns how long the margin of error takes to shrink to a target, if the noise goes on as it has.
func timeToNarrow(e Estimate, alpha float64, step time.Duration, target float64) (time.Duration, bool) {
	fixed := math.Hypot(e.HostMargin, e.fixedNoise)
	for more := 1; more < fleet.MostSteps && time.Duration(more)*step <= LongestWait; more += 1 + more/8 {
		steps := float64(e.Steps + more)
		noise := min(stats.Multiplier(min(steps, stats.MaxBlocks), alpha)*e.standardError, e.NoiseMargin)
		if math.Hypot(noise*math.Sqrt(float64(e.Steps)/steps), fixed) < target {
			return time.Duration(more) * step, true
		}
	}
	return 0, false
}
