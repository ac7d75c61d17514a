package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// click clicks on the last place where a text is.
func (s *session) click(text string) {
	s.Helper()
	before := s.text()[:max(strings.LastIndex(s.text(), text), 0)]
	s.sees(text)
	if !s.Failed() {
		column := ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:])
		s.tell(tea.MouseClickMsg{X: column, Y: strings.Count(before, "\n"), Button: tea.MouseLeft})
	}
}

func TestTheTerminalKeepsTheMouseUntilAsked(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	for _, want := range []tea.MouseMode{tea.MouseModeNone, tea.MouseModeCellMotion, tea.MouseModeNone} {
		if got := s.app.View().MouseMode; got != want {
			t.Errorf("the mouse mode is %v, want %v", got, want)
		}
		s.press("C")
	}
}

func TestClicksChooseRowsAndTabs(t *testing.T) {
	s := open(t, 120, 35, live(healthy("free"), healthy("business")))
	for _, step := range [][2]string{
		{"list#latest", "▌list#latest"}, {"list#latest", "Ruby p50 · list#latest"}, {"esc", "busiest of"},
		{"3 hosts", "worst first"}, {"web-02", "─ web-02 ─"}, {"business", "[business]"}, {"FASTER", "check 1 of"},
	} {
		s.click(step[0])
		s.sees(step[1])
	}
	s.tell(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	s.sees("check 2 of")
	s.tell(tea.MouseClickMsg{X: 500, Y: 500, Button: tea.MouseLeft})
	s.sees("check 2 of")
}
