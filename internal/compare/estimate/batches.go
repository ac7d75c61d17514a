package estimate

import (
	"math"
	"sync"

	"jitdash/internal/compare/fleet"
)

// batchRequests is how many requests a quiet route gathers, on both sides together, before it starts a new batch.
const batchRequests = 20

// weigher adds pairs up into the totals of a paired estimator. Each step gets what it added to its batch,
// so that the totals up to any step hold every request so far.
type weigher struct {
	*paired
	rows   []float64
	shared []bool // the steps in which any pair has both sides

	// For each step of the pair that is being added:
	in       fleet.Span
	requests [2][]float64
	factors  [2][]float64 // turn a side's sum over the batch so far into its weighted mean
	opens    []bool       // a new batch
	added    [2][]float64 // to each side's weighted sum
	busy     bool         // every batch is one step
}

// weighers keeps their memory, as there is an estimator for each route.
var weighers = sync.Pool{New: func() any { return &weigher{} }}

func (w *weigher) fill(p *paired, pairs []pair) {
	rows := (p.window.Steps() + p.grain - 1) / p.grain
	w.paired, w.rows, w.shared = p, zeroed(w.rows, int(rows)*len(p.sums)), zeroed(w.shared, int(p.window.Steps()))
	for i := range pairs {
		w.add(&pairs[i])
	}
	p.totals.Reset(len(p.sums), rows)
	for step := p.window.From; step < p.window.To; step += p.grain {
		var size float64
		for _, v := range w.row(step) {
			size += math.Abs(v)
		}
		if size > 0 && finite(size) {
			p.totals.Add(step, w.row(step)...)
		}
	}
	w.paired = nil
}

func (w *weigher) row(step int64) []float64 {
	return w.rows[int(step-w.window.From)/int(w.grain)*len(w.sums):][:len(w.sums)]
}

func (w *weigher) add(s *pair) {
	w.in = w.window.Within(s[baseline].count.Extent().Joined(s[candidate].count.Extent()))
	w.weigh(s)
	for column := range w.columns {
		for side := range s {
			w.weighColumn(side, s[side].sums[column])
			w.addToRows(sumColumns+side*w.columns+column, w.added[side])
		}
	}
	if w.columns == 1 && !w.logs {
		w.addSquares()
	}
}

// weigh divides a pair's steps into batches, and adds its weights and counts to the rows.
func (w *weigher) weigh(s *pair) {
	n := int(w.in.Steps())
	w.opens, w.busy = zeroed(w.opens, n), true
	for side := range s {
		w.requests[side], w.factors[side] = zeroed(w.requests[side], n), zeroed(w.factors[side], n)
	}
	var a, b, weighed float64 // the batch's requests on each side, and the weight that the rows have of it
	var counted [2]float64
	for i := range n {
		step := w.in.From + int64(i)
		if !s[baseline].batched || a+b >= batchRequests || a+b == 0 {
			a, b, weighed, counted, w.opens[i] = 0, 0, 0, [2]float64{}, true
		}
		w.busy = w.busy && w.opens[i]
		if w.skip.has(step) {
			continue
		}
		w.requests[baseline][i], w.requests[candidate][i] = s[baseline].requests(step), s[candidate].requests(step)
		a, b = a+w.requests[baseline][i], b+w.requests[candidate][i]
		weight := sharedWeight(a, b)
		if !(weight > weighed) {
			continue
		}
		w.factors[baseline][i], w.factors[candidate][i] = weight/a, weight/b
		if row := w.row(step); !s[baseline].addition {
			row[weightColumn] += weight - weighed
			row[countColumns+baseline] += a - counted[baseline]
			row[countColumns+candidate] += b - counted[candidate]
			if shared := &w.shared[step-w.window.From]; !*shared {
				*shared = true
				row[stepsColumn]++
			}
		}
		counted, weighed = [2]float64{a, b}, weight
	}
}

// weighColumn works out what each step adds to a side's weighted sum of one column.
func (w *weigher) weighColumn(side int, sums *fleet.Series) {
	w.added[side] = zeroed(w.added[side], len(w.opens))
	added, requests, factors := w.added[side], w.requests[side], w.factors[side]
	if values, _ := sums.Stored(w.in); w.busy && !w.logs && len(values) == len(factors) {
		// This is the inner loop of a comparison: it sees every bucket of every step.
		for i, factor := range factors {
			if factor > 0 {
				added[i] = factor * float64(values[i])
			}
		}
		return
	}
	var batch, weighted float64
	for i, factor := range factors {
		if w.opens[i] {
			batch, weighted = 0, 0
		}
		if requests[i] > 0 && w.logs {
			batch += requests[i] * math.Log(sums.At(w.in.From+int64(i)))
		} else if requests[i] > 0 {
			batch += sums.At(w.in.From + int64(i))
		}
		if factor > 0 {
			added[i], weighted = factor*batch-weighted, factor*batch
		}
	}
}

func (w *weigher) addToRows(column int, added []float64) {
	offset, grain := int(w.in.From-w.window.From), int(w.grain)
	cell := offset/grain*len(w.sums) + column
	for n := grain - offset%grain; len(added) > 0; n, cell = grain, cell+len(w.sums) {
		n = min(n, len(added))
		var sum float64
		for _, v := range added[:n] {
			sum += v
		}
		w.rows[cell], added = w.rows[cell]+sum, added[n:]
	}
}

// addSquares keeps what varianceOfRequests needs. That is how far what a step added to each side differs from what
// the pair's last step added, which leaves out the pair's own change and all that wanders slowly.
func (w *weigher) addSquares() {
	var last [2]float64
	share := 1.0 // the first step has no other's noise in it
	for i, a := range w.added[baseline] {
		if w.factors[baseline][i] == 0 {
			continue
		}
		squares, b := w.row(w.in.From + int64(i))[squareColumns:], w.added[candidate][i]
		x, y := a-last[baseline], b-last[candidate]
		for k, square := range [...]float64{share * x * x, share * y * y, share * x * y, (a + b) * (a + b)} {
			squares[k] += square
		}
		last, share = [2]float64{a, b}, 0.5
	}
}
