package estimate_test

// The tests of this package have known answers. Each enters a small table of measurements, and works the answer out
// from the formulas of doc.go, in the comment beside it. None takes a number from the code's own output.

import (
	"math"
	"slices"
	"testing"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// Student's two-sided quantiles from a printed table, by degrees of freedom: at 5%, and at 2.5%.
// A host margin takes 1.2 times each, and the comments write that as t(ν).
const (
	t2, t4, t5, t6, t8 = 1.2 * 4.303, 1.2 * 2.776, 1.2 * 2.571, 1.2 * 2.447, 1.2 * 2.306
	t4Half, t8Half     = 1.2 * 3.495, 1.2 * 2.752
)

// The multipliers of a standard error, by the number n of samples: sqrt(ν·(exp(z²·(ν−1.5)/(ν−1)²) − 1)), with
// ν = n − 1, and z the normal quantile of α/32. The last is at α = 2.5%, where z = 3.1628, and the others
// are at 5%, where z = 2.9552.
const k5, k10, k15, k19, k15Half = 6.4224, 4.0055, 3.5649, 3.4111, 3.9166

// oneOddBlock returns the jackknife's standard error when all but one of n blocks are alike. Leaving out the odd
// block gives an estimate that is some distance d from the n−1 others, so the sum of squared deviations is
// d²·(n−1)/n, and the standard error, the root of (n−1)/n times that, is d·(n−1)/n.
func oneOddBlock(n, distance float64) float64 { return distance * (n - 1) / n }

// newSnapshot returns two empty groups over so many minutes, with no warm-up.
func newSnapshot(minutes int64) *fleet.Snapshot {
	return &fleet.Snapshot{Step: time.Minute, To: minutes, Baseline: newGroup(), Candidate: newGroup()}
}

func newGroup() *fleet.Group {
	return &fleet.Group{Hosts: map[string]*fleet.Host{}, Routes: map[string]fleet.Route{}}
}

// row is what one host served of one route, in each minute from a first one.
type row struct {
	host, route, status string
	from                int64
	requests            float64   // in each minute
	ms                  []float64 // their mean time, minute by minute
}

func minutes(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }

// enter adds rows to a group, both by host and by route.
func enter(g *fleet.Group, rows ...row) {
	for _, r := range rows {
		if g.Routes[r.route] == nil {
			g.Routes[r.route] = fleet.Route{fleet.TotalTime: newTiming()}
		}
		timing := g.Routes[r.route][fleet.TotalTime]
		timings := []*fleet.Timing{timing}
		if r.status != "" {
			if timing.ByStatus[r.status] == nil {
				timing.ByStatus[r.status] = newTiming()
			}
			timings = append(timings, timing.ByStatus[r.status])
		}
		for i, ms := range r.ms {
			minute, seconds := r.from+int64(i), r.requests*ms/1000
			add(signal(g, r.host, fleet.Requests), minute, r.requests)
			add(signal(g, r.host, fleet.Responses), minute, r.requests)
			add(signal(g, r.host, fleet.TotalSeconds), minute, seconds)
			for _, timing := range timings {
				add(timing.Count, minute, r.requests)
				add(timing.Sum, minute, seconds)
			}
		}
	}
}

func newTiming() *fleet.Timing {
	return &fleet.Timing{Count: &fleet.Series{}, Sum: &fleet.Series{}, ByStatus: map[string]*fleet.Timing{}}
}

// enterHosts adds a host for each log distance from some times. Each serves 1,000 requests a minute.
func enterHosts(g *fleet.Group, prefix string, from int64, ms []float64, distances ...float64) {
	for i, distance := range distances {
		own := row{host: prefix + string(rune('1'+i)), route: "home", from: from, requests: 1000}
		for _, usual := range ms {
			own.ms = append(own.ms, usual*math.Exp(distance))
		}
		enter(g, own)
	}
}

// signal returns a host's series, and makes the host and the series if they are new.
func signal(g *fleet.Group, host string, name fleet.Signal) *fleet.Series {
	if g.Hosts[host] == nil {
		g.Hosts[host] = &fleet.Host{Name: host, Signals: map[fleet.Signal]*fleet.Series{}}
	}
	signals := g.Hosts[host].Signals
	if signals[name] == nil {
		signals[name] = &fleet.Series{}
	}
	return signals[name]
}

func add(s *fleet.Series, minute int64, value float64) {
	if s.Has(minute) {
		value += s.At(minute)
	}
	s.Set(minute, value)
}

func series(from int64, values []float64) *fleet.Series {
	s := &fleet.Series{}
	for i, value := range values {
		s.Set(from+int64(i), value)
	}
	return s
}

// study takes the default assumption about hosts: 5.5% apart, with the weight of 2 degrees of freedom.
func study(s *fleet.Snapshot) *estimate.Study { return estimate.NewStudy(s, stats.RealHosts) }

// wholeMean compares the mean time over the whole window, under the design that the snapshot must call for.
func wholeMean(t *testing.T, s *estimate.Study, design fleet.Design) estimate.Estimate {
	t.Helper()
	if s.Design.Name() != design {
		t.Fatalf("the design is %s, want %s", s.Design.Name(), design)
	}
	return s.Mean(figure.TotalTime, s.Design.Timed(s.To))
}

// near allows for tables of four digits, and for series that are stored as float32.
func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if got != want && (math.IsInf(want, 0) || !(math.Abs(got-want) <= 3e-4*math.Abs(want)+2e-6)) {
		t.Errorf("%s is %.6g, want %.6g", what, got, want)
	}
}

// wantInterval checks a change and both ends of its confidence interval, as logarithms.
func wantInterval(t *testing.T, e estimate.Estimate, change, margin float64) {
	t.Helper()
	low, high := e.Bounds()
	near(t, "the change", e.LogRatio, change)
	near(t, "the interval's lower half", e.LogRatio-low, margin)
	near(t, "the interval's upper half", high-e.LogRatio, margin)
}
