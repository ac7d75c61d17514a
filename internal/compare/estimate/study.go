package estimate

import (
	"cmp"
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
	Design   Design
	Window   fleet.Span
	Deciding figure.Measure   // the time whose mean decides
	Timed    [2]*fleet.Series // the requests that have it
	// RubyTimeDisagrees is set if total time decides because Ruby time does not add up with it.
	RubyTimeDisagrees bool
	Costs             Costs
	Past              *lifecycle.History
	Routes            *RouteSet
	Responses         *Responses
	Surplus           *Surplus // nil if there is none
	Uptime            *Uptime
	// SummedRSS is set if the sides run different numbers of workers, so that their RSS is added up for each host.
	SummedRSS bool

	alpha     float64 // the chance that an interval on a timing ever misses; arms share it
	prior     stats.Prior
	student   stats.Student
	deploys   []Deploy
	cold      stepSet       // the steps that are not timed
	otherArms []*fleet.Side // their hosts also show how much hosts differ
	earlier   *Study        // of the time before the switch, if the design uses it

	means map[figure.Measure]*method // of Ruby time and of total time, over all routes
}

// NewStudy prepares a snapshot, with what is assumed of the differences between identical hosts.
func NewStudy(snapshot *fleet.Snapshot, prior stats.Prior) *Study {
	v := fleet.NewView(snapshot)
	s := &Study{View: v, Deciding: decidingMeasure(v), cold: coldSteps(v), prior: prior, student: stats.Student{}}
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
	frame := s.Design.frame()
	frame.Settled = timed[candidate].From + max(s.Steps(s.Warmup), MinSteps)
	s.Past = lifecycle.NewHistory(v, frame)
	s.deploys = laterDeploys(s)

	s.means = map[figure.Measure]*method{}
	for _, measure := range slices.Compact([]figure.Measure{s.Deciding, figure.TotalTime}) {
		s.means[measure] = s.overallMethod(measure)
	}
	s.RubyTimeDisagrees = rubyTimeDisagrees(s)
	if s.RubyTimeDisagrees {
		s.Deciding = figure.TotalTime
	}
	s.Costs, s.Surplus = newCosts(s), findSurplus(s)

	s.SummedRSS = makeMemoryComparable(v, s.Design.Name(), watched)
	s.Responses = newResponses(v, s.Routes, s.Deciding, s.Window, watched[baseline])
	s.Uptime = newUptime(v, s.Responses, watched[baseline])
	s.Design = newCandidates{s.Design, s.deploys}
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
func timedRequests(v *fleet.View, measure figure.Measure) [2]*fleet.Series {
	return overRoutes(v, measure, func(t *fleet.Timing) *fleet.Series { return t.Count })
}

// overRoutes adds up one series of a measure's timings.
func overRoutes(v *fleet.View, measure figure.Measure, of func(*fleet.Timing) *fleet.Series) (sums [2]*fleet.Series) {
	for side, g := range v.Sides {
		sums[side] = fleet.Blank(v.Data)
		for _, route := range v.RouteNames() {
			sums[side].Add(of(g.Timing(route, measure)))
		}
	}
	return sums
}

// overallMethod is for the mean of Ruby time or of total time over all routes, which hosts report too.
func (s *Study) overallMethod(measure figure.Measure) *method {
	m := s.meanMethod(measure, s.Routes.Compared)
	m.data, m.hosts = s.Design.newEstimator(1), newHostLevels(s, hostLatency(measure))
	m.data.load(statusPairs(s.View, measure, s.Routes.Compared))
	if s.earlier != nil {
		m.hosts.rememberEarlier(s.earlier.means[measure].hosts, s.earlier.Data)
	}
	return &m
}

// meanMethod is for the mean of a timing over some routes, and has no data yet. A timing that hosts do not report
// borrows their levels from the deciding measure. A route with too little history has that of all routes.
func (s *Study) meanMethod(measure figure.Measure, routes []string) method {
	m := method{statistic: plainMean, minRequests: MinRequests, alpha: s.alpha}
	if all := cmp.Or(s.means[measure], s.means[s.Deciding]); all != nil {
		m.hosts = all.hosts
	}
	if s.earlier != nil {
		m.earlierGap = earlierGap(s.earlier, statusPairs(s.earlier.View, measure, routes))
	}
	if all := s.means[measure]; all != nil && m.earlierGap.SmallerCount() < MinRequests {
		m.earlierGap = all.earlierGap
	}
	return m
}

// routeMethod is meanMethod for one route.
func (s *Study) routeMethod(measure figure.Measure, route string) method {
	return s.meanMethod(measure, []string{route}).among(len(s.Routes.Compared))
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
