package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/figure"
	"jitdash/internal/fleet"
	"jitdash/internal/lifecycle"
	"jitdash/internal/stats"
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

	hostSpread float64
	latency    *hostLevels                  // serves every timing, route and percentile
	means      map[figure.Measure]estimator // over all routes, of the deciding measure and of total time
}

// NewStudy prepares a snapshot. Like hosts are assumed to be hostSpread apart.
func NewStudy(snapshot *fleet.Snapshot, hostSpread float64) *Study {
	s := &Study{View: fleet.NewView(snapshot), hostSpread: hostSpread, means: map[figure.Measure]estimator{}}
	s.Design, s.Deciding = chooseDesign(s.View), decidingMeasure(s.View)
	s.Window, s.latency = s.Design.Window(), newHostLevels(s, s.hostLatency)
	s.Routes, s.SummedRSS = newRouteSet(s), sumRSSIfWorkersDiffer(s)
	s.Responses, s.Tail = newResponses(s), newTail(s)
	for side, g := range s.Sides {
		s.Timed[side] = fleet.Blank(s.Data)
		for _, route := range s.RouteNames() {
			fleet.AddSeries(s.Timed[side], g.Timing(route, s.Deciding).Count)
		}
	}
	for _, measure := range []figure.Measure{s.Deciding, figure.TotalTime} {
		if s.means[measure] == nil {
			s.means[measure] = s.Design.newEstimator(1)
			s.means[measure].load(likeStrata(s.View, measure, s.Routes.Compared))
		}
	}
	frame := lifecycle.Frame{Window: s.Window, Deploy: s.Design.Deploy(), SideAt: s.Design.SideAt}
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
		if len(before) == 0 || len(after) == 0 {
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
	return s.estimate(s.means[measure], s.meanMethod(overallAlpha), sides)
}

// MeanAbove is Mean, if its whole interval lies above a rise of so much.
func (s *Study) MeanAbove(measure figure.Measure, sides Spans, rise float64) (Estimate, bool) {
	if !(s.means[measure].change(sides, plainMean).LogRatio > math.Log1p(rise)) {
		return Estimate{}, false // saves working out the interval
	}
	e := s.Mean(measure, sides)
	low, _ := e.Bounds()
	return e, low > math.Log1p(rise)
}

// method says how to estimate one figure.
type method struct {
	statistic statistic
	fewest    float64 // requests that the smaller side needs for an interval
	alpha     float64
	hosts     *hostLevels

	quantile float64   // set for a percentile
	edges    []float64 // set if it is read from buckets
}

func (s *Study) meanMethod(alpha float64) method {
	return method{statistic: plainMean, fewest: LeastRequests, alpha: alpha, hosts: s.latency}
}

func (m method) hasEnough(e Estimate) bool { return e.Steps >= LeastSteps && e.Fewest() >= m.fewest }

func (s *Study) estimate(from estimator, m method, sides Spans) Estimate {
	e := from.estimate(sides, m.statistic, m.alpha)
	if !m.hasEnough(e) {
		e.TimeTerm = math.Inf(1)
	}
	if m.quantile > 0 && e.Fewest() < m.fewest {
		e.LogRatio = math.NaN() // a handful of slow requests would set it
	}
	e.HostTerm = m.hosts.spread(sides).Term() * s.Design.hostShare(m.hosts, sides)
	if m.edges == nil || e.Steps == 0 {
		return e
	}
	if e.distortion = stats.Distortion(m.widestBucket(e)); e.distortion >= 1 {
		e.Value, e.LogRatio = [2]float64{math.NaN(), math.NaN()}, math.NaN()
	}
	return e
}

// widestBucket returns the wider of the buckets that hold each side's percentile.
func (m method) widestBucket(e Estimate) (lower, upper float64) {
	lower, upper = stats.Bucket(m.edges, e.means[baseline], m.quantile)
	if l, u := stats.Bucket(m.edges, e.means[candidate], m.quantile); u/l > upper/lower {
		return l, u
	}
	return lower, upper
}
