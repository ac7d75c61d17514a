package tui

import (
	"math"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// routesScreen lists every route, below those that move the overall figure most.
type routesScreen struct{ list[routeRow] }

type routeRow struct {
	model.Route
	comparison *model.Comparison
}

func newRoutes() *routesScreen {
	r := &routesScreen{list[routeRow]{columns: routeColumns}}
	r.all = func(s screenData) []routeRow { return routeRows(s, s.timeStat) }
	r.identify = func(row routeRow) string { return row.Name }
	return r
}

// routeRows pairs each route with its comparison, which is blank if it has none.
func routeRows(s screenData, of figure.Key) []routeRow {
	byName := map[string]*model.Comparison{}
	for i := range s.result.Comparisons {
		if c := &s.result.Comparisons[i]; c.Route != nil && c.Key() == of {
			byName[*c.Route] = c
		}
	}
	rows := make([]routeRow, len(s.result.Routes))
	for i, route := range s.result.Routes {
		rows[i] = routeRow{route, byName[route.Name]}
		if rows[i].comparison == nil {
			rows[i].comparison = blankComparison(of, &s.result.Routes[i].Name)
		}
	}
	return rows
}

func routeColumns(s screenData) []column[routeRow] {
	noun, _ := routeNoun(s.result)
	var all []*model.Comparison
	for _, row := range routeRows(s, s.timeStat) {
		all = append(all, row.comparison)
	}
	of := func(r routeRow) *model.Comparison { return r.comparison }
	figures := figureColumns(s, of)
	word := figures[len(figures)-1].cell
	figures[len(figures)-1].cell = func(r routeRow) line {
		if r.LeftOut != "" {
			return muted.text("left out")
		}
		if r.OnlyIn != "" {
			return unsure.text("one side")
		}
		return word(r)
	}
	return slices.Concat([]column[routeRow]{
		{
			title: noun, cell: func(r routeRow) line { return plain.text(r.Name) },
			order: alphabetical(func(r routeRow) string { return r.Name }),
		},
		{title: "share", dropOrder: 3, cell: func(r routeRow) line { return muted.value(r.Share, figure.Ratio) }},
	}, figures, []column[routeRow]{
		{title: "impact", dropOrder: 4, cell: impact, order: descending(func(r routeRow) model.Number { return r.Impact })},
		pictureColumn(s, all, of),
	})
}

// impact formats a route's part in the overall change.
func impact(r routeRow) line { return plain.text(format.Change(float64(r.Impact), 0, 0)) }

func (r *routesScreen) draw(s screenData) []line {
	noun, _ := routeNoun(s.result)
	title := "By " + noun
	if i := slices.IndexFunc(s.result.Comparisons, func(c model.Comparison) bool {
		return c.Route != nil && c.Key() == s.timeStat
	}); i >= 0 {
		title = s.result.Comparisons[i].Label + " by " + noun
	}
	rows := r.rows(s)
	top := slices.Concat(movers(s), oneSided(s))
	var charts []line
	if row, ok := r.chosen(rows); ok {
		if height := chartRoom(s, len(top)+2+len(s.result.Routes)); height > 0 {
			charts = chartRow(s, chartsOf(s, row.comparison, noCursor), height)
		} else if s.height-len(top) >= 3*usualBand && hasFigures(row.comparison) {
			grid, b := overviewGrid(s), bandOf(s, row.comparison)
			b.first = true
			height = min(max(s.height-len(top)-len(rows)-3, usualBand), tallBand)
			charts = append(grid.draw(s, b, height), grid.axis(s, b, nil))
		}
	}
	listed := r.table(s, title, "busiest first", rows, s.height-len(top)-len(charts))
	return slices.Concat(top, listed, charts)
}

// movers draws the clear gains and regressions that weigh most in the deciding measure.
func movers(s screenData) []line {
	if s.height < 18 || len(s.result.Routes) == 0 || s.result.Alone() {
		return nil
	}
	rows := routeRows(s, deciding(s.result).Mean())
	rows = slices.DeleteFunc(rows, func(r routeRow) bool { return r.LeftOut != "" })
	descending(func(r routeRow) model.Number { return model.Number(math.Abs(float64(r.Impact))) })(rows, false)
	panel := func(title string, outcome model.Standing) func(int) []line {
		return func(width int) []line {
			picked := slices.DeleteFunc(slices.Clone(rows), func(r routeRow) bool { return r.comparison.Outcome != outcome })
			picked = picked[:min(len(picked), 3)]
			content := []line{muted.text("none that is clear")}
			if len(picked) > 0 {
				content = moverLines(picked, styleOf(outcome), float64(rows[0].Impact), width-boxWidth)
			}
			return box{title: (accent | bold).text(title), legend: muted.text("by impact")}.draw(content, width, 3+boxHeight)
		}
	}
	return beside(s.width, panel("Largest gains", model.Better), panel("Largest regressions", model.Worse))
}

func moverLines(rows []routeRow, color style, largest float64, width int) []line {
	var lines []line
	for _, r := range rows {
		bar := color.gauge(math.Abs(float64(r.Impact)/largest), width/2-9)
		figure := join(1, bar, impact(r).right(7))
		lines = append(lines, justify(plain.text(r.Name).elide(width-figure.width()-1), figure, width))
	}
	return lines
}

// oneSided names the routes that only one group served.
func oneSided(s screenData) []line {
	var rows []line
	for _, side := range result.Sides {
		var names []line
		for _, route := range s.result.Routes {
			if route.OnlyIn == side {
				names = append(names, plain.text(route.Name))
			}
		}
		if len(names) > 0 {
			group := sideStyle(side).text(s.group(side).Title()).elide(20)
			lead := concat(space(1), severityMark(model.Warning), muted.textf("%d only in ", len(names)), group)
			rows = append(rows, concat(lead, muted.text(": "), join(2, names...)).fit(s.width-1))
		}
	}
	return rows
}

func (r *routesScreen) focus(s screenData) *model.Comparison {
	row, _ := r.chosen(r.rows(s))
	return row.comparison
}

func (r *routesScreen) press(s screenData, k tea.KeyPressMsg) action {
	if c := r.focus(s); c != nil && key.Matches(k, keyOpen) {
		return action{open: newDetail(keyOf(c), noCursor)}
	}
	r.navigate(s, k)
	return action{}
}

func (r *routesScreen) hints() []hint {
	return []hint{{"/", "filter"}, {"s", "sort"}, {"enter", "open"}, {"p", "percentile"}, {"t", "total"}}
}
