package tui

import (
	"math"

	"jitdash/internal/format"
	"jitdash/model"
)

// An intervalPlot draws the changes of a table's rows on one scale, either side of zero.
type intervalPlot struct {
	reach float64 // the change at each end
	half  int     // cells on each side of zero
}

// intervalReach has room for the clear changes and, within reason, their intervals. The rest may run off its ends.
func intervalReach(comparisons []*model.Comparison) float64 {
	widest := 0.0
	for _, c := range comparisons {
		size, bound := math.Abs(float64(c.Change)), max(math.Abs(float64(c.Low)), math.Abs(float64(c.High)))
		if (c.Outcome == model.Better || c.Outcome == model.Worse) && size <= 1 && finite(bound) {
			widest = max(widest, min(bound, 1.5*size))
		}
	}
	for _, reach := range []float64{0.2, 0.25, 0.3, 0.4, 0.5, 0.75} {
		if widest <= reach {
			return reach
		}
	}
	return 1
}

// plotColumn draws the intervals of all a table's rows, in the width that is left.
func plotColumn[T any](all []*model.Comparison, dropOrder int, of func(T) *model.Comparison) column[T] {
	const least, most = 6, 40 // cells on each side of zero
	reach := intervalReach(all)
	plot := func(width int) intervalPlot { return intervalPlot{reach, min((width-1)/2, most)} }
	return column[T]{
		least: 2*least + 1, dropOrder: dropOrder,
		heading: func(width int) string { return plot(width).title() },
		stretch: func(row T, width int) line { return plot(width).draw(of(row)) },
	}
}

func (p intervalPlot) title() string {
	end := func(change float64) line { return plain.text(format.Change(change, 0, 1)) }
	return concat(end(-p.reach).left(p.half), plain.text("0"), end(p.reach).right(p.half)).String()
}

func (p intervalPlot) draw(c *model.Comparison) line {
	row, color := newCellRow(2*p.half+1, ' '), comparisonStyle(c)
	row[p.half].glyph = '│'
	if !c.Change.Known() || !c.Low.Known() || !c.High.Known() {
		return row.line()
	}
	column := func(change model.Number) int {
		x := scale{-p.reach, p.reach}.level(float64(change), len(row))
		switch { // rounding must not carry an interval to zero
		case c.High < 0:
			return min(x, p.half-1)
		case c.Low > 0:
			return max(x, p.half+1)
		}
		return x
	}
	for x := column(c.Low); x <= column(c.High); x++ {
		row[x] = cell{'─', color}
		if x == p.half {
			row[x].glyph = '┼'
		}
	}
	if float64(c.Low) < -p.reach {
		row[0] = cell{'←', color}
	}
	if float64(c.High) > p.reach {
		row[len(row)-1] = cell{'→', color}
	}
	if math.Abs(float64(c.Change)) <= p.reach {
		row[column(c.Change)] = cell{'●', color}
	}
	return row.line()
}
