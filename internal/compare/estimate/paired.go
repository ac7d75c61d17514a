package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// batchRequests is how many requests a quiet route gathers, on both sides together, before it starts a new batch.
const batchRequests = 20

// paired is the estimator for groups that run side by side. It compares the two sides of each pair batch by batch,
// with one weight for both, which cancels shared load, a changing traffic split and the mix of routes. A batch is
// one step of a busy route, or several of a quiet one. Each step holds what it added to its batch.
type paired struct {
	window fleet.Span
	grain  int64 // steps to a row of the totals: spans must begin and end on a row
	skip   stepSet

	columns int // of each side
	width   int // of a row
	logs    bool
	totals  fleet.Totals

	// Working memory, kept between loads.
	rows   []float64
	steps  []pairStep   // of the pair that is being loaded
	added  [2][]float64 // by each of those steps to each side's weighted sum
	shared []bool       // the steps in which any pair has both sides
	sums   []float64
	means  [2][]float64
}

// pairStep is one step of one pair.
type pairStep struct {
	requests [2]float64
	factor   [2]float64 // turns a side's sum over the batch so far into its weighted mean
	opens    bool       // a new batch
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
	width, rows := sumColumns+2*p.columns, (p.window.Steps()+p.grain-1)/p.grain
	p.width, p.rows, p.sums = width, zeroed(p.rows, int(rows)*width), zeroed(p.sums, width)
	p.shared = zeroed(p.shared, int(p.window.Steps()))
	p.means = [2][]float64{zeroed(p.means[baseline], p.columns), zeroed(p.means[candidate], p.columns)}
	p.totals.Reset(width, rows)
	for i := range pairs {
		p.add(&pairs[i])
	}
	for i := range rows {
		step := p.window.From + i*p.grain
		var size float64
		for _, v := range p.row(step) {
			size += math.Abs(v)
		}
		if size > 0 && finite(size) {
			p.totals.Add(step, p.row(step)...)
		}
	}
}

func (p *paired) row(step int64) []float64 {
	return p.rows[int((step-p.window.From)/p.grain)*p.width:][:p.width]
}

func (p *paired) add(s *pair) {
	in := p.window.Within(s[baseline].count.Extent().Joined(s[candidate].count.Extent()))
	p.weigh(s, in)
	for column := range p.columns {
		for side := range s {
			p.addColumn(side, column, s[side].sums[column], in)
		}
	}
	if p.columns == 1 && !p.logs {
		p.addSquares(in)
	}
}

// addSquares keeps what varianceOfRequests needs. That is how far what a step added to each side differs from what
// the pair's last step added, which leaves out the pair's own change and all that wanders slowly.
func (p *paired) addSquares(in fleet.Span) {
	var last [2]float64
	share := 1.0 // the first step has no other's noise in it
	for i, a := range p.added[baseline] {
		if p.steps[i].factor[baseline] == 0 {
			continue
		}
		squares, b := p.row(in.From + int64(i))[squareColumns:], p.added[candidate][i]
		x, y := a-last[baseline], b-last[candidate]
		for k, square := range [...]float64{share * x * x, share * y * y, share * x * y, (a + b) * (a + b)} {
			squares[k] += square
		}
		last, share = [2]float64{a, b}, 0.5
	}
}

// weigh divides a pair's steps into batches, and adds its weights and counts to the rows.
func (p *paired) weigh(s *pair, in fleet.Span) {
	p.steps = zeroed(p.steps, int(in.Steps()))
	var batch, counted [2]float64 // the requests so far, and those of them that the rows have
	var weighed float64
	for i := range p.steps {
		step, own := in.From+int64(i), &p.steps[i]
		if !s[baseline].batched || batch[baseline]+batch[candidate] >= batchRequests {
			batch, counted, weighed, own.opens = [2]float64{}, [2]float64{}, 0, true
		}
		if p.skip.has(step) {
			continue
		}
		own.requests = [2]float64{s[baseline].requests(step), s[candidate].requests(step)}
		batch[baseline], batch[candidate] = batch[baseline]+own.requests[baseline], batch[candidate]+own.requests[candidate]
		weight := sharedWeight(batch[baseline], batch[candidate])
		if !(weight > weighed) {
			continue
		}
		own.factor = [2]float64{weight / batch[baseline], weight / batch[candidate]}
		if row := p.row(step); !s[baseline].addition {
			row[weightColumn] += weight - weighed
			row[countColumns+baseline] += batch[baseline] - counted[baseline]
			row[countColumns+candidate] += batch[candidate] - counted[candidate]
			if shared := &p.shared[step-p.window.From]; !*shared {
				*shared = true
				row[stepsColumn]++
			}
		}
		counted, weighed = batch, weight
	}
}

// addColumn is the inner loop of a comparison: it sees every bucket of every step.
func (p *paired) addColumn(side, column int, sums *fleet.Series, in fleet.Span) {
	p.added[side] = zeroed(p.added[side], len(p.steps))
	cell := int((in.From-p.window.From)/p.grain)*p.width + sumColumns + side*p.columns + column
	left := p.grain - (in.From-p.window.From)%p.grain // steps in the cell's row
	var batch, weighted float64
	for i := range p.steps {
		own := &p.steps[i]
		if own.opens {
			batch, weighted = 0, 0
		}
		if own.requests[side] > 0 && p.logs {
			batch += own.requests[side] * math.Log(sums.At(in.From+int64(i)))
		} else if own.requests[side] > 0 {
			batch += sums.At(in.From + int64(i))
		}
		if own.factor[side] > 0 {
			p.added[side][i], weighted = own.factor[side]*batch-weighted, own.factor[side]*batch
			p.rows[cell] += p.added[side][i]
		}
		left--
		if left == 0 {
			cell, left = cell+p.width, p.grain
		}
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
