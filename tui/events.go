package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

// eventsScreen lists what happened, below a chart whose cursor follows the chosen event.
type eventsScreen struct{ list[model.Event] }

func newEvents() *eventsScreen {
	e := &eventsScreen{list[model.Event]{all: newestFirst, columns: eventColumns}}
	e.identify = func(e model.Event) string { return e.Kind + " " + e.Host + " " + e.Side + " " + e.Text }
	return e
}

func newestFirst(s screenData) []model.Event {
	events := slices.Clone(s.result.Events)
	slices.Reverse(events)
	return events
}

func eventColumns(s screenData) []column[model.Event] {
	byKind := alphabetical(func(e model.Event) string { return e.Kind })
	bySide := alphabetical(func(e model.Event) string { return e.Side })
	byHost := alphabetical(func(e model.Event) string { return e.Host })
	return []column[model.Event]{
		{title: "time", cell: func(e model.Event) line { return muted.text(s.clock(e.Time)) }},
		{title: "event", left: true, order: byKind, cell: func(e model.Event) line {
			return join(1, eventMark(e.Kind), styleOf(e.Severity).text(e.Kind))
		}},
		{title: "group", left: true, dropOrder: 2, order: bySide, cell: func(e model.Event) line {
			return s.groupName(e.Side).elide(titleWidth)
		}},
		{title: "host", left: true, dropOrder: 3, order: byHost, cell: func(e model.Event) line {
			return plain.text(e.Host).elide(s.width / 5)
		}},
		{title: "what happened", least: min(48, s.width/2), stretch: func(e model.Event, _ int) line {
			return styleOf(e.Severity).text(e.Text)
		}},
	}
}

func eventLines(s screenData, e model.Event) []line {
	lead := concat(muted.text(" "+s.clock(e.Time)+"  "), eventMark(e.Kind), space(1))
	return wrapBeside(lead, styleOf(e.Severity).text(e.Text), s.width-1)
}

func (e *eventsScreen) draw(s screenData) []line {
	rows := e.rows(s)
	point := noCursor
	var chart, preview []line
	if event, ok := e.chosen(rows); ok {
		point = pointAt(s, event)
		title := captioned(faint, muted.text(event.Host), nil, s.width)
		preview = append([]line{title}, fitHeight(eventLines(s, event), 2)...)
	}
	if c := s.result.Mean(s.timeStat.Measure); c != nil && s.height >= 20 {
		chart = groupsChart(s, c, point).draw(s, s.width, max(s.height*2/5, 9))
	}
	listed := e.table(s, "Events", "newest first", rows, s.height-len(chart)-len(preview))
	return slices.Concat(chart, listed, preview)
}

// pointAt returns the point of the timeline that holds an event, or noCursor.
func pointAt(s screenData, e model.Event) int {
	if point, ok := (timeAxis{Timeline: s.result.Timeline, columns: s.result.Timeline.Points}).column(e.Time); ok {
		return point
	}
	return noCursor
}

func (e *eventsScreen) press(s screenData, k tea.KeyPressMsg) action {
	event, ok := e.chosen(e.rows(s))
	if !ok || !key.Matches(k, keyOpen) {
		e.navigate(s, k)
		return action{}
	}
	for _, h := range s.result.Hosts {
		if h.Name == event.Host && (h.Side == event.Side || event.Side == "") {
			return action{open: newHostDetail(h, pointAt(s, event))}
		}
	}
	return action{open: newDetail(figureKey{s.timeStat.Measure, figure.Mean, ""}, pointAt(s, event))}
}

func (e *eventsScreen) hints() []hint {
	return []hint{{"enter", "open"}, {"/", "filter"}, {"s", "sort"}}
}
