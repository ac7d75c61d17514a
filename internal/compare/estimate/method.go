package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/stats"
)

// method says how to estimate one figure.
type method struct {
	statistic statistic
	fewest    float64 // requests that the smaller side needs for an interval
	alpha     float64
	hosts     *hostLevels
	loosely   bool     // the hosts' levels are those of another figure, which this one only follows
	before    Estimate // the gap before the switch, with its standard error as TimeTerm; it has no steps if unknown

	quantile float64   // set for a percentile
	edges    []float64 // set if it is read from buckets
}

// meanMethod is for the mean of a timing over some routes. A route with too little history has that of all routes.
func (s *Study) meanMethod(measure figure.Measure, routes []string, alpha float64) method {
	m := method{statistic: plainMean, fewest: LeastRequests, alpha: alpha, hosts: s.latency}
	m.before = s.gapBefore(func(before *Study) []stratum { return likeStrata(before.View, measure, routes) })
	if whole := s.means[measure]; whole != nil && m.before.Fewest() < LeastRequests {
		m.before = whole.before
	}
	return m
}

// takeOut subtracts the hosts' luck from an estimate, or allows for it if the figure follows it only loosely.
func (m *method) takeOut(e *Estimate, luck, hostTerm float64) {
	if e.HostTerm = hostTerm; m.loosely {
		e.HostTerm += math.Abs(luck)
	} else {
		e.LogRatio, e.Luck = e.LogRatio-luck, luck
	}
}

func (m *method) hasEnough(e Estimate) bool { return e.Steps >= LeastSteps && e.Fewest() >= m.fewest }

func (s *Study) estimate(from estimator, m *method, sides Spans) Estimate {
	e := from.estimate(sides, m.statistic, m.alpha)
	if !m.hasEnough(e) {
		e.TimeTerm = math.Inf(1)
	}
	if m.quantile > 0 && e.Fewest() < m.fewest {
		e.LogRatio = math.NaN() // a handful of slow requests would set it
	}
	s.Design.control(&e, m, sides)
	if m.edges == nil || e.Steps == 0 {
		return e
	}
	if e.distortion = stats.Distortion(m.widestBucket(e)); e.distortion >= 1 {
		e.Value, e.LogRatio = [2]float64{math.NaN(), math.NaN()}, math.NaN()
	}
	return e
}

// widestBucket returns the wider of the buckets that hold each side's percentile.
func (m *method) widestBucket(e Estimate) (lower, upper float64) {
	lower, upper = stats.Bucket(m.edges, e.means[baseline], m.quantile)
	if l, u := stats.Bucket(m.edges, e.means[candidate], m.quantile); u/l > upper/lower {
		return l, u
	}
	return lower, upper
}
