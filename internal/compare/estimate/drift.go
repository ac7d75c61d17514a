package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// drift is the estimator for before and after. Load does not cancel, so the
// interval comes from what the same comparison finds at placebo deploys, spread
// through the history before the real one.
type drift struct {
	design *beforeAfter
	stride int64 // steps between placebo deploys

	logs     bool
	strata   []fleet.Totals // count, then the sum of each column
	means    [2][]float64
	placebos []float64 // the change at each
}

func (d *drift) load(strata []stratum) {
	columns := len(strata[0][baseline].sums)
	d.logs = strata[0][baseline].logs
	d.means = [2][]float64{make([]float64, columns), make([]float64, columns)}
	d.strata = slices.Grow(d.strata[:0], len(strata))[:len(strata)]
	row := make([]float64, 1+columns)
	for i := range strata {
		cells := &strata[i][baseline]
		steps := d.design.view.Data.Within(cells.extent())
		d.strata[i].Reset(len(row), steps.Steps())
		for step := steps.From; step < steps.To; step++ {
			if row[0] = cells.requests(step); row[0] == 0 || d.design.study.cold.has(step) {
				continue
			}
			check := row[0]
			for column, sums := range cells.sums {
				if row[1+column] = sums.At(step); d.logs {
					row[1+column] = row[0] * math.Log(row[1+column])
				}
				check += row[1+column]
			}
			if finite(check) {
				d.strata[i].Add(step, row...)
			}
		}
	}
}

func (d *drift) estimate(sides Spans, of statistic, alpha float64) Estimate {
	placebo, start, oldest := sides, d.design.start, d.design.view.Data.From
	if sides[candidate].To > d.design.warm+d.design.length {
		// Long after the deploy, the history may not reach across the same gap.
		// The longest gap that it does reach across stands in.
		room := sides[baseline].From - oldest - stats.MinPlacebos*d.stride
		excess := min(sides[candidate].To-start-room, sides[candidate].From-d.design.warm)
		placebo[candidate] = sides[candidate].Earlier(max(excess, 0))
	}
	d.placebos = d.placebos[:0]
	for back := placebo[candidate].To - start; placebo[baseline].From-back >= oldest; back += d.stride {
		e := d.change(Spans{placebo[baseline].Earlier(back), placebo[candidate].Earlier(back)}, of)
		if !math.IsNaN(e.LogRatio) {
			d.placebos = append(d.placebos, e.LogRatio)
		}
	}
	e := d.change(sides, of)
	e.TimeTerm = stats.DriftTerm(d.placebos, alpha)
	e.shortHistory = math.IsInf(e.TimeTerm, 0)
	return e
}

// change compares two spans, with each stratum weighted by its requests in the first.
func (d *drift) change(sides Spans, of statistic) Estimate {
	e := Estimate{means: d.means}
	clear(d.means[baseline])
	clear(d.means[candidate])
	for i := range d.strata {
		d.addStratum(&e, &d.strata[i], sides)
	}
	for side, means := range d.means {
		scale := 1 / e.weight
		for i := range means {
			means[i] *= scale
		}
		if e.Value[side] = of(means, e.Fewest()); d.logs {
			e.Value[side] = math.Exp(e.Value[side])
		}
	}
	e.LogRatio = logRatio(e.Value)
	return e
}

func (d *drift) addStratum(e *Estimate, totals *fleet.Totals, sides Spans) {
	var first, end [2]int
	for side, steps := range sides {
		if first[side], end[side] = totals.Rows(steps); first[side] == end[side] {
			return
		}
	}
	weight := totals.Row(end[baseline])[0] - totals.Row(first[baseline])[0]
	e.weight += weight
	e.Steps = max(e.Steps, min(end[baseline]-first[baseline], end[candidate]-first[candidate]))
	for side, means := range d.means {
		from, to := totals.Row(first[side]), totals.Row(end[side])
		count := to[0] - from[0]
		e.Count[side] += count
		scale := weight / count
		for i := range means {
			means[i] += scale * (to[1+i] - from[1+i])
		}
	}
}
