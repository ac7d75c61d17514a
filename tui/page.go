package tui

import tea "charm.land/bubbletea/v2"

// A page is a screen of text that scrolls.
type page struct {
	content func(s screenData) []line
	top     int
}

func (p *page) draw(s screenData) []line {
	rows := p.content(s)
	if len(rows) <= s.height {
		return rows
	}
	top := min(p.top, lastTop(rows, s.height))
	more := muted.textf("↓ %d more", lastTop(rows, s.height)-top)
	if top == lastTop(rows, s.height) {
		more = muted.textf("↑ %d above", top)
	}
	return append(fitHeight(rows[top:], s.height-1), captioned(faint, nil, more, s.width))
}

// lastTop is how far rows can scroll, above a line that says how many are left.
func lastTop(rows []line, height int) int {
	if len(rows) <= height {
		return 0
	}
	return len(rows) - height + 1
}

func (p *page) press(s screenData, k tea.KeyPressMsg) action {
	last := lastTop(p.content(s), s.height)
	p.top = move(k, min(p.top, last), last, s.height-2)
	return action{}
}

func (p *page) hints() []hint { return []hint{{"↑↓", "scroll"}} }
