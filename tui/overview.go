package tui

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

// overview is the first screen: headline panels, whatever blocks the rollout, charts of the
// chosen row, the measures, the busiest routes, the JIT and the notes. Its cursor
// starts on the verdict, for which a nil row stands.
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

// overviewPlan is the rows of each part of the overview, headings and the trouble panel's border apart.
type overviewPlan struct{ tiles, trouble, charts, measures, routes, jit, notes int }

// planOverview shares the height out: first what every part needs, then comforts.
func planOverview(s screenData, trouble troublePanel, measures, routes, notes int) overviewPlan {
	var p overviewPlan
	free := s.height - 1 // the heading of the measures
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
	growCharts := func(height int) {
		if p.charts > 0 {
			grow(&p.charts, height, 0)
		}
	}
	growFoot := func(height int) {
		if s.wide() { // the JIT and the notes are side by side
			grow(&p.notes, height, 1)
		} else {
			grow(&p.jit, min(len(jitSummary(s, s.width)), height, 2), 1)
			grow(&p.notes, min(notes, height), 1)
		}
	}
	grow(&p.measures, min(measures, 2), 0)
	growWhole(&p.tiles, smallTile)
	grow(&p.trouble, trouble.height(2), boxHeight)
	grow(&p.measures, min(measures, 4), 0)
	if s.wide() || s.warmingUp() {
		growWhole(&p.charts, leastChart)
	}
	growFoot(1)
	grow(&p.trouble, trouble.height(4), boxHeight)
	growCharts(12)
	grow(&p.routes, min(routes, 2), 1)
	grow(&p.measures, min(measures, 5), 0)
	growFoot(2)
	if s.wide() {
		growWhole(&p.tiles, largeTile)
	}
	growCharts(13)
	grow(&p.measures, min(measures, 6), 0)
	grow(&p.routes, min(routes, 3), 1)
	growWhole(&p.charts, leastChart)
	growCharts(15)
	grow(&p.trouble, trouble.height(len(s.result.Notes)+len(s.result.Checks)), boxHeight)
	grow(&p.measures, min(measures, 8), 0)
	grow(&p.routes, min(routes, 5), 1)
	growFoot(3)
	growCharts(18)
	grow(&p.measures, measures, 0)
	grow(&p.routes, min(routes, overviewRoutes), 1)
	growFoot(min(notes, 6))
	growCharts(s.height)
	return p
}

const (
	overviewRoutes = 12
	leastChart     = 10 // rows
)

// rows returns the overall comparisons, then those of the busiest routes. Percentiles mostly
// repeat their mean, so they are listed only when chosen, or when they tell another story.
// What warm-up leaves empty is not listed.
func (o *overview) rows(s screenData) (measures, routes []*model.Comparison) {
	for i := range s.result.Comparisons {
		switch c := &s.result.Comparisons[i]; {
		case c.WarmingUp && !c.Baseline.Known() && !c.Candidate.Known() && c != s.result.Deciding():
		case c.Route != nil && c.Key() == s.timeStat && len(routes) < overviewRoutes && !leftOut(s, *c.Route):
			routes = append(routes, c)
		case c.Route == nil && !repeatsItsMean(s, c):
			measures = append(measures, c)
		}
	}
	slices.SortStableFunc(measures, func(a, b *model.Comparison) int { return measureRank(s, a) - measureRank(s, b) })
	return measures, routes
}

// leftOut reports whether a route has no part in the verdict.
func leftOut(s screenData, route string) bool {
	return slices.ContainsFunc(s.result.Routes, func(r model.Route) bool { return r.Name == route && r.LeftOut != "" })
}

func repeatsItsMean(s screenData, c *model.Comparison) bool {
	mean := s.result.Mean(c.Measure)
	if mean == nil || mean == c || c.Key() == s.timeStat {
		return false
	}
	return !c.Standing.NeedsAttention() || c.Standing == mean.Standing
}

// measureRank puts first what a short screen must show. The user's own measures,
// which are not in the list, follow memory, errors and CPU.
func measureRank(s screenData, c *model.Comparison) int {
	const own = ""
	order := []figure.Measure{
		s.timeStat.Measure, figure.Memory, figure.ErrorRate, figure.CPUPerRequest, own, figure.Crashes,
		figure.RubyTime, figure.TotalTime, figure.Throughput, figure.CPU, figure.Restarts, figure.GCTime, figure.QueueTime,
	}
	if rank := slices.Index(order, c.Measure); rank >= 0 {
		return rank
	}
	return slices.Index(order, own)
}

// stops returns all that the cursor can be on.
func (o *overview) stops(s screenData) []*model.Comparison {
	measures, routes := o.rows(s)
	return slices.Concat([]*model.Comparison{nil}, measures, routes)
}

func (o *overview) draw(s screenData) []line {
	measures, routes := o.rows(s)
	stops := o.stops(s)
	notesWidth := s.width - 2
	if s.wide() {
		notesWidth = s.width/2 - 2
	}
	notes, _ := noteList(s, notesWidth, s.height)
	trouble := newTroublePanel(s)
	p := planOverview(s, trouble, len(measures), len(routes), len(notes))

	var rows []line
	if p.tiles > 0 {
		rows = tiles(s, p.tiles)
	}
	if p.trouble > 0 {
		panel := trouble.draw(s, p.trouble)
		rows = append(rows, panel...)
		if p.charts > 0 {
			p.charts += p.trouble + boxHeight - len(panel)
		} else {
			p.measures += p.trouble + boxHeight - len(panel)
		}
	}
	if c := o.focus(s); c != nil && p.charts > 0 {
		rows = append(rows, chartRow(s, chartsOf(s, c, noCursor), p.charts)...)
	}
	at := o.position(stops) - 1
	t := comparisonTable(s, outOfSight(at, len(measures), p.measures), stops[1:])
	t.choose = o.chooser(stops)
	rows = append(append(rows, t.header()), t.rows(measures, at, p.measures)...)
	if p.routes > 0 {
		noun, _ := routeNoun(s.result)
		aside := muted.textf("busiest of %d", len(s.result.Routes))
		title := rule(routes[0].Label+" by "+noun, aside, s.width)
		rows = append(append(rows, title), t.rows(routes, at-len(measures), p.routes)...)
	}
	return append(rows, overviewFoot(s, p, notesWidth)...)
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

// overviewFoot draws the JIT and the notes.
func overviewFoot(s screenData, p overviewPlan, notesWidth int) []line {
	notes, hidden := noteList(s, notesWidth, p.notes)
	var more line
	if hidden > 0 {
		more = muted.textf("+%d more", hidden)
	}
	section := func(title string, aside line, height int, content func(width int) []line) func(int) []line {
		return func(width int) []line {
			if height == 0 {
				return nil
			}
			return append([]line{rule(title, aside, width)}, indent(fitHeight(content(width-2), height))...)
		}
	}
	if s.wide() {
		p.jit = p.notes
	}
	jitName := cmp.Or(s.result.JIT.Candidate.Name, s.result.JIT.Baseline.Name, "JIT")
	var worst line
	if findings := s.result.JIT.Findings; len(findings) > 0 {
		worst = findingTitle(findings[0])
	}
	jit := section(jitName, worst, p.jit, func(width int) []line { return jitSummary(s, width) })
	listed := section("Notes", more, p.notes, func(int) []line { return notes })
	if s.wide() {
		return beside(s.width, jit, listed)
	}
	return append(jit(s.width), listed(s.width)...)
}

// focus returns the chosen row or, for the verdict, the figure that has most to do with it.
func (o *overview) focus(s screenData) *model.Comparison {
	if c, _ := o.chosen(o.stops(s)); c != nil {
		return c
	}
	for _, check := range blocking(s) {
		// Events need no chart of their own, since every time axis marks them.
		if c := s.result.Figure(check.Figure, ""); c != nil && c.Stat != figure.Events {
			return c
		}
	}
	return s.result.Mean(s.timeStat.Measure)
}

func (o *overview) press(s screenData, k tea.KeyPressMsg) action {
	switch c, _ := o.chosen(o.stops(s)); {
	case !key.Matches(k, keyOpen):
		o.move(k, o.stops(s), s.height/2)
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
	return []hint{enter, {"p", "percentile"}, {"t", "total"}, {"z", "zoom"}, {"+-", "window"}, {"m", "report"}}
}
