package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/stats"
)

// Study is a snapshot under its design. Its totals are running ones, so that an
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
	// SummedRSS is set if the sides run unlike numbers of workers, so that their RSS is added up for each host.
	SummedRSS bool

	prior     stats.Prior // of the spread between like hosts
	alpha     float64     // the chance that an interval on a timing ever misses; arms share it
	student   stats.Student
	cold      stepSet       // the steps that are not timed
	otherArms []*fleet.Side // they lend evidence of the spread
	before    *Study        // of the history, if the design uses it

	latency *hostLevels                   // serves every timing, route and percentile
	means   map[figure.Measure]*wholeMean // of the deciding measure and of total time
}

// wholeMean is a mean over all routes, ready to be estimated for any steps.
type wholeMean struct {
	estimator
	method
}

// NewStudy prepares a snapshot, with what is assumed of the spread between like hosts.
func NewStudy(snapshot *fleet.Snapshot, prior stats.Prior) *Study {
	s := &Study{View: fleet.NewView(snapshot), prior: prior, student: stats.Student{}}
	s.alpha, s.cold, s.Deciding = overallAlpha/float64(max(len(s.Arms), 1)), coldSteps(s.View), decidingMeasure(s.View)
	for _, arm := range s.Arms {
		if arm != s.Baseline && arm != s.Candidate {
			s.otherArms = append(s.otherArms, fleet.NewSide(s.Snapshot, arm))
		}
	}
	s.Design = chooseDesign(s)
	s.Window, s.means = s.Design.Window(), map[figure.Measure]*wholeMean{}
	if s.latency = newHostLevels(s, s.hostLatency); s.before != nil {
		s.latency.rememberEarlier(s.before.latency, s.before.Data)
	}
	s.Routes, s.SummedRSS = newRouteSet(s), sumRSSIfWorkersDiffer(s)
	s.Responses, s.Tail = newResponses(s), newTail(s)
	for side, g := range s.Sides {
		s.Timed[side] = fleet.Blank(s.Data)
		for _, route := range s.RouteNames() {
			s.Timed[side].Add(g.Timing(route, s.Deciding).Count)
		}
	}
	for _, measure := range []figure.Measure{s.Deciding, figure.TotalTime} {
		if s.means[measure] == nil {
			s.means[measure] = &wholeMean{s.Design.newEstimator(1), s.meanMethod(measure, s.Routes.Compared, s.alpha)}
			s.means[measure].load(likeStrata(s.View, measure, s.Routes.Compared))
		}
	}
	frame := lifecycle.Frame{Window: s.Window, Deploy: s.Design.Deploy(), SideAt: s.Design.SideAt}
	_, frame.Swaps = s.Design.(*crossover)
	frame.Settled = s.Design.Timed(s.To)[candidate].From + max(s.Steps(s.Warmup), LeastSteps)
	for side := range s.Sides {
		if s.Design.Running(side) {
			frame.Running = append(frame.Running, side)
		}
	}
	s.Past = lifecycle.NewHistory(s.View, frame)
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

// meanStrata returns a stratum for each route, and an empty one if there are none.
func meanStrata(v *fleet.View, measure figure.Measure, routes []string) []stratum {
	if len(routes) == 0 {
		routes = []string{""}
	}
	strata := make([]stratum, len(routes))
	for i, route := range routes {
		for side, g := range v.Sides {
			timing := g.Timing(route, measure)
			strata[i][side] = oneColumn(timing.Count, timing.Sum)
		}
	}
	return strata
}

// likeStrata divides each route further by status, where both sides' timings have one, so that a quick
// refusal is never set against a full answer.
func likeStrata(v *fleet.View, measure figure.Measure, routes []string) (strata []stratum) {
	for i, whole := range meanStrata(v, measure, routes) {
		route := append(slices.Clip(routes), "")[i]
		before := v.Sides[baseline].Timing(route, measure).ByStatus
		after := v.Sides[candidate].Timing(route, measure).ByStatus
		if !hasStatus(before) || !hasStatus(after) {
			strata = append(strata, whole)
			continue
		}
		for _, status := range slices.Sorted(maps.Keys(before)) {
			a, b := before[status], cmp.Or(after[status], &fleet.Timing{})
			strata = append(strata, stratum{oneColumn(a.Count, a.Sum), oneColumn(b.Count, b.Sum)})
		}
	}
	return strata
}

// hasStatus is false for timings that all lack the label, as when one side's exporter has renamed it.
func hasStatus(byStatus map[string]*fleet.Timing) bool {
	return len(byStatus) > 1 || len(byStatus) == 1 && byStatus[""] == nil
}

// hostLatency is the deciding measure, or total time where hosts have only that.
func (s *Study) hostLatency(m *fleet.Member) (seconds, requests *fleet.Series) {
	if ruby := m.Signals[fleet.RubySeconds]; s.Deciding == figure.RubyTime && !ruby.Empty() {
		return ruby, m.Compared
	}
	return m.SoundSeconds, m.Compared
}

// Latest returns the steps to compare for the last so much time before step to.
func (s *Study) Latest(to int64, length time.Duration) Spans {
	return s.Design.Latest(to, max(s.Steps(length), LeastSteps))
}

// Mean compares the deciding measure, or total time, over all routes.
func (s *Study) Mean(measure figure.Measure, sides Spans) Estimate {
	return s.estimate(s.means[measure], &s.means[measure].method, sides)
}

// MeanAbove is Mean, if its whole interval lies above a rise of so much.
func (s *Study) MeanAbove(measure figure.Measure, sides Spans, rise float64) (Estimate, bool) {
	mean := s.means[measure]
	if change := mean.change(sides, plainMean); !(change.LogRatio-min(mean.before.LogRatio, 0) > math.Log1p(rise)/2) {
		return Estimate{}, false // saves working out the interval
	}
	e := s.Mean(measure, sides)
	low, _ := e.Bounds()
	return e, low > math.Log1p(rise)
}
