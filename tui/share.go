package tui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/model"
)

// focused returns the comparison under the cursor or, on a screen that has none,
// the deciding one.
func (a *app) focused() *model.Comparison {
	s := a.scene()
	if f, ok := a.top().(focuser); ok {
		return f.focus(s)
	}
	return s.Find(s.Verdict.Measure, "mean", "")
}

func (a *app) share(k tea.KeyPressMsg) tea.Cmd {
	if c := a.focused(); c != nil && key.Matches(k, keyCopyQuery) {
		return tea.SetClipboard(strings.Join(c.Queries, "\n\n"))
	}
	return nil
}
