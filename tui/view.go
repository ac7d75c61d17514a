package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jitdash/model"
)

// The smallest terminal that holds the dashboard.
const minWidth, minHeight = 60, 16

// paintedBody is the current screen as last painted. It is reused while only the
// rows around it change.
type paintedBody struct {
	text string
	rows []line
	form bodyForm
}

type bodyForm struct {
	width, height int
	colorLimit    colorLimit
}

func (a *app) View() tea.View {
	view := tea.NewView(a.frame())
	view.AltScreen = true
	if a.clicks {
		view.MouseMode = tea.MouseModeCellMotion
	}
	view.WindowTitle = a.painter.charset.transliterate(a.alerter.title(a.status))
	return view
}

func (a *app) frame() string {
	report := a.report()
	a.rows = nil
	if a.width <= 0 || a.height <= 0 {
		return ""
	}
	if a.width < minWidth || a.height < minHeight {
		return a.painter.paint(a.status.tooSmall(report, a.width, a.height), fullColor)
	}
	split, web := a.shown(report)
	r := a.workload(web)
	head, edges := slices.Insert(a.banner(r), 0, a.status.header(report, r, split, a.past, a.width)), fullColor
	if r.Verdict.State == model.Unknown || r.Alone() || a.past {
		edges = noGreen
	}
	want := bodyForm{a.width, a.height - len(head) - 1, edges}
	if a.status.Stale(a.status.now) && !needsNoResult(a.top()) {
		want.colorLimit = dimmed
	}
	if want != a.body.form {
		rows := a.drawBody(a.screenData())
		a.body = paintedBody{a.painter.paint(rows, want.colorLimit), rows, want}
	}
	foot := []line{a.footer()}
	a.rows = slices.Concat(head, a.body.rows, foot)
	return a.painter.paint(head, edges) + "\n" + a.body.text + "\n" + a.painter.paint(foot, edges)
}

// banner is the verdict, and how far a wait for it has come. A tall terminal always
// gives it two rows, so that a long reason comes and goes without moving the rest.
func (a *app) banner(r *model.Result) []line {
	width := max(a.width, minWidth)
	rows := a.status.banner(r, width)
	if o, ok := a.top().(*overview); ok && o.onVerdict() && r.Verdict.State != "" {
		rows[0] = concat(accent.text("▌"), rows[0][1:])
	}
	rows[0] = rows[0].onClick(pressing('v'))
	if bar := a.status.progress(r, width); bar != nil {
		rows = append(rows, bar)
	}
	if _, title := a.lastResult(); title != "" {
		rows = append(rows, concat(space(1), joinFit(width-2, 3, unsure.text(title), hint{"H", "returns"}.line())))
	}
	if a.height >= 40 {
		return fitHeight(rows, max(len(rows), 2))
	}
	return rows
}

// needsNoResult reports whether a screen has no use for a result.
func needsNoResult(s screen) bool {
	switch s.(type) {
	case *picker, *helpPage:
		return true
	}
	return false
}

func (a *app) drawBody(s screenData) []line {
	var rows []line
	if s.result.Verdict.State != "" || needsNoResult(a.top()) || a.top() == a.tabs[notesTab] && s.fault != nil {
		rows = a.top().draw(s)
	} else {
		rows = a.status.waiting(s.width, s.height)
	}
	rows = fitHeight(rows, s.height)
	for y := range rows {
		rows[y] = rows[y].fit(s.width)
	}
	return rows
}

// footer is the bottom row: the tabs and the keys, unless something more
// urgent takes their place.
func (a *app) footer() line {
	if f := a.typing(); f != nil {
		typed := concat(accent.text(" /"), plain.text(f.text).elide(a.width-30), accent.text("█"))
		return justify(typed, join(2, hint{"enter", "keep"}.line(), hint{"esc", "clear "}.line()), a.width)
	}
	if a.status.now.Before(a.notice.expires) {
		return concat(accent.text(" → "), a.notice.text.elide(a.width-3))
	}
	_, web := a.shown(a.report())
	left := a.tabNames(a.workload(web), a.tab, a.width)
	if len(a.stack) > 0 {
		left = concat(space(1), hint{"esc", "back"}.line()).onClick(pressing(tea.KeyEscape))
	}
	always := join(2, hint{"?", "help"}.line(), hint{"q", "quit "}.line())
	var hints []line
	for _, h := range a.hints() {
		hints = append(hints, h.line())
	}
	room := a.width - left.width() - 1
	keys := join(2, joinFit(room-always.width()-3, 2, hints...), always)
	return justify(left, firstFit(room, keys, hint{"?", "help"}.line()), a.width)
}

func (a *app) hints() []hint {
	if needsNoResult(a.top()) {
		return a.top().hints()
	}
	if a.status.Report == nil {
		return nil
	}
	hints := a.top().hints()
	if a.openTabs() > armsTab {
		hints = slices.Insert(hints, 1, hint{"c", "next arm"})
	} else if len(a.status.Report.Results) > 1 {
		hints = slices.Insert(hints, 1, hint{"c", "cluster"})
	}
	if _, web := a.shown(a.report()); a.workload(web).Beside {
		hints = slices.Insert(hints, 0, hint{"J", "web"})
	} else if web.Jobs != nil {
		hints = slices.Insert(hints, 0, hint{"J", "jobs"})
	}
	if a.status.View.Paused || a.status.View.Back > 0 {
		hints = slices.Insert(hints, 0, hint{"0", "live"})
	}
	return hints
}

func (a *app) tabNames(r *model.Result, current, width int) line {
	_, routes := routeNoun(r)
	names := []string{"overview", routes, "hosts", "jit", "events", "notes", "arms"}[:a.openTabs()]
	var tabs []line
	for i, name := range names {
		press := rune("123456a"[i])
		tab := hint{string(press), name}.line()
		if width >= 100 {
			tab = concat(space(1), tab, space(1))
		}
		if i == current {
			tab = (accent | bold | inverse).text(tab.String())
		}
		tab = tab.onClick(pressing(press))
		if i == armsTab {
			tabs = slices.Insert(tabs, 0, tab)
		} else {
			tabs = append(tabs, tab)
		}
	}
	if width >= 100 {
		return concat(space(1), concat(tabs...))
	}
	return concat(space(1), join(1, tabs...))
}
