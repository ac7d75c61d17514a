package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
)

// Activity is what a side's latest steps show of it.
type Activity int

// The activities.
const (
	Serving   Activity = iota
	WarmingUp          // none of its hosts is warm
	Untimed            // it serves requests, but reports no timings for them
	Idle               // its hosts report, but have no requests
	Silent             // no host reports
)

// Lost reports whether the side's figures are no longer current.
func (a Activity) Lost() bool { return a >= Untimed }

// Activity tells how a side stood before step to.
func (s *Study) Activity(side int, to int64) Activity {
	g, running := s.Sides[side], s.Design.Running(side)
	latest := fleet.Between(s.Window.From, to).Last(fleet.CurrentSteps)
	if !running {
		latest = s.Design.Watched(to)[side] // it lies in the past, so any of its data counts
	}
	requests, samples := g.Requests.Sum(latest)
	warm, _ := g.Warm.Sum(latest)
	timed, _ := s.Timed[side].Sum(latest)
	switch {
	case samples == 0 && g.Starting && to == s.To:
		return WarmingUp
	case samples == 0:
		return Silent
	case !(requests > 0):
		return Idle
	case warm > 0 && !(timed > 0):
		return Untimed
	case running && (to <= s.Design.Timed(to)[side].From || !g.Warm.Has(g.LastSeen(latest)-1)):
		return WarmingUp
	}
	return Serving
}

// WarmingUp reports whether either side is.
func (s *Study) WarmingUp(to int64) bool {
	return s.Activity(baseline, to) == WarmingUp || s.Activity(candidate, to) == WarmingUp
}

// Young reports whether a side has served for too few steps to have all its figures. A counter's rise takes two.
func (s *Study) Young(to int64) bool {
	young := false
	for side, watched := range s.Design.Watched(to) {
		if s.Activity(side, to).Lost() {
			return false
		}
		_, steps := s.Sides[side].Requests.Sum(watched)
		young = young || steps < 2
	}
	return young
}

// WarmupLeft returns how long it is from step to until both sides have a warm host.
func (s *Study) WarmupLeft(to int64) time.Duration {
	ready := max(to, s.Design.Timed(to)[candidate].From)
	for _, g := range s.Sides {
		first := int64(math.MaxInt64)
		for _, m := range g.MembersIn(fleet.Between(s.Window.From, to)) {
			first = min(first, m.WarmUntil(to-1))
		}
		if first != math.MaxInt64 {
			ready = max(ready, first)
		}
	}
	return s.Duration(ready - to)
}
