package tui

import (
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

const fewestPoints = 3 // for a shape

// steadyFrom returns the first point from which values move by less than a tenth.
func steadyFrom(values []float64) int {
	span := scaleOf()
	for i, v := range slices.Backward(values) {
		if finite(v) {
			span = scale{min(span.low, v), max(span.high, v)}
		}
		if span.high-span.low > span.magnitude()/10 {
			return i + 1
		}
	}
	return 0
}

// spark draws a line one row high and so many cells long, and then the ends of its scale.
// It is nil for values that have no shape: they are too few, or steady but for their very start.
func (st style) spark(s screenData, values []float64, unit figure.Unit, length int) line {
	count, span := len(known(values)), scaleOf(values)
	if count < fewestPoints || len(known(values[:steadyFrom(values)])) <= count/12 {
		return nil
	}
	if unit == figure.Count { // one event is one step of the line
		span.high = max(span.high, span.low+3)
	}
	ends := muted.text(format.Value(span.low, unit) + " to " + format.Value(span.high, unit))
	return join(1, smallPlot(s, span, length, 1, curve{values: values, style: st})[0], ends)
}

// sparkColumn gives each row of a table a sparkline. One with no shape makes way for a word.
func sparkColumn[T any](
	s screenData, title string, dropOrder int, of func(T) (style, []float64, figure.Unit),
) column[T] {
	const endsWidth, least, most = len(" 1.86GiB to 2.19GiB"), 8, 40
	return column[T]{title: title, dropOrder: dropOrder, least: least + endsWidth, stretch: func(row T, width int) line {
		color, values, unit := of(row)
		drawn, from := color.spark(s, values, unit, min(width-endsWidth, most)), steadyFrom(values)
		switch {
		case drawn != nil || len(known(values)) < fewestPoints:
			return drawn
		case from > 0:
			return muted.text("steady since " + s.clock(s.timeOf(from)))
		}
		return muted.text("steady")
	}}
}

// gauge draws a share from 0 to 1 as a bar.
func (st style) gauge(share float64, width int) line {
	if !finite(share) {
		return nil
	}
	filled := scale{0, 1}.level(share, max(width, 0)+1)
	return concat(st.repeat("━", filled), faint.repeat("─", width-filled))
}
