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

// widthForIntervals is the width from which a table has room for both ends of a confidence interval.
const widthForIntervals = 120

// figureColumns are the columns of every table of comparisons, after its names.
func figureColumns[T any](s screenData, of func(T) *model.Comparison) []column[T] {
	number := func(title string, color style, n func(*model.Comparison) model.Number) column[T] {
		return column[T]{
			title: title, style: color, order: descending(func(row T) model.Number { return n(of(row)) }),
			cell: func(row T) line { return figureStyle(of(row)).value(n(of(row)), of(row).Unit) },
		}
	}
	word := column[T]{left: true, cell: func(row T) line { return comparisonWord(of(row)) }}
	if s.result.Alone() {
		word.cell = func(row T) line {
			if c := of(row); c.Standing.NeedsAttention() {
				return comparisonWord(c)
			}
			return nil
		}
		return []column[T]{number("value", candidate, func(c *model.Comparison) model.Number { return c.Candidate }), word}
	}
	bounds := column[T]{title: "conf. interval", dropOrder: 5, cell: func(row T) line { return interval(of(row)) }}
	if s.width < widthForIntervals {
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
		bounds, word,
	}
}

// pictureColumn ends every table of comparisons. It draws their intervals or, for one group, their trends.
func pictureColumn[T any](s screenData, all []*model.Comparison, of func(T) *model.Comparison) column[T] {
	if !s.result.Alone() {
		return plotColumn(all, 2, of)
	}
	return sparkColumn(s, "trend", 2, func(row T) (style, []float64, figure.Unit) {
		return candidate, smoothedCurves([]curve{sideCurve(of(row), 1)}, of(row).Unit)[0].values, of(row).Unit
	})
}

// comparisonTable is a table of comparisons that have nothing beside them but a name.
func comparisonTable(s screenData, title string, rows []*model.Comparison) table[*model.Comparison] {
	itself := func(c *model.Comparison) *model.Comparison { return c }
	names := []column[*model.Comparison]{{title: title, cell: rowName}}
	columns := slices.Concat(names, figureColumns(s, itself))
	return newTable(append(columns, pictureColumn(s, rows, itself)), rows, s.width)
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
