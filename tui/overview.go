package tui

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

// overview is the first screen: whatever blocks the rollout, a band for each of the main figures, the other
// figures, the busiest routes, and the health of the fleet and its JIT. Its cursor starts on the verdict, for
// which a nil row stands.
type overview struct{ cursor[*model.Comparison] }

func newOverview() *overview {
	identify := func(c *model.Comparison) string {
		if c == nil {
			return "verdict"
		}
		return fmt.Sprint(keyOf(c))
	}
	return &overview{cursor[*model.Comparison]{identify: identify}}
}

func (o *overview) onVerdict() bool { return o.index == 0 }

// overviewLayout is what the overview shows at one size.
type overviewLayout struct {
	overviewPlan
	panel                 troublePanel
	main, others, byRoute []*model.Comparison
}

func layOutOverview(s screenData) overviewLayout {
	l := overviewLayout{panel: newTroublePanel(s), byRoute: busiestRoutes(s)}
	main := mainFigures(s)
	l.overviewPlan = planOverview(s, l.panel, len(main), len(otherFigures(s, main)), len(l.byRoute))
	l.main = inReadingOrder(s, main[:l.bands])
	l.others = otherFigures(s, l.main)
	if l.routes == 0 {
		l.byRoute = nil
	}
	return l
}

// stops returns all that the cursor can be on.
func (l overviewLayout) stops() []*model.Comparison {
	return slices.Concat([]*model.Comparison{nil}, l.main, l.others, l.byRoute)
}

func (o *overview) draw(s screenData) []line {
	if !slices.ContainsFunc(mainFigures(s), hasFigures) && len(s.result.Hosts) == 0 {
		return beforeFigures(s)
	}
	l := layOutOverview(s)
	stops := l.stops()
	at := o.position(stops) - 1
	rows := append(l.panel.draw(l.trouble), o.drawBands(s, l, at)...)

	at -= len(l.main)
	t := comparisonTable(s, "", stops[1+len(l.main):])
	t.choose = o.chooser(stops)
	divider := fitHeight([]line{faint.repeat("─", s.width)}, l.rules/2)
	rows = append(rows, divider...)
	if l.measures > 0 {
		t.columns[0].title = outOfSight(at, len(l.others), l.measures)
		rows = append(append(rows, t.header()), t.rows(l.others, at, l.measures)...)
	}
	if l.routes > 0 {
		noun, _ := routeNoun(s.result)
		title := rule(l.byRoute[0].Label+" by "+noun, muted.textf("busiest of %d", len(s.result.Routes)), s.width)
		rows = append(rows, title)
		if l.measures == 0 {
			rows = append(rows, t.header())
		}
		rows = append(rows, t.rows(l.byRoute, at-len(l.others), l.routes)...)
	}
	width := s.width - footTitle - 1
	return slices.Concat(rows, divider,
		titled("Health", []line{healthRow(s, width)}, l.health),
		titled(jitName(s), jitRows(s, width, l.jit), l.jit),
		titled("Notes", noteList(s, width, l.notes), l.notes))
}

// beforeFigures stands for the overview until a host has served for a whole step. Until then no check says anything.
func beforeFigures(s screenData) (rows []line) {
	if slices.ContainsFunc(blocking(s), func(c model.Finding) bool { return c.Standing.NeedsAttention() }) {
		rows = newTroublePanel(s).draw(s.height - 1)
	}
	return append(rows, centered([]line{muted.text("no figures yet")}, s.width, s.height-len(rows))...)
}

// drawBands draws the main figures. Where the others have no table, the cursor scrolls on through them.
func (o *overview) drawBands(s screenData, l overviewLayout, at int) (rows []line) {
	if l.bands == 0 {
		return nil
	}
	figures, more := l.main, ""
	if l.measures == 0 {
		figures = slices.Concat(l.main, l.others)
	}
	top := max(min(at+1, len(figures))-l.bands, 0)
	if below := len(figures) - top - l.bands; below > 0 {
		more = fmt.Sprintf("↓ %d more", below)
	}
	grid, choose := overviewGrid(s), o.chooser(l.stops())
	var b band
	for i, c := range figures[top : top+l.bands] {
		b = bandOf(s, c)
		b.first, b.chosen, b.click = i == 0, top+i == at, func(*app) tea.Cmd { choose(c); return nil }
		if b.chosen {
			b.click = pressing(tea.KeyEnter)
		}
		rows = append(rows, grid.draw(s, b, l.bandHeight+min(max(l.taller-i, 0), 1))...)
	}
	return append(rows, grid.axis(s, b, muted.text(more)))
}

func overviewGrid(s screenData) bandGrid {
	change, panel := 0, min(s.width/4+2, 20)
	if s.wide() {
		panel = 24
	}
	if s.wide() && !s.result.Alone() {
		change = s.width / 4
	}
	return newBandGrid(s.width, len(s.result.Wording().Lanes), change, panel)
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

// focus returns the chosen row or, for the verdict, the figure that has most to do with it.
func (o *overview) focus(s screenData) *model.Comparison {
	if c, _ := o.chosen(layOutOverview(s).stops()); c != nil {
		return c
	}
	for _, check := range blocking(s) {
		if c := s.result.Figure(check.Figure, ""); c != nil && c.Stat != figure.Events {
			return c
		}
	}
	return s.result.Mean(s.timeStat.Measure)
}

func (o *overview) press(s screenData, k tea.KeyPressMsg) action {
	stops := layOutOverview(s).stops()
	switch c, _ := o.chosen(stops); {
	case !key.Matches(k, keyOpen):
		o.move(k, stops, s.height/2)
		return action{}
	case c == nil:
		return action{open: newWhy()}
	default:
		return action{open: newDetail(keyOf(c), noCursor)}
	}
}

func (o *overview) hints() []hint {
	enter := hint{"enter", "open"}
	if o.onVerdict() {
		enter.word = "why"
	}
	return []hint{enter, {"t", "total"}, {"+-", "window"}, {"m", "report"}, {"p", "percentile"}}
}
