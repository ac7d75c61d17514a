package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// table works out the figures of a study.
type table struct {
	*Study
	Timeline
	scratch estimator // for each figure in turn
}

// Result starts the result of the comparison: what was compared, and every figure as it
// stands at the end of the window. The prices may be nil. Later stages add the verdict and the notes.
func (s *Study) Result(prices *result.Prices) result.Result {
	t := &table{Study: s, Timeline: s.Timeline()}
	t.scratch = s.Design.newEstimator(t.Grain)
	overall, mean := t.overall(), s.Mean(s.Deciding, s.Design.Timed(s.To))
	routes, byRoute := t.routes(mean)
	r := result.Result{
		Split: maps.Clone(s.Split), Window: s.window(s.Window), StepSeconds: s.Step.Seconds(),
		Design: string(s.Design.Name()), Baseline: s.group(baseline, mean), Candidate: s.group(candidate, mean),
		Coverage: result.NumberOf(s.Routes.Coverage(s.Design.Timed(s.To)).Covered),
		Routes:   routes, Hosts: describeHosts(s, t.Timeline), Trade: trade(s, overall, prices),
		Timeline: result.Timeline{Start: s.Time(s.Window.From), Interval: s.Duration(t.Grain), Points: t.Points},
	}
	for _, c := range slices.Concat(overall, byRoute) {
		c.Standing = c.standing()
		r.Comparisons = append(r.Comparisons, c.Comparison)
	}
	if !s.Deploy.IsZero() {
		r.Deploy = new(s.Deploy.UTC())
	}
	if !s.Switched.IsZero() {
		r.Switched = new(s.Switched.UTC())
	}
	return r
}

// Wording returns the words in which sentences refer to the two sides.
func (s *Study) Wording() result.Wording {
	if !s.Deploy.IsZero() {
		return result.BeforeAndAfter()
	}
	return result.SideBySide(result.Group{Name: s.Baseline.Name}, result.Group{Name: s.Candidate.Name})
}

func (s *Study) groupName(side int) string {
	if !s.Deploy.IsZero() {
		return cmp.Or(s.PeriodNames[side], [2]string{"before", "after"}[side])
	}
	return s.Sides[side].Name
}

func (s *Study) window(steps fleet.Span) result.Window {
	return result.Window{Start: s.Time(steps.From), End: s.Time(steps.To)}
}

// group describes one side, given the estimate of the deciding mean. It rounds counts, which come from rates.
func (s *Study) group(side int, mean Estimate) result.Group {
	g, watched := s.Sides[side], s.Design.Watched(s.To)
	group := result.Group{
		Name: s.groupName(side), Selector: g.Selector, Hosts: len(g.MembersIn(watched[side])),
		Window: s.window(watched[side]), Requests: result.Missing, Errors: result.Missing, Compared: result.Missing,
	}
	if requests, samples := g.Requests.Sum(watched[side]); samples > 0 {
		group.Requests = result.NumberOf(math.Round(requests))
		group.Compared = min(result.NumberOf(math.Round(mean.Count[side])), group.Requests)
	}
	if errors := s.Responses.ErrorCounts(watched); errors.Count[side] > 0 {
		group.Errors = result.NumberOf(math.Round(errors.Events[side]))
	}
	return group
}

// overall compares everything that is exported, over all routes.
func (t *table) overall() []row {
	rows := append(t.timings(scope{routes: t.Routes.Compared, alpha: t.alpha}), t.cpu()...)
	if t.Memory != "" {
		rows = append(rows, t.memory())
	}
	if errors := t.errorRate(); t.Exports(string(fleet.Responses)) || errors.Outcome != result.Unknown {
		rows = append(rows, errors)
	}
	rows = append(rows, t.throughput())
	if crashes := t.crashes(); t.Exports(fleet.CrashesKey) || crashes.estimate.Value != [2]float64{} {
		rows = append(rows, crashes)
	}
	rows = append(rows, t.restarts())
	for _, extra := range t.Extras {
		rows = append(rows, t.extra(extra))
	}
	t.addLive(rows)
	return rows
}

// complete gives c its figure over the whole window, and the course of its change at so many points.
func (t *table) complete(c row, from estimator, m method, points int) row {
	var e Estimate
	var known Spans
	at := func(to int64) Estimate {
		if sides := t.Design.Timed(to); sides != known || e.means[baseline] == nil {
			e, known = t.estimate(from, &m, sides), sides
		}
		return e
	}
	t.followChange(&c.Trend, t.firstTimed(), points, at)
	c.set(at(t.To))
	switch {
	case e.Steps == 0 && t.WarmingUp(t.To):
		c.Remark, c.WarmingUp = "warming up", true
	case e.Steps == 0 && t.Young(t.To):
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

// row is a comparison that is being filled in, beside the estimate behind its numbers.
type row struct {
	result.Comparison
	estimate Estimate
}

// The remarks that several figures share.
const (
	tooLittleData = "too little data"
	noTraffic     = "no traffic"
)

// newRow starts a comparison. The origins are keys in the snapshot's Origins, of which the first gives the method.
func (t *table) newRow(key figure.Key, unit figure.Unit, origins ...string) (c row) {
	c.Measure, c.Stat, c.Unit = key.Measure, key.Stat, unit
	c.Label, c.Method = key.Measure.Name(), t.Origins[origins[0]].Method
	for _, origin := range origins {
		for _, query := range t.Origins[origin].Queries {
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
	c.RawChange = result.NumberOf(math.Expm1(e.LogRatio + e.Luck))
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
