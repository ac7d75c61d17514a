package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
)

// exchanged is the estimator for a crossover. It has a paired one for each arrangement of the hosts.
type exchanged struct {
	halves [2]paired
	means  [2][]float64
}

func (x *exchanged) load(strata []stratum) {
	for half := range x.halves {
		x.halves[half].load(strata)
	}
}

func (x *exchanged) change(sides Spans, of statistic) Estimate {
	return x.combine(sides, func(p *paired, steps Spans) Estimate { return p.change(steps, of) })
}

func (x *exchanged) estimate(sides Spans, of statistic, alpha float64) Estimate {
	return x.combine(sides, func(p *paired, steps Spans) Estimate { return p.estimate(steps, of, alpha) })
}

// combine averages the two arrangements. A span that has only one of them is
// corrected by the gap between the sets of hosts, if the window so far shows it.
func (x *exchanged) combine(sides Spans, measure func(*paired, Spans) Estimate) Estimate {
	both := func(steps Spans) (a, b Estimate, enough bool) {
		a, b = measure(&x.halves[0], steps), measure(&x.halves[1], steps)
		return a, b, min(a.Steps, b.Steps) >= LeastSteps && finite(a.LogRatio+b.LogRatio)
	}
	a, b, enough := both(sides)
	if enough {
		return x.average(a, b)
	}
	half, whole := 0, fleet.Between(x.halves[0].window.From, sides[candidate].To)
	if b.Steps > a.Steps {
		half = 1
	}
	a, b, enough = both(Spans{whole, whole})
	e := measure(&x.halves[half], sides)
	if enough {
		e.Luck, e.exchanged = [2]float64{1, -1}[half]*(a.LogRatio-b.LogRatio)/2, true
		e.LogRatio, e.TimeTerm = e.LogRatio-e.Luck, math.Hypot(e.TimeTerm, math.Hypot(a.TimeTerm, b.TimeTerm)/2)
	}
	return e
}

// average gives both arrangements the same weight. Its luck is what their unlike lengths would have added.
func (x *exchanged) average(a, b Estimate) Estimate {
	e := Estimate{Steps: a.Steps + b.Steps, weight: a.weight + b.weight, exchanged: true}
	e.LogRatio, e.TimeTerm = (a.LogRatio+b.LogRatio)/2, math.Hypot(a.TimeTerm, b.TimeTerm)/2
	for side := range e.Value {
		e.Value[side] = (a.weight*a.Value[side] + b.weight*b.Value[side]) / e.weight
		e.Count[side] = a.Count[side] + b.Count[side]
		x.means[side] = zeroed(x.means[side], len(a.means[side]))
		for i := range x.means[side] {
			x.means[side][i] = (a.weight*a.means[side][i] + b.weight*b.means[side][i]) / e.weight
		}
	}
	e.Luck, e.means = logRatio(e.Value)-e.LogRatio, x.means
	return e
}
