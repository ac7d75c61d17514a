package tui

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/model"
)

// blankComparison stands in for one that a result lacks.
func blankComparison(of timeStat, route *string) *model.Comparison {
	none := model.Number(math.NaN())
	return &model.Comparison{
		Measure: string(of.measure), Stat: string(of.stat), Route: route, Standing: string(figure.NoData),
		Baseline: none, Candidate: none, Change: none, RawChange: none, Low: none, High: none,
	}
}

// cold reports whether warm-up has left a comparison nothing to go on.
func cold(c *model.Comparison) bool { return c.Remark == present.WarmingUp }

// withLiveFigures puts the live figure in the place of each that warm-up leaves empty. Memory
// still grows then, so it is marked too, unless a check already objects to it.
func withLiveFigures(r *model.Result) *model.Result {
	warming := r.Progress != nil && r.Progress.WarmingUp
	if !warming && !slices.ContainsFunc(r.Comparisons, func(c model.Comparison) bool { return cold(&c) }) {
		return r
	}
	live := *r
	live.Comparisons = slices.Clone(r.Comparisons)
	for i := range live.Comparisons {
		switch c := &live.Comparisons[i]; {
		case cold(c) && c.Live != nil:
			c.Baseline, c.Candidate, c.Change, c.Outcome = c.Live.Baseline, c.Live.Candidate, c.Live.Change, model.Undecided
			c.RawChange = c.Change
		case warming && keyOf(c).measure == figure.Memory && !standingOf(c).alarming():
			c.Remark, c.Standing, c.Outcome = present.WarmingUp, string(figure.NotJudged), model.Undecided
		}
	}
	return &live
}

// figureStyle dims the figures of hosts that are warming up.
func figureStyle(c *model.Comparison) style {
	if cold(c) {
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
			cell: func(row T) line { return figureStyle(of(row)).value(n(of(row)), unitOf(of(row))) },
		}
	}
	bounds := column[T]{title: "interval", dropOrder: 5, cell: func(row T) line { return interval(of(row)) }}
	switch {
	case s.width < widthForMargins: // the sparklines have a better claim to the room
		bounds.cell = func(T) line { return nil }
	case s.width < widthForIntervals:
		bounds.title, bounds.cell = "", func(row T) line { return muted.text(marginText(s, of(row))) }
	}
	return []column[T]{
		number(s.Baseline.Name, baseline, func(c *model.Comparison) model.Number { return c.Baseline }),
		number(s.Candidate.Name, candidate, func(c *model.Comparison) model.Number { return c.Candidate }),
		{title: "raw gap", dropOrder: 1, cell: func(row T) line { return rawGap(of(row)) }},
		{
			title: "change", cell: func(row T) line { return change(of(row)) },
			order: descending(func(row T) model.Number { return of(row).Change }),
		},
		bounds,
		{left: true, cell: func(row T) line { return standingOf(of(row)).line() }},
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
		extent := func(row T) line { return muted.text(scaleFor(row).extent(unitOf(of(row)))) }
		columns = []column[T]{{title: "zoomed to", style: unsure, dropOrder: 2, cell: extent}}
	} else if s.width >= widthForPlot {
		plot := newIntervalPlot(s.width/5-16, all)
		columns = []column[T]{plotColumn(plot, 6, of)}
	}
	spark := func(title string, color style, least int, sides ...int) column[T] {
		return column[T]{title: title, style: color, least: least, dropOrder: 2, stretch: func(row T, width int) line {
			var curves []curve
			for _, side := range sides {
				curves = append(curves, sparkCurves(of(row), side)...)
			}
			return scaleFor(row).draw(width, curves...)
		}}
	}
	if s.Deploy != nil {
		return append(columns, spark("before and after", plain, 14, 0, 1))
	}
	least := max(s.width/15, 6)
	return append(columns, spark(s.Baseline.Name, baseline, least, 0), spark(s.Candidate.Name, candidate, least, 1))
}

// sparkCurves returns a side's warm figures, above its dimmed live ones.
func sparkCurves(c *model.Comparison, side int) []curve {
	color := [2]style{baseline, candidate}[side]
	warm := curve{values: [2][]float64{c.Trend.Baseline, c.Trend.Candidate}[side], style: color}
	if c.Live == nil {
		return []curve{warm}
	}
	return []curve{{values: [2][]float64{c.Live.BaselineTrend, c.Live.CandidateTrend}[side], style: color | dim}, warm}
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

// marginText spells how far an interval reaches. Where it is so lopsided that one
// figure would seem to take in zero, which it does not, it gives both ends.
func marginText(s screenData, c *model.Comparison) string {
	change, low, high := float64(c.Change), float64(c.Low), float64(c.High)
	switch margin := format.Margin(change, low, high); {
	case keyOf(c).stat == figure.Events:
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
