package tui

import tea "charm.land/bubbletea/v2"

// A terminal that reports clicks no longer selects text, so it does so only on request.
// Until then, its "alternate scroll" mode has the wheel send arrow keys. The mode is
// saved and restored, and not turned off, since many terminals start with it on.
const (
	wheelAsArrows = "\x1b[?1007s\x1b[?1007h"
	wheelAsBefore = "\x1b[?1007r"
)

// A clickHandler is what a click on part of a line does.
type clickHandler func(a *app) tea.Cmd

func (l line) onClick(handler clickHandler) line {
	l = l.with(plain)
	for i := range l {
		l[i].click = handler
	}
	return l
}

// pressing makes a click stand for a key.
func pressing(code rune) clickHandler {
	return func(a *app) tea.Cmd { return a.press(tea.KeyPressMsg{Code: code}) }
}

func (l line) handlerAt(column int) clickHandler {
	for _, s := range l {
		column -= int(s.width)
		if column < 0 {
			return s.click
		}
	}
	return nil
}

// mouse handles the wheel and a click on the frame that is on show.
func (a *app) mouse(m tea.Mouse) tea.Cmd {
	switch {
	case m.Button == tea.MouseWheelUp:
		return pressing(tea.KeyUp)(a)
	case m.Button == tea.MouseWheelDown:
		return pressing(tea.KeyDown)(a)
	case m.Button != tea.MouseLeft || m.Y < 0 || m.Y >= len(a.rows):
		return nil
	}
	if f := a.typing(); f != nil {
		f.typing = false
	}
	if click := a.rows[m.Y].handlerAt(m.X); click != nil {
		return click(a)
	}
	return nil
}

func clicksNotice(clicks bool) line {
	if clicks {
		return plain.text("clicks choose rows and tabs; hold shift to select text")
	}
	return plain.text("the mouse selects text again")
}
