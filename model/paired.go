package model

import (
	"math"
	"slices"

	"jitdash/internal/stats"
)

// pairedTally compares groups that run side by side. Each step of each stratum
// gets one weight for both, which cancels shared load, a changing traffic split
// and the mix of routes.
type pairedTally struct {
	window  span
	columns int
	logs    bool
	ledger  ledger // weight, both counts, then each side's weighted columns
	sums    []float64
	means   [2][]float64
}

const pairedHead = 3 // the ledger's columns ahead of the weighted ones

// sharedWeight is the precision of a difference between means of so many requests.
func sharedWeight(a, b float64) float64 { return a * b / (a + b) }

func (t *pairedTally) load(strata []stratum) {
	t.columns, t.logs = len(strata[0][baseline].sums), strata[0][baseline].logs
	t.ledger.reset(pairedHead+2*t.columns, t.window.steps())
	t.sums = slices.Grow(t.sums[:0], t.ledger.width)[:t.ledger.width]
	for side := range t.means {
		t.means[side] = slices.Grow(t.means[side][:0], t.columns)[:t.columns]
	}
	for step := t.window.from; step < t.window.to; step++ {
		clear(t.sums)
		for i := range strata {
			t.addCell(&strata[i], step)
		}
		if t.sums[0] > 0 {
			t.ledger.add(step, t.sums...)
		}
	}
}

func (t *pairedTally) addCell(s *stratum, step int64) {
	a, b := s[baseline].read(step, t.means[baseline]), s[candidate].read(step, t.means[candidate])
	if a == 0 || b == 0 {
		return
	}
	weight := sharedWeight(a, b)
	t.sums[0] += weight
	t.sums[1] += a
	t.sums[2] += b
	for side, means := range t.means {
		sums := t.sums[pairedHead+side*t.columns:]
		for i, mean := range means {
			sums[i] += weight * mean
		}
	}
}

func (t *pairedTally) estimate(sides [2]span, of statistic, alpha float64) estimate {
	first, end := t.ledger.rows(sides[candidate])
	from, to := t.ledger.row(first), t.ledger.row(end)
	for i := range t.sums {
		t.sums[i] = to[i] - from[i]
	}
	e := estimate{steps: end - first, weight: t.sums[0], count: [2]float64{t.sums[1], t.sums[2]}, means: t.means}

	var leftOut [stats.MaxBlocks]float64
	blocks := min(e.steps, stats.MaxBlocks)
	for i := range blocks {
		leftOut[i] = logRatio(t.without(first+i*e.steps/blocks, first+(i+1)*e.steps/blocks, of, e.fewest()))
	}
	e.timeTerm = stats.TimeTerm(leftOut[:blocks], alpha)
	e.value = t.without(first, first, of, e.fewest())
	e.theta = logRatio(e.value)
	return e
}

// without returns both sides' figures from t.sums, less the steps between two rows.
func (t *pairedTally) without(first, end int, of statistic, requests float64) (value [2]float64) {
	from, to := t.ledger.row(first), t.ledger.row(end)
	scale := 1 / (t.sums[0] - (to[0] - from[0]))
	for side, means := range t.means {
		for i := range means {
			column := pairedHead + side*t.columns + i
			means[i] = (t.sums[column] - (to[column] - from[column])) * scale
		}
		if value[side] = of(means, requests); t.logs {
			value[side] = math.Exp(value[side])
		}
	}
	return value
}
