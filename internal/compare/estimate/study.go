package estimate

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// Study is a snapshot under its design. It keeps running totals, so that an
// estimate as it stood at any step costs no pass over the data.
type Study struct {
	*fleet.View
	Design    Design
	Window    fleet.Span
	Deciding  figure.Measure   // the time whose mean decides
	Timed     [2]*fleet.Series // the requests that have it
	Past      *lifecycle.History
	Routes    *RouteSet
	Responses *Responses
	Tail      *Tail
	// SummedRSS is set if the sides run different numbers of workers, so that their RSS is added up for each host.
	SummedRSS bool

	alpha     float64 // the chance that an interval on a timing ever misses; arms share it
	student   stats.Student
	cold      stepSet       // the steps that are not timed
	otherArms []*fleet.Side // their hosts also show how much hosts differ
	earlier   *Study        // of the time before the switch, if the design uses it

	latency *hostLevels                // serves every timing, route and percentile
	means   map[figure.Measure]*method // of the deciding measure and of total time, over all routes
}

// NewStudy prepares a snapshot, with what is assumed of the differences between identical hosts.
func NewStudy(snapshot *fleet.Snapshot, prior stats.Prior) *Study {
	v := fleet.NewView(snapshot)
	s := &Study{View: v, Deciding: decidingMeasure(v), cold: coldSteps(v), student: stats.Student{}}
	s.alpha = totalAlpha / float64(max(len(s.Arms), 1))
	for _, arm := range s.Arms {
		if arm != s.Baseline && arm != s.Candidate {
			s.otherArms = append(s.otherArms, fleet.NewSide(s.Snapshot, arm))
		}
	}
	s.Design, s.earlier = chooseDesign(v, s.cold, prior)
	s.Window = s.Design.Window()
	timed, watched := s.Design.Timed(s.To), s.Design.Watched(s.To)

	s.Routes, s.Timed = newRouteSet(v, s.Deciding, timed), timedRequests(v, s.Deciding)
	s.latency = newHostLevels(s, hostLatency(s.Deciding))
	if s.earlier != nil {
		s.latency.rememberEarlier(s.earlier.latency, s.earlier.Data)
	}
	s.means = map[figure.Measure]*method{}
	for _, measure := range slices.Compact([]figure.Measure{s.Deciding, figure.TotalTime}) {
		m := s.meanMethod(measure, s.Routes.Compared, s.alpha)
		m.data = s.Design.newEstimator(1)
		m.data.load(statusPairs(v, measure, s.Routes.Compared))
		s.means[measure] = &m
	}

	s.SummedRSS = makeMemoryComparable(v, s.Design.Name(), watched)
	s.Responses, s.Tail = newResponses(v, s.Routes, s.Deciding, s.Window, watched[baseline]), newTail(s)
	frame := s.Design.frame()
	frame.Settled = timed[candidate].From + max(s.Steps(s.Warmup), MinSteps)
	s.Past = lifecycle.NewHistory(v, frame)
	return s
}

// decidingMeasure prefers Ruby time, unless a side has timings and none of it.
func decidingMeasure(v *fleet.View) figure.Measure {
	for _, g := range v.Sides {
		if !v.Exports(string(figure.RubyTime)) || g.HasTimings(figure.TotalTime) && !g.HasTimings(figure.RubyTime) {
			return figure.TotalTime
		}
	}
	return figure.RubyTime
}

// timedRequests returns each side's requests that have a measure, over all routes.
func timedRequests(v *fleet.View, measure figure.Measure) (requests [2]*fleet.Series) {
	for side, g := range v.Sides {
		requests[side] = fleet.Blank(v.Data)
		for _, route := range v.RouteNames() {
			requests[side].Add(g.Timing(route, measure).Count)
		}
	}
	return requests
}

// meanMethod is for the mean of a timing over some routes. A route with too little history has that of all routes.
func (s *Study) meanMethod(measure figure.Measure, routes []string, alpha float64) method {
	m := method{statistic: plainMean, minRequests: MinRequests, alpha: alpha, hosts: s.latency}
	if s.earlier != nil {
		m.earlierGap = earlierGap(s.earlier, statusPairs(s.earlier.View, measure, routes))
	}
	if all := s.means[measure]; all != nil && m.earlierGap.SmallerCount() < MinRequests {
		m.earlierGap = all.earlierGap
	}
	return m
}

// DesignNotes says what the design does, cannot do, or has to assume.
func (s *Study) DesignNotes() []result.Finding { return s.Design.notes(s.means[s.Deciding]) }

// Latest returns the steps to compare for the last so much time before step to.
func (s *Study) Latest(to int64, length time.Duration) Spans {
	return s.Design.Latest(to, max(s.Steps(length), MinSteps))
}

// Mean compares the deciding measure, or total time, over all routes.
func (s *Study) Mean(measure figure.Measure, sides Spans) Estimate {
	return s.means[measure].estimate(s.Design, sides)
}

// MeanAbove is Mean, if its whole interval lies above a rise of so much.
func (s *Study) MeanAbove(measure figure.Measure, sides Spans, rise float64) (Estimate, bool) {
	m := s.means[measure]
	change := m.data.change(sides, plainMean)
	if !(change.LogRatio-min(m.earlierGap.LogRatio, 0) > math.Log1p(rise)/2) {
		return Estimate{}, false // saves working out the interval
	}
	e := s.Mean(measure, sides)
	low, _ := e.Bounds()
	return e, low > math.Log1p(rise)
}
