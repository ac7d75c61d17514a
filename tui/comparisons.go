package tui

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// blankComparison stands in for one that a result lacks.
func blankComparison(of figure.Key, route *string) *model.Comparison {
	none := result.Missing
	return &model.Comparison{
		Measure: of.Measure, Stat: of.Stat, Route: route, Standing: model.NoData,
		Baseline: none, Candidate: none, Change: none, RawChange: none, Low: none, High: none,
	}
}

// withLiveFigures puts the live numbers in the place of those that warm-up leaves empty.
func withLiveFigures(r *model.Result) *model.Result {
	hasLive := func(c model.Comparison) bool { return c.WarmingUp && c.Live != nil }
	if !slices.ContainsFunc(r.Comparisons, hasLive) {
		return r
	}
	live := *r
	live.Comparisons = slices.Clone(r.Comparisons)
	for i := range live.Comparisons {
		if c := &live.Comparisons[i]; hasLive(*c) {
			c.Baseline, c.Candidate, c.Change, c.RawChange = c.Live.Baseline, c.Live.Candidate, c.Live.Change, c.Live.Change
		}
	}
	return &live
}

// figureStyle dims the figures of hosts that are warming up.
func figureStyle(c *model.Comparison) style {
	if c.WarmingUp {
		return muted
	}
	return plain
}

// Widths from which a table of comparisons has room for more.
const (
	widthForMargins   = 90
	widthForPlot      = 116
	widthForIntervals = 150
)

// figureColumns are the columns of every table of comparisons, after its names.
func figureColumns[T any](s screenData, of func(T) *model.Comparison) []column[T] {
	number := func(title string, color style, n func(*model.Comparison) model.Number) column[T] {
		return column[T]{
			title: title, style: color, order: descending(func(row T) model.Number { return n(of(row)) }),
			cell: func(row T) line { return figureStyle(of(row)).value(n(of(row)), of(row).Unit) },
		}
	}
	bounds := column[T]{title: "conf. interval", dropOrder: 5, cell: func(row T) line { return interval(of(row)) }}
	switch {
	case s.width < widthForMargins: // the sparklines have a better claim to the room
		bounds.cell = func(T) line { return nil }
	case s.width < widthForIntervals:
		bounds.title, bounds.cell = "", func(row T) line { return muted.text(marginText(s, of(row))) }
	}
	return []column[T]{
		number(s.result.Baseline.Title(), baseline, func(c *model.Comparison) model.Number { return c.Baseline }),
		number(s.result.Candidate.Title(), candidate, func(c *model.Comparison) model.Number { return c.Candidate }),
		{title: "raw", dropOrder: 1, cell: func(row T) line { return rawChange(of(row)) }},
		{
			title: "change", cell: func(row T) line { return change(of(row)) },
			order: descending(func(row T) model.Number { return of(row).Change }),
		},
		bounds,
		{left: true, cell: func(row T) line { return comparisonWord(of(row)) }},
	}
}

// pictureColumns end every table of comparisons: the intervals of all its rows, and the sparklines.
func pictureColumns[T any](s screenData, all []*model.Comparison, of func(T) *model.Comparison) []column[T] {
	scaleFor := func(row T) sparkScale {
		before, after := liveTrends(of(row))
		return newSparkScale(s.zoomed, before, after)
	}
	var columns []column[T]
	if s.zoomed {
		extent := func(row T) line { return muted.text(scaleFor(row).extent(of(row).Unit)) }
		columns = []column[T]{{title: "zoomed to", style: unsure, dropOrder: 2, cell: extent}}
	} else if s.width >= widthForPlot {
		plot := newIntervalPlot(s.width/5-16, all)
		columns = []column[T]{plotColumn(plot, 6, of)}
	}
	for _, lane := range s.result.Wording().Lanes {
		spark := column[T]{title: lane.Title, style: plain, least: 14, dropOrder: 2}
		if len(lane.Sides) == 1 {
			spark.style, spark.least = sideStyle(result.Sides[lane.Sides[0]]), max(s.width/15, 6)
		}
		spark.stretch = func(row T, width int) line {
			var curves []curve
			for _, side := range lane.Sides {
				curves = append(curves, sparkCurves(of(row), side)...)
			}
			return scaleFor(row).draw(width, curves...)
		}
		columns = append(columns, spark)
	}
	return columns
}

// sparkCurves returns a side's warm figures, above its dimmed live ones.
func sparkCurves(c *model.Comparison, side int) []curve {
	color := sideStyle(result.Sides[side])
	warm := curve{values: c.Trend.Levels[side], style: color}
	if c.Live == nil {
		return []curve{warm}
	}
	return []curve{{values: c.Live.Levels[side], style: color | dim}, warm}
}

// comparisonTable is a table of comparisons that have nothing beside them but a name.
func comparisonTable(s screenData, title string, rows []*model.Comparison) table[*model.Comparison] {
	itself := func(c *model.Comparison) *model.Comparison { return c }
	names := []column[*model.Comparison]{{title: title, cell: rowName}}
	return newTable(slices.Concat(names, figureColumns(s, itself), pictureColumns(s, rows, itself)), rows, s.width)
}

func rowName(c *model.Comparison) line {
	if c.Route != nil {
		return plain.text(*c.Route)
	}
	return plain.text(c.Label)
}

// marginText formats how far an interval reaches. Where it is so lopsided that one
// figure would seem to take in zero, which it does not, it gives both ends.
func marginText(s screenData, c *model.Comparison) string {
	change, low, high := float64(c.Change), float64(c.Low), float64(c.High)
	switch margin := format.Margin(change, low, high); {
	case c.Stat == figure.Events:
		return ""
	case low*high > 0 && max(change-low, high-change) >= math.Abs(change):
		return format.Change(low, 0, 1) + " to " + format.Change(high, 0, 1)
	case margin == format.Missing:
		return ""
	case s.ascii:
		return "+/-" + margin
	default:
		return "±" + margin
	}
}
