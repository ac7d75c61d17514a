package tui

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/figure"
	"jitdash/model"
)

// overview is the first screen: headline panels, charts of the chosen row, the
// measures, the busiest routes, the JIT and what to watch.
type overview struct{ cursor[*model.Comparison] }

func newOverview() *overview {
	return &overview{cursor[*model.Comparison]{identify: func(c *model.Comparison) string { return fmt.Sprint(keyOf(c)) }}}
}

// overviewPlan is the rows of each part of the overview, headings apart.
type overviewPlan struct{ tiles, charts, measures, routes, jit, watch int }

// planOverview shares the height out: first what every part needs, then comforts.
func planOverview(s screenData, measures, routes, watch int) overviewPlan {
	var p overviewPlan
	free := s.height - 2 // the headings of the measures and of what to watch
	// grow extends a part towards a height; a part with no rows yet pays for its heading too.
	grow := func(part *int, height, heading int) {
		if *part > 0 {
			heading = 0
		}
		if rows := min(height-*part, free-heading); rows > 0 {
			*part, free = *part+rows, free-rows-heading
		}
	}
	growWhole := func(part *int, height int) {
		if height-*part <= free {
			grow(part, height, 0)
		}
	}
	grow(&p.watch, 1, 0)
	grow(&p.measures, min(measures, 4), 0)
	growWhole(&p.tiles, smallTile)
	if s.wide() { // the JIT and what to watch are boxes, side by side
		free--
		grow(&p.watch, 3, 0)
	} else {
		grow(&p.jit, min(len(jitSummary(s, s.width)), 2), 1)
	}
	grow(&p.routes, min(routes, 2), 1)
	grow(&p.measures, min(measures, 7), 0)
	grow(&p.watch, min(watch, 2), 0)
	grow(&p.routes, min(routes, 4), 1)
	growWhole(&p.charts, 10)
	if s.wide() {
		growWhole(&p.tiles, largeTile)
	}
	grow(&p.watch, min(watch, 4), 0)
	grow(&p.measures, min(measures, 10), 0)
	grow(&p.routes, min(routes, 5), 1)
	if p.charts > 0 {
		grow(&p.charts, 13, 0)
	}
	grow(&p.measures, measures, 0)
	grow(&p.routes, min(routes, overviewRoutes), 1)
	grow(&p.watch, watch, 0)
	if p.charts > 0 {
		grow(&p.charts, s.height, 0)
	}
	return p
}

const overviewRoutes = 12

// rows returns the overall comparisons, then those of the busiest routes.
func (o *overview) rows(s screenData) (measures, routes []*model.Comparison) {
	for i := range s.Comparisons {
		switch c := &s.Comparisons[i]; {
		case c.Route == nil:
			measures = append(measures, c)
		case timeStatOf(c) == s.timeStat && len(routes) < overviewRoutes:
			routes = append(routes, c)
		}
	}
	slices.SortStableFunc(measures, func(a, b *model.Comparison) int { return measureRank(s, a) - measureRank(s, b) })
	return measures, routes
}

// measureRank puts first what a short screen must show. The user's own measures,
// which are not in the list, follow the guardrails.
func measureRank(s screenData, c *model.Comparison) int {
	const own = ""
	order := []figure.Measure{
		s.timeStat.measure, withPercentiles(s), figure.CPUPerRequest, figure.Memory,
		figure.ErrorRate, own, figure.Crashes, figure.Throughput, figure.CPU,
		figure.RubyTime, figure.TotalTime, figure.Restarts, figure.GCTime, figure.QueueTime,
	}
	if rank := slices.Index(order, keyOf(c).measure); rank >= 0 {
		return rank
	}
	return slices.Index(order, own)
}

func (o *overview) draw(s screenData) []line {
	measures, routes := o.rows(s)
	all := slices.Concat(measures, routes)
	watchWidth := s.width - 2
	if s.wide() {
		watchWidth = s.width/2 - boxWidth
	}
	watch, _ := watchList(s, watchWidth, s.height)
	p := planOverview(s, len(measures), len(routes), len(watch))

	var rows []line
	if p.tiles > 0 {
		rows = tiles(s, p.tiles)
	}
	if c, ok := o.chosen(all); ok && p.charts > 0 {
		rows = append(rows, chartPair(s, c, noCursor, p.charts)...)
	}
	figures, sparks := comparisonColumns(s, func(c *model.Comparison) *model.Comparison { return c })
	names := column[*model.Comparison]{cell: rowName}
	at := o.position(all)
	names.title = outOfSight(at, len(measures), p.measures)
	t := newTable(slices.Concat([]column[*model.Comparison]{names}, figures, sparks), all, s.width)
	rows = append(append(rows, t.header()), t.rows(measures, at, p.measures)...)
	if p.routes > 0 {
		noun, _ := s.routeNoun()
		aside := muted.textf("busiest of %d", len(s.Routes))
		title := rule(routes[0].Label+" by "+noun, aside, s.width)
		rows = append(append(rows, title), t.rows(routes, at-len(measures), p.routes)...)
	}
	return append(rows, overviewFoot(s, p, watchWidth)...)
}

// outOfSight counts the rows below those on show or, at the end, above them.
func outOfSight(chosen, rows, height int) string {
	top := firstShown(chosen, rows, height)
	switch below := rows - top - height; {
	case below > 0:
		return fmt.Sprintf("↓ %d more", below)
	case top > 0:
		return fmt.Sprintf("↑ %d more", top)
	}
	return ""
}

func rowName(c *model.Comparison) line {
	if c.Route != nil {
		return plain.text(*c.Route)
	}
	return plain.text(c.Label)
}

// chartPair draws both groups and, if there is room beside them, the change.
func chartPair(s screenData, c *model.Comparison, cursor, height int) []line {
	groups := groupsChart(s, c, cursor)
	groups.title = heading(c)
	if !s.wide() {
		return groups.draw(s, s.width, height)
	}
	return beside(s.width, groups.block(s, height), changeChart(s, c, cursor).block(s, height))
}

// overviewFoot draws the JIT and what to watch.
func overviewFoot(s screenData, p overviewPlan, watchWidth int) []line {
	watch, hidden := watchList(s, watchWidth, p.watch)
	var more line
	if hidden > 0 {
		more = muted.textf("+%d in notes", hidden)
	}
	if s.wide() {
		height := p.watch + boxHeight
		return beside(s.width,
			func(width int) []line {
				return box{title: (accent | bold).text(jitName(s))}.draw(jitSummary(s, width-boxWidth), width, height)
			},
			func(width int) []line {
				frame := box{title: (accent | bold).text("Watch"), legend: guardrails(s, width-13), status: more}
				return frame.draw(watch, width, height)
			})
	}
	var rows []line
	if p.jit > 0 {
		summary := indent(fitHeight(jitSummary(s, s.width-2), p.jit))
		rows = append([]line{rule(jitName(s), worstFinding(s), s.width)}, summary...)
	}
	title := join(1, (accent | bold).text("Watch"), more)
	divider := captioned(faint, title, guardrails(s, s.width-title.width()-6), s.width)
	return slices.Concat(rows, []line{divider}, indent(watch))
}

func (o *overview) focus(s screenData) *model.Comparison {
	c, _ := o.chosen(slices.Concat(o.rows(s)))
	return c
}

func (o *overview) press(s screenData, k tea.KeyPressMsg) action {
	if c := o.focus(s); c != nil && key.Matches(k, keyOpen) {
		return action{open: newDetail(keyOf(c), noCursor)}
	}
	o.move(k, slices.Concat(o.rows(s)), s.height/2)
	return action{}
}

func (o *overview) hints() []hint {
	return []hint{{"enter", "open"}, {"p", "percentile"}, {"t", "total"}, {"+-", "window"}, {"[]", "pan"}, {"m", "report"}}
}
