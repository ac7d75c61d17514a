package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// paired is the estimator for groups that run side by side. It compares the two sides of each pair batch by batch,
// with one weight for both, which cancels shared load, a changing traffic split and the mix of routes. A batch is
// one step of a busy route, or several of a quiet one (batches.go).
type paired struct {
	window fleet.Span
	grain  int64 // steps to a row of the totals: spans must begin and end on a row
	skip   stepSet

	columns int // of each side
	logs    bool
	totals  fleet.Totals

	sums  []float64 // over the steps of the last change
	means [2][]float64
}

// The columns of the totals.
const (
	weightColumn = iota
	stepsColumn
	countColumns                      // one for each side
	squareColumns = countColumns + 2  // see addSquares
	sumColumns    = squareColumns + 4 // the baseline's, then the candidate's
)

// sharedWeight is the precision of a difference between the means of a and b requests.
func sharedWeight(a, b float64) float64 { return a * b / (a + b) }

func (p *paired) load(pairs []pair) {
	p.columns, p.logs = len(pairs[0][baseline].sums), pairs[0][baseline].logs
	p.sums = zeroed(p.sums, sumColumns+2*p.columns)
	p.means = [2][]float64{zeroed(p.means[baseline], p.columns), zeroed(p.means[candidate], p.columns)}
	w, _ := weighers.Get().(*weigher)
	defer weighers.Put(w)
	w.fill(p, pairs)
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
	overTime, ofRequests := stats.Jackknife(leftOut[:blocks]), p.varianceOfRequests()
	e.NoiseMargin, e.standardError = overTime.MarginGiven(ofRequests, alpha), math.Sqrt(overTime.Value)
	if ofRequests.Samples > overTime.Samples && ofRequests.Value > overTime.Value {
		e.standardError = math.Sqrt(ofRequests.Value)
	}
	return e
}

// varianceOfRequests returns that of the change in p.sums, were each step of each pair independent of the others.
// That leaves out what wanders slowly, but it rests on many samples from the first minutes. Only a mean has it.
func (p *paired) varianceOfRequests() stats.Variance {
	a, b, squares := p.sums[sumColumns], p.sums[sumColumns+p.columns], p.sums[squareColumns:]
	return stats.Variance{
		Value: squares[0]/(a*a) + squares[1]/(b*b) - 2*squares[2]/(a*b),
		// Small steps count for little, and differences between neighbours for two thirds.
		Samples: math.Round(2.0 / 3 * (a + b) * (a + b) / squares[3]),
	}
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
