package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// Cost is a figure that a candidate must not raise by much. It can be estimated over any steps.
type Cost struct {
	Measure figure.Measure
	Edge    float64 // for a share of slow requests, the seconds that they took at least

	study  *Study
	method method
	// reported has a value in the steps in which a side has the figure. It is nil for what other checks watch.
	reported *[2]*fleet.Series
	adjust   func(e *Estimate, sides Spans) // may be nil

	byHost    *hostLevels    // nil if hosts do not report it
	idleShare float64        // of the figure, which may be spent however few requests a host gets
	byRoute   figure.Measure // the part of it that routes report, or ""
	routes    []routeMethod  // made when first needed
}

// Costs are those of a study. One that is not exported is nil.
type Costs struct {
	Time     *Cost   // the deciding measure's mean
	Response *Cost   // total time and queue time together, unless that is Time
	CPU      *Cost   // per request
	Stalls   []*Cost // one for each far bucket edge, or a summary's p99
}

func newCosts(s *Study) Costs {
	return Costs{Time: timeCost(s, s.Deciding), Response: responseCost(s), CPU: cpuCost(s), Stalls: stallCosts(s)}
}

func timeCost(s *Study, measure figure.Measure) *Cost {
	m := *s.means[measure]
	return &Cost{Measure: measure, study: s, method: m, byHost: m.hosts, byRoute: measure}
}

// responseCost leaves out the queue time of jobs, as both groups take theirs from one queue.
func responseCost(s *Study) *Cost {
	c := timeCost(s, figure.TotalTime)
	if s.Jobs || !s.Sides[baseline].HasTimings(figure.QueueTime) {
		if s.Deciding == figure.TotalTime {
			return nil
		}
		return c
	}
	c.Measure = figure.ResponseTime
	c.method.data, c.reported = s.Design.newEstimator(1), new(timedRequests(s.View, figure.QueueTime))
	c.method.data.load(responsePairs(s.View, s.Routes.Compared))
	c.byHost = newHostLevels(s, hostResponse)
	c.method.hosts = c.byHost
	if s.earlier != nil {
		c.byHost.rememberEarlier(newHostLevels(s.earlier, hostResponse), s.earlier.Data)
		c.method.earlierGap = earlierGap(s.earlier, responsePairs(s.earlier.View, s.Routes.Compared))
	}
	return c
}

func responsePairs(v *fleet.View, routes []string) []pair {
	queues := statusPairs(v, figure.QueueTime, routes)
	for i := range queues {
		queues[i][baseline].addition = true
	}
	return slices.Concat(statusPairs(v, figure.TotalTime, routes), queues)
}

// IsP99 reports whether the cost is a summary's p99.
func (c *Cost) IsP99() bool { return c.method.quantile > 0 }

// Over estimates the cost over some steps.
func (c *Cost) Over(sides Spans) Estimate { return c.estimate(c.method, sides) }

// OverSlice is Over for one of so many slices of time, which share the chance of error.
func (c *Cost) OverSlice(sides Spans, slices int) Estimate {
	return c.estimate(c.method.among(slices), sides)
}

func (c *Cost) estimate(m method, sides Spans) Estimate {
	e := m.estimate(c.study.Design, sides)
	if c.adjust != nil {
		c.adjust(&e, sides)
	}
	return e
}

// Roughly returns about the LogRatio of Over, for a small part of the work.
func (c *Cost) Roughly(sides Spans) float64 { return c.method.roughly(sides) }

// Stopped reports whether a side has timed its latest requests and has not reported this figure for them.
func (c *Cost) Stopped(side int, to int64) bool {
	if c.reported == nil || !c.study.Design.Running(side) {
		return false
	}
	latest := fleet.Between(to-MinSteps, to)
	_, reported := c.reported[side].Sum(latest)
	requests, steps := c.study.Timed[side].Sum(latest)
	return reported == 0 && steps == MinSteps && requests >= sliceRequests && c.Exported(to)
}

// Exported reports whether the baseline has reported the figure before a step, or has not been timed at all.
func (c *Cost) Exported(to int64) bool {
	_, _, reported := c.reported[baseline].Last(c.study.Data.From, to)
	if !reported {
		_, steps := c.study.Timed[baseline].Sum(fleet.Between(c.study.Data.From, to))
		return steps < MinSteps
	}
	return true
}

// idleExcuse returns how much higher the cost may be on a host that gets a share of the usual requests.
func (c *Cost) idleExcuse(share float64) float64 {
	if !(share < 1 && share > 0) {
		return 0
	}
	return math.Log1p(c.idleShare * (1/share - 1))
}
