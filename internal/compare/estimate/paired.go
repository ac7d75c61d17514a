package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// paired is the estimator for groups that run side by side. Each step of each pair
// gets one weight for both, which cancels shared load, a changing traffic split
// and the mix of routes.
type paired struct {
	window fleet.Span
	grain  int64 // steps to a row of the totals: spans must begin and end on a row
	skip   stepSet

	columns int // of each side
	width   int // of a row
	logs    bool
	totals  fleet.Totals

	// Working memory, kept between loads.
	rows    []float64
	factors [2][]float64 // for each step, what turns a side's sums into weighted means
	shared  []bool       // the steps in which any pair has both sides
	sums    []float64
	means   [2][]float64
}

// The columns of the totals.
const (
	weightColumn = iota
	stepsColumn
	countColumns                    // one for each side
	sumColumns   = countColumns + 2 // the baseline's, then the candidate's
)

// sharedWeight is the precision of a difference between the means of a and b requests.
func sharedWeight(a, b float64) float64 { return a * b / (a + b) }

func (p *paired) load(pairs []pair) {
	p.columns, p.logs = len(pairs[0][baseline].sums), pairs[0][baseline].logs
	width, rows := sumColumns+2*p.columns, (p.window.Steps()+p.grain-1)/p.grain
	p.width, p.rows, p.sums = width, zeroed(p.rows, int(rows)*width), zeroed(p.sums, width)
	p.shared = zeroed(p.shared, int(p.window.Steps()))
	p.means = [2][]float64{zeroed(p.means[baseline], p.columns), zeroed(p.means[candidate], p.columns)}
	p.totals.Reset(width, rows)
	for i := range pairs {
		p.weigh(&pairs[i])
		for side, own := range pairs[i] {
			for column, sums := range own.sums {
				p.addColumn(sumColumns+side*p.columns+column, sums, p.factors[side])
			}
		}
	}
	for i := range rows {
		var check float64
		for _, v := range p.row(i) {
			check += v
		}
		if p.row(i)[weightColumn] > 0 && finite(check) {
			p.totals.Add(p.window.From+i*p.grain, p.row(i)...)
		}
	}
}

func (p *paired) row(i int64) []float64 {
	return p.rows[int(i)*p.width:][:p.width]
}

// weigh sets the factors of a pair, and adds its weights and counts to the rows.
func (p *paired) weigh(s *pair) {
	p.factors = [2][]float64{zeroed(p.factors[baseline], len(p.shared)), zeroed(p.factors[candidate], len(p.shared))}
	steps := p.window
	for _, own := range s {
		steps = steps.Within(own.extent())
	}
	for row := (steps.From - p.window.From) / p.grain; p.window.From+row*p.grain < steps.To; row++ {
		from := p.window.From + row*p.grain
		p.weighRow(s, p.row(row), fleet.Between(from, from+p.grain).Within(steps))
	}
}

func (p *paired) weighRow(s *pair, row []float64, steps fleet.Span) {
	for step := steps.From; step < steps.To; step++ {
		a, b := s[baseline].requests(step), s[candidate].requests(step)
		if a == 0 || b == 0 || p.skip.has(step) {
			continue
		}
		i, inverse := step-p.window.From, 1/(a+b)
		weight := a * b * inverse
		row[weightColumn] += weight
		row[countColumns+baseline] += a
		row[countColumns+candidate] += b
		if !p.shared[i] {
			p.shared[i] = true
			row[stepsColumn]++
		}
		if p.logs {
			p.factors[baseline][i], p.factors[candidate][i] = weight, weight
		} else {
			p.factors[baseline][i], p.factors[candidate][i] = b*inverse, a*inverse // weight ÷ own count
		}
	}
}

// addColumn is the inner loop of a comparison: it sees every bucket of every step.
func (p *paired) addColumn(column int, sums *fleet.Series, factors []float64) {
	values, first := sums.Stored(p.window)
	if len(values) == 0 {
		return
	}
	offset := first - p.window.From
	factors = factors[offset:]
	for row, n := offset/p.grain, int(p.grain-offset%p.grain); len(values) > 0; row, n = row+1, int(p.grain) {
		n = min(n, len(values))
		var sum float64
		for i, factor := range factors[:n] {
			if factor > 0 && p.logs {
				sum += factor * math.Log(float64(values[i]))
			} else if factor > 0 {
				sum += factor * float64(values[i])
			}
		}
		p.rows[int(row)*p.width+column] += sum
		values, factors = values[n:], factors[n:]
	}
}

func (p *paired) change(sides Spans, of statistic) Estimate {
	first, end := p.totals.Rows(sides[candidate])
	from, to := p.totals.Row(first), p.totals.Row(end)
	for i := range p.sums {
		p.sums[i] = to[i] - from[i]
	}
	e := Estimate{Steps: int(p.sums[stepsColumn]), Count: [2]float64(p.sums[countColumns:])}
	e.weight, e.means = p.sums[weightColumn], p.means
	e.Value = p.without(first, first, of, e.SmallerCount())
	e.LogRatio = logRatio(e.Value)
	return e
}

// estimate cuts the steps into blocks, and works the change out again without each one: a block jackknife.
func (p *paired) estimate(sides Spans, of statistic, alpha float64) Estimate {
	e := p.change(sides, of)
	first, end := p.totals.Rows(sides[candidate])
	var leftOut [stats.MaxBlocks]float64
	blocks := min(end-first, stats.MaxBlocks)
	for i := range blocks {
		block := fleet.Between(int64(first), int64(end)).Part(i, blocks)
		leftOut[i] = logRatio(p.without(int(block.From), int(block.To), of, e.SmallerCount()))
	}
	e = p.change(sides, of) // which restores the means
	e.NoiseMargin = stats.NoiseMargin(leftOut[:blocks], alpha)
	return e
}

// without returns both sides' figures from p.sums, less the steps between two rows.
func (p *paired) without(first, end int, of statistic, requests float64) [2]float64 {
	from, to := p.totals.Row(first), p.totals.Row(end)
	scale := 1 / (p.sums[weightColumn] - (to[weightColumn] - from[weightColumn]))
	for side, means := range p.means {
		for i := range means {
			column := sumColumns + side*p.columns + i
			means[i] = (p.sums[column] - (to[column] - from[column])) * scale
		}
	}
	return of.both(p.means, requests, p.logs)
}

// zeroed returns n zeros, in the memory of a slice if they fit.
func zeroed[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}
