package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
)

// LongestWait is how far ahead a forecast looks.
const LongestWait = 24 * time.Hour

// Need is what an estimate lacks for an outcome.
type Need int

// The needs.
const (
	CommonRoute Need = iota + 1 // both sides have timings, but of no route in common
	NonZeroTime                 // the time is reported as zero
	MoreData                    // there is too little for an interval until after Wait
	MoreTime                    // the interval will be narrow enough after Wait
	Swap                        // no wait will do; a swap may, or so many Hosts a side, unless that is 0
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
	case math.IsNaN(e.LogRatio) && e.Steps >= LeastSteps:
		return Forecast{Need: NonZeroTime}
	case math.IsNaN(e.LogRatio) && min(before, after) >= 2*LeastSteps:
		return Forecast{Need: CommonRoute}
	case s.means[s.Deciding].hasEnough(e):
		return s.Design.forecast(e, to)
	}
	needed := float64(LeastSteps)
	if e.Steps > 0 {
		needed = max(needed, math.Ceil(LeastRequests/e.Fewest()*float64(e.Steps)))
	}
	return Forecast{Need: MoreData, Wait: s.Duration(int64(min(needed, fleet.MostSteps)) - int64(e.Steps))}
}
