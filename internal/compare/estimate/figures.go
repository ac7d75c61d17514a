package estimate

import (
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// table works out the rows of a study's result, as they stand at the end of its window.
type table struct {
	study          *Study
	timeline       Timeline
	watched, timed Spans
	scratch        estimator // for each figure in turn
}

// row is a comparison that is being filled in, beside the estimate behind its numbers.
type row struct {
	result.Comparison
	estimate    Estimate
	fromSummary bool // it is a percentile that the exporter worked out
}

// The remarks that several figures share.
const (
	tooLittleData = "too little data"
	noTraffic     = "no traffic"
)

// Result starts the result of the comparison: what was compared, and every figure as it
// stands at the end of the window. The prices may be nil. Later stages add the verdict and the notes.
func (s *Study) Result(prices *result.Prices) result.Result {
	t := &table{study: s, timeline: s.Timeline(), watched: s.Design.Watched(s.To), timed: s.Design.Timed(s.To)}
	t.scratch = s.Design.newEstimator(t.timeline.Grain)
	overall, mean := t.overall(), s.Mean(s.Deciding, t.timed)
	routes, byRoute := t.routes(mean)
	r := result.Result{
		Split: maps.Clone(s.Split), Window: windowOf(s.View, s.Window), StepSeconds: s.Step.Seconds(),
		Baseline: describeGroup(s, baseline, mean), Candidate: describeGroup(s, candidate, mean),
		Design: string(s.Design.Name()), Deploy: utcOrNil(s.Deploy), Switched: utcOrNil(s.Switched),
		Coverage: result.NumberOf(s.Routes.Coverage(t.timed).Covered),
		Routes:   routes, Hosts: describeHosts(s, t.timeline), Trade: trade(s, overall, prices),
		Timeline: result.Timeline{
			Start: s.Time(s.Window.From), Interval: s.Duration(t.timeline.Grain), Points: t.timeline.Points,
		},
	}
	r.Comparisons = make([]result.Comparison, 0, len(overall)+len(byRoute))
	for _, rows := range [][]row{overall, byRoute} {
		for _, c := range rows {
			c.Standing = c.standing()
			if s.Alone && c.Candidate.Known() {
				c.Standing, c.Remark = result.NotJudged, "" // a remark says why there is no change
			}
			r.Comparisons = append(r.Comparisons, c.Comparison)
		}
	}
	return r
}

func utcOrNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// overall compares everything that is exported, over all routes.
func (t *table) overall() []row {
	rows := slices.Concat(t.timings(scope{routes: t.study.Routes.Compared}), t.response(), t.cpu())
	if t.study.Memory != "" {
		rows = append(rows, t.memory())
	}
	if errors := t.errorRate(); t.study.Exports(string(fleet.Responses)) || errors.Outcome != result.Unknown {
		rows = append(rows, errors)
	}
	rows = append(rows, t.throughput())
	if crashes := t.crashes(); t.study.Exports(fleet.CrashesKey) || crashes.estimate.Value != [2]float64{} {
		rows = append(rows, crashes)
	}
	rows = append(rows, t.restarts())
	for _, extra := range t.study.Extras {
		rows = append(rows, t.extra(extra))
	}
	return t.withLive(rows)
}

// scope is one route, or all of them together.
type scope struct {
	routes []string
	alone  bool // it is a route's own row
}

// changePoints returns at how many points the trend of a change is worked out.
func (s scope) changePoints() int {
	if s.alone {
		return routePoints
	}
	return overallPoints
}

// timing is one time in one scope, whose mean and percentiles are compared.
type timing struct {
	scope
	measure figure.Measure
	mean    method          // the percentiles follow its history
	points  [2][]fleet.Span // the steps behind each point of its trends
}

func (t *table) timingRow(of timing, stat figure.Stat, origin string) row {
	c := t.newRow(figure.Key{Measure: of.measure, Stat: stat}, figure.Seconds, origin)
	c.Label += " " + string(stat)
	return c
}

// loadMean returns the method for a mean. It is the one that the checks use.
func (t *table) loadMean(in scope, measure figure.Measure) method {
	var m method
	switch all := t.study.means[measure]; {
	case in.alone:
		m = t.study.routeMethod(measure, in.routes[0])
	case all != nil:
		return *all
	default:
		m = t.study.meanMethod(measure, in.routes)
	}
	m.data = t.scratch
	m.data.load(statusPairs(t.study.View, measure, in.routes))
	return m
}

// timings compares the mean and the percentiles of every time in a scope.
func (t *table) timings(in scope) (rows []row) {
	for _, measure := range fleet.Measures {
		pairs := routePairs(t.study.View, measure, in.routes)
		lacking := in.alone && pairs[0][baseline].count.Empty() && pairs[0][candidate].count.Empty()
		if lacking || !t.study.Exports(string(measure)) {
			continue
		}
		pooled := pool(pairs, t.study.Data)
		points := t.timeline.keepingSpikes(pooled, t.watched, slowStep)
		of := timing{in, measure, t.loadMean(in, measure), points}
		mean := t.timingRow(of, figure.Mean, string(measure))
		if len(in.routes) > 0 && len(t.study.Sides[candidate].Timing(in.routes[0], measure).ByStatus) > 0 {
			mean.ByStatus, mean.Method = true, mean.Method+", status by status"
		}
		mean = t.complete(mean, of.mean, of.changePoints())
		t.timeline.followLevels(of.points, pooled, []statistic{plainMean}, &mean.Trend)
		rest, bands := t.percentiles(of)
		for _, c := range append([]row{mean}, rest...) {
			c.Distribution = bands
			rows = append(rows, c)
		}
	}
	return rows
}

// complete gives c its figure over the whole window, and the trend of its change at a number of points.
func (t *table) complete(c row, m method, points int) row {
	var e Estimate
	var known Spans
	at := func(to int64) Estimate {
		if sides := t.study.Design.Timed(to); sides != known || e.means[baseline] == nil {
			e, known = m.estimate(t.study.Design, sides), sides
		}
		return e
	}
	t.timeline.followChange(&c.Trend, t.firstTimed(), points, at)
	c.set(at(t.study.To))
	switch {
	case e.Steps == 0 && t.study.WarmingUp(t.study.To):
		c.Remark, c.WarmingUp = "warming up", true
	case e.Steps == 0 && t.study.Young(t.study.To):
		c.Remark = tooLittleData
	case e.Steps == 0:
		c.Remark = noTraffic
	case e.Value[baseline] == 0:
		c.Remark = "baseline is zero"
	case !m.hasEnough(e):
		c.Remark = tooLittleData
	case e.shortHistory:
		c.Remark = "too little history"
	}
	return c
}

// newRow starts a comparison. The origins are keys in the snapshot's Origins, of which the first gives the method.
func (t *table) newRow(key figure.Key, unit figure.Unit, origins ...string) (c row) {
	c.Measure, c.Stat, c.Unit = key.Measure, key.Stat, unit
	c.Label, c.Method = key.Measure.Name(), t.study.Origins[origins[0]].Method
	for _, origin := range origins {
		for _, query := range t.study.Origins[origin].Queries {
			if !slices.Contains(c.Queries, query) {
				c.Queries = append(c.Queries, query)
			}
		}
	}
	return c
}

// set gives a comparison its numbers and its outcome.
func (c *row) set(e Estimate) {
	change, low, high := e.Relative()
	c.estimate, c.Outcome = e, e.Outcome()
	c.Baseline, c.Candidate = result.NumberOf(e.Value[baseline]), result.NumberOf(e.Value[candidate])
	c.Change, c.Low, c.High = result.Number(change), result.Number(low), result.Number(high)
	c.RawChange = result.NumberOf(math.Expm1(e.LogRatio + e.Correction))
}

// standing says how a figure stands before any check has its say.
func (c *row) standing() result.Standing {
	switch {
	case c.Outcome == result.Undecided:
		return result.Unclear
	case c.Outcome != result.Unknown:
		return c.Outcome
	case c.Baseline.Known() && c.Candidate.Known():
		return result.NotJudged
	}
	return result.NoData
}

// findMean returns the row of a measure's mean, or nil.
func findMean(rows []row, measure figure.Measure) *row {
	if i := slices.IndexFunc(rows, func(c row) bool { return c.Key() == measure.Mean() }); i >= 0 {
		return &rows[i]
	}
	return nil
}
