package model

import (
	"math"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

// pairedTally compares groups that run side by side. Each step of each stratum
// gets one weight for both, which cancels shared load, a changing traffic split
// and the mix of routes.
type pairedTally struct {
	window span
	grain  int64 // steps to a row of the ledger: spans must begin and end on a row

	columns int
	logs    bool
	ledger  ledger

	// Working memory, kept between loads.
	rows    []float64
	factors [2][]float64 // for each step, what turns a side's sums into weighted means
	paired  []bool       // the steps in which any stratum has both sides
	sums    []float64
	means   [2][]float64
}

// The columns of the ledger.
const (
	weightColumn = iota
	stepsColumn
	countColumns                    // one for each side
	sumColumns   = countColumns + 2 // the baseline's, then the candidate's
)

// sharedWeight is the precision of a difference between means of so many requests.
func sharedWeight(a, b float64) float64 { return a * b / (a + b) }

// zeroed returns n zeros, in the memory of a slice if they fit.
func zeroed[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}

func (t *pairedTally) load(strata []stratum) {
	t.columns, t.logs = len(strata[0][baseline].sums), strata[0][baseline].logs
	width, rows := sumColumns+2*t.columns, (t.window.steps()+t.grain-1)/t.grain
	t.rows, t.sums = zeroed(t.rows, int(rows)*width), zeroed(t.sums, width)
	t.paired = zeroed(t.paired, int(t.window.steps()))
	t.means = [2][]float64{zeroed(t.means[baseline], t.columns), zeroed(t.means[candidate], t.columns)}
	t.ledger.reset(width, rows)
	for i := range strata {
		t.weigh(&strata[i])
		for side, cells := range strata[i] {
			for column, sums := range cells.sums {
				t.addColumn(sumColumns+side*t.columns+column, sums, t.factors[side])
			}
		}
	}
	for i := range rows {
		var check float64
		for _, v := range t.row(i) {
			check += v
		}
		if t.row(i)[weightColumn] > 0 && Number(check).Known() {
			t.ledger.add(t.window.from+i*t.grain, t.row(i)...)
		}
	}
}

func (t *pairedTally) row(i int64) []float64 {
	return t.rows[int(i)*t.ledger.width:][:t.ledger.width]
}

// weigh sets the factors of a stratum, and adds its weights and counts to the rows.
func (t *pairedTally) weigh(s *stratum) {
	t.factors = [2][]float64{zeroed(t.factors[baseline], len(t.paired)), zeroed(t.factors[candidate], len(t.paired))}
	steps := t.window
	for _, cells := range s {
		steps = steps.within(cells.extent())
	}
	for row := (steps.from - t.window.from) / t.grain; t.window.from+row*t.grain < steps.to; row++ {
		from := t.window.from + row*t.grain
		t.weighRow(s, t.row(row), span{from, from + t.grain}.within(steps))
	}
}

func (t *pairedTally) weighRow(s *stratum, row []float64, steps span) {
	for step := steps.from; step < steps.to; step++ {
		a, b := s[baseline].requests(step), s[candidate].requests(step)
		if a == 0 || b == 0 {
			continue
		}
		i, inverse := step-t.window.from, 1/(a+b)
		weight := a * b * inverse
		row[weightColumn] += weight
		row[countColumns+baseline] += a
		row[countColumns+candidate] += b
		if !t.paired[i] {
			t.paired[i] = true
			row[stepsColumn]++
		}
		if t.logs {
			t.factors[baseline][i], t.factors[candidate][i] = weight, weight
		} else {
			t.factors[baseline][i], t.factors[candidate][i] = b*inverse, a*inverse // weight ÷ own count
		}
	}
}

// addColumn is the inner loop of Compare: it sees every bucket of every step.
func (t *pairedTally) addColumn(column int, sums *fleet.Series, factors []float64) {
	values, first := stored(sums, t.window)
	if len(values) == 0 {
		return
	}
	offset := first - t.window.from
	factors = factors[offset:]
	for row, n := offset/t.grain, int(t.grain-offset%t.grain); len(values) > 0; row, n = row+1, int(t.grain) {
		n = min(n, len(values))
		var sum float64
		for i, factor := range factors[:n] {
			if factor > 0 && t.logs {
				sum += factor * math.Log(float64(values[i]))
			} else if factor > 0 {
				sum += factor * float64(values[i])
			}
		}
		t.rows[int(row)*t.ledger.width+column] += sum
		values, factors = values[n:], factors[n:]
	}
}

func (t *pairedTally) change(sides [2]span, of statistic) estimate {
	first, end := t.ledger.rows(sides[candidate])
	from, to := t.ledger.row(first), t.ledger.row(end)
	for i := range t.sums {
		t.sums[i] = to[i] - from[i]
	}
	e := estimate{steps: int(t.sums[stepsColumn]), weight: t.sums[weightColumn], count: [2]float64(t.sums[countColumns:]), means: t.means}
	e.value = t.without(first, first, of, e.fewest())
	e.theta = logRatio(e.value)
	return e
}

func (t *pairedTally) estimate(sides [2]span, of statistic, alpha float64) estimate {
	e := t.change(sides, of)
	first, end := t.ledger.rows(sides[candidate])
	var leftOut [stats.MaxBlocks]float64
	blocks := min(end-first, stats.MaxBlocks)
	for i := range blocks {
		block := span{int64(first), int64(end)}.part(i, blocks)
		leftOut[i] = logRatio(t.without(int(block.from), int(block.to), of, e.fewest()))
	}
	e = t.change(sides, of) // which restores the means
	e.timeTerm = stats.TimeTerm(leftOut[:blocks], alpha)
	return e
}

// without returns both sides' figures from t.sums, less the steps between two rows.
func (t *pairedTally) without(first, end int, of statistic, requests float64) (value [2]float64) {
	from, to := t.ledger.row(first), t.ledger.row(end)
	scale := 1 / (t.sums[weightColumn] - (to[weightColumn] - from[weightColumn]))
	for side, means := range t.means {
		for i := range means {
			column := sumColumns + side*t.columns + i
			means[i] = (t.sums[column] - (to[column] - from[column])) * scale
		}
		if value[side] = of(means, requests); t.logs {
			value[side] = math.Exp(value[side])
		}
	}
	return value
}
