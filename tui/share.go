package tui

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/format"
	"jitdash/internal/show/report"
	"jitdash/model"
)

// focused returns the comparison under the cursor or, on a screen that has none,
// the deciding one.
func (a *app) focused() *model.Comparison {
	s := a.screenData()
	if f, ok := a.top().(focuser); ok {
		return f.focus(s)
	}
	return s.result.Deciding()
}

// share saves or copies what is on show. Copying uses OSC 52, which crosses SSH
// but is never acknowledged.
func (a *app) share(k tea.KeyPressMsg) tea.Cmd {
	if key.Matches(k, keyCopyQuery) {
		c := a.focused()
		if c == nil || len(c.Queries) == 0 {
			a.notify(plain.text("no query stands behind this row"))
			return nil
		}
		a.notify(plain.textf("sent %s for %s to the clipboard", format.Count(len(c.Queries), "query", "queries"), c.Label))
		return tea.SetClipboard(strings.Join(c.Queries, "\n\n"))
	}
	if a.status.Report == nil {
		a.notify(plain.text("there is nothing to report yet"))
		return nil
	}
	shown, name := a.status.report(), "jitdash-"+a.status.now.Format("20060102-150405")
	kind, extension := "markdown", ".md"
	if key.Matches(k, keySavePage) {
		kind, extension = "html", ".html"
	}
	return func() tea.Msg {
		var text strings.Builder
		if err := report.Write(&text, shown, kind); err != nil {
			return noticeMsg(bad.textf("cannot write the report: %v", err))
		}
		if key.Matches(k, keyCopyReport) {
			sent := func() tea.Msg { return noticeMsg(plain.text("sent the report to the clipboard")) }
			return tea.BatchMsg{tea.SetClipboard(text.String()), sent}
		}
		path, err := saveNew(name, extension, text.String())
		if err != nil {
			return noticeMsg(bad.textf("not saved (Y copies it): %v", err))
		}
		return noticeMsg(plain.text("saved " + path))
	}
}

// saveNew writes a file such as NAME.md, or NAME-2.md and so on if that exists. It leaves
// no half-written file.
func saveNew(name, extension, text string) (path string, err error) {
	var file *os.File
	for n := 1; n == 1 || errors.Is(err, fs.ErrExist); n++ {
		path = name + extension
		if n > 1 {
			path = fmt.Sprintf("%s-%d%s", name, n, extension)
		}
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	}
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
