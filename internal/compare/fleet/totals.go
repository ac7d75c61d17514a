package fleet

import "slices"

// Totals keeps running totals of a few columns, with a row for each step that
// has data. The sum over any span then costs one subtraction.
type Totals struct {
	width int
	steps []int64
	sums  []float64 // row i is the sum of the first i steps
}

// Reset empties the totals, keeps their memory, and makes room for so many rows.
func (t *Totals) Reset(width int, rows int64) {
	t.width = width
	t.steps = slices.Grow(t.steps[:0], int(rows))
	t.sums = slices.Grow(t.sums[:0], width*int(rows+1))[:width]
	clear(t.sums)
}

// Add appends a step, which must be later than those before it.
func (t *Totals) Add(step int64, values ...float64) {
	t.steps = append(t.steps, step)
	previous := t.Row(len(t.steps) - 1)
	for i, v := range values {
		t.sums = append(t.sums, previous[i]+v)
	}
}

// Row returns the sums of the first i steps that have data.
func (t *Totals) Row(i int) []float64 { return t.sums[i*t.width : (i+1)*t.width] }

// Rows returns the rows between which a span's steps were added.
func (t *Totals) Rows(in Span) (first, end int) {
	first = t.rowAt(in.From)
	return first, max(first, t.rowAt(in.To))
}

// rowAt returns how many of the steps that have data lie before a step.
func (t *Totals) rowAt(step int64) int {
	n := int64(len(t.steps))
	if n == 0 {
		return 0
	}
	// Steps are whole and distinct, which leaves as many places to search as there are gaps.
	least, most := min(max(n-1-(t.steps[n-1]-step), 0), n), min(max(step-t.steps[0], 0), n)
	i, _ := slices.BinarySearch(t.steps[least:most], step)
	return int(least) + i
}

// Pair returns the sums of the first two columns over a span.
func (t *Totals) Pair(in Span) (float64, float64) {
	first, end := t.Rows(in)
	from, to := t.Row(first), t.Row(end)
	return to[0] - from[0], to[1] - from[1]
}
