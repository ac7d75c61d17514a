package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/result"
	"jitdash/model"
)

// whyScreen lists every check, above the evidence for the chosen one.
type whyScreen struct{ cursor[model.Finding] }

func newWhy() *whyScreen {
	return &whyScreen{cursor[model.Finding]{identify: func(c model.Finding) string { return c.Code }}}
}

// rows puts the most urgent checks first, and among equals those that judge a figure.
func (w *whyScreen) rows(s screenData) []model.Finding {
	var judging, rest []model.Finding
	for _, c := range s.result.Checks {
		if c.Judges || c.Standing.Blocks() {
			judging = append(judging, c)
		} else {
			rest = append(rest, c)
		}
	}
	return result.MostUrgentFirst(append(judging, rest...))
}

// finding is what a check found: its own words, or the figure that it passed.
func finding(s screenData, check model.Finding) line {
	if check.Text != "" {
		return plain.text(check.InFull())
	}
	if c := s.result.Figure(check.Figure, ""); c != nil && check.Judges {
		summary := join(2, muted.text(c.Label), beforeAfter(s, c, 1))
		if !c.Change.Known() {
			return summary
		}
		return join(2, summary, join(1, change(c), muted.text(marginText(s, c))))
	}
	return muted.text("no sign of " + check.LooksFor)
}

func (w *whyScreen) draw(s screenData) []line {
	checks := w.rows(s)
	check, ok := w.chosen(checks)
	if !ok {
		return absent(s, "The verdict")
	}
	t := newTable([]column[model.Finding]{
		{cell: checkName},
		{left: true, cell: checkStanding},
		{least: 20, stretch: func(c model.Finding, width int) line {
			switch {
			case !c.Standing.Blocks():
				return finding(s, c).fit(width)
			case c.Code == check.Code:
				return firstFit(width, finding(s, c), muted.text("see below"))
			}
			return firstFit(width, finding(s, c), muted.text("choose the row to read it"))
		}},
	}, checks, s.width)
	t.choose = w.chooser(checks)
	at, height := w.position(checks), min(len(checks), max(s.height/4, 4))
	shown := evidence(s, check, s.height-1-height)
	height = min(len(checks), s.height-1-len(shown))
	title := rule("Why "+s.result.Verdict.State.Headline(), muted.textf("check %d of %d", at+1, len(checks)), s.width)
	return slices.Concat([]line{title}, t.rows(checks, at, height), shown)
}

// evidence draws what stands behind a check: its words, then its hosts or routes, then its charts.
func evidence(s screenData, check model.Finding, height int) []line {
	const leastChart, mostChart = 9, 24
	rows := []line{captioned(faint, checkName(check), checkStanding(check), s.width)}
	rows = append(rows, indent(finding(s, check).wrap(s.width-2))...)
	if check.Remedy != "" {
		rows = append(rows, wrapBeside(accent.text(" → "), plain.text(check.Remedy), s.width-1)...)
	}
	charts, room := checkCharts(s, check), height-len(rows)
	if len(charts) > 0 && room >= leastChart+2 {
		room -= leastChart
	}
	rows = append(rows, subjectTable(s, check, room)...)
	room = height - len(rows)
	if len(charts) > 0 && room >= leastChart {
		rows = append(rows, chartRow(s, charts, min(room, mostChart))...)
	}
	return rows[:min(len(rows), height)]
}

// hostsBehind returns the hosts that a check names, worst first.
func hostsBehind(s screenData, check model.Finding) []model.Host {
	return slices.DeleteFunc(slices.Clone(s.result.Hosts), func(h model.Host) bool {
		return !slices.Contains(check.Subjects, h.Name) || check.Side != "" && h.Side != check.Side
	})
}

// routesBehind returns the mean times of the routes that a check names.
func routesBehind(s screenData, check model.Finding) (routes []*model.Comparison) {
	for _, name := range check.Subjects {
		if c := s.result.Figure(deciding(s.result).Mean(), name); c != nil && c.Route != nil && c.Change.Known() {
			routes = append(routes, c)
		}
	}
	return routes
}

func subjectTable(s screenData, check model.Finding, height int) []line {
	hosts, routes := hostsBehind(s, check), routesBehind(s, check)
	switch {
	case height < 2:
	case len(hosts) > 0:
		columns := hostColumns(s)
		if len(hosts) >= height {
			columns[0].title = "  " + outOfSight(0, len(hosts), height-1)
		}
		t := newTable(columns, hosts, s.width)
		return append([]line{t.header()}, t.rows(hosts, noCursor, min(len(hosts), height-1))...)
	case len(routes) > 0:
		t := comparisonTable(s, routes[0].Label, routes)
		return append([]line{t.header()}, t.rows(routes, noCursor, min(len(routes), height-1))...)
	}
	return nil
}

func checkCharts(s screenData, check model.Finding) []chart {
	if c := s.result.Figure(check.Figure, ""); c != nil {
		return chartsOf(s, c, noCursor)
	}
	if hosts := hostsBehind(s, check); len(hosts) > 0 {
		return hostCharts(s, hosts[0], noCursor)
	}
	return nil
}

func (w *whyScreen) focus(s screenData) *model.Comparison {
	check, _ := w.chosen(w.rows(s))
	return s.result.Figure(check.Figure, "")
}

func (w *whyScreen) press(s screenData, k tea.KeyPressMsg) action {
	check, _ := w.chosen(w.rows(s))
	switch hosts, routes := hostsBehind(s, check), routesBehind(s, check); {
	case !key.Matches(k, keyOpen):
		w.move(k, w.rows(s), s.height/4)
	case check.IsOfJobs() && s.result.Jobs != nil:
		return action{jobs: true, close: true, open: newWhy()}
	case len(hosts) > 0:
		return action{open: newHostDetail(hosts[0], noCursor)}
	case len(routes) > 0:
		return action{open: newDetail(keyOf(routes[0]), noCursor)}
	case w.focus(s) != nil:
		return action{open: newDetail(keyOf(w.focus(s)), noCursor)}
	}
	return action{}
}

func (w *whyScreen) hints() []hint { return []hint{{"↑↓", "check"}, {"enter", "open"}} }
