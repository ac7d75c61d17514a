package tui

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

const fewestPoints = 3 // for a shape

// sparkScale spans the values of a sparkline. It is false if they have no shape to show: they move
// by less than a tenth, or there are hardly any.
func sparkScale(values []float64, unit figure.Unit) (scale, bool) {
	const leastMove = 0.1
	span := scaleOf(values)
	if len(known(values)) < fewestPoints || span.high-span.low <= leastMove*span.magnitude() {
		return span, false
	}
	if unit == figure.Count { // one event is one step of the line
		span.high = max(span.high, span.low+3)
	}
	return span, true
}

// spark draws a line one row high and so many cells long, and then the ends of its scale.
// It is nil for values that have no shape.
func (st style) spark(s screenData, values []float64, unit figure.Unit, length int) line {
	span, shaped := sparkScale(values, unit)
	if !shaped {
		return nil
	}
	ends := muted.text(format.Value(span.low, unit) + " to " + format.Value(span.high, unit))
	return join(1, smallPlot(s, span, length, 1, curve{values: values, style: st})[0], ends)
}

// sparkColumn gives each row of a table a sparkline. One with no shape makes way for a word.
func sparkColumn[T any](s screenData, title string, dropOrder int, of func(T) (style, []float64, figure.Unit)) column[T] {
	const endsWidth, least, most = len(" 1.86GiB to 2.19GiB"), 8, 60
	return column[T]{title: title, dropOrder: dropOrder, least: least + endsWidth, stretch: func(row T, width int) line {
		color, values, unit := of(row)
		if drawn := color.spark(s, values, unit, min(width-endsWidth, most)); drawn != nil || len(known(values)) < fewestPoints {
			return drawn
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
