package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"jitdash/themes"
)

// A look is what is known of how the terminal draws. It starts as a guess from
// the environment, so that the first frame waits for no answer.
type look struct {
	theme     string
	dark      bool
	colors    colorprofile.Profile
	charset   charset
	measuring bool // the terminal is asked how wide it draws a line character
}

func newLook(o Options) look {
	getenv := func(name string) string {
		for _, entry := range slices.Backward(o.Environ) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
	l := look{theme: o.Theme, colors: colorprofile.Detect(o.Output, o.Environ)}
	if getenv("NO_COLOR") != "" {
		l.theme = "mono"
	}
	background := getenv("COLORFGBG")
	l.dark = !strings.HasSuffix(background, ";15") && !strings.HasSuffix(background, ";7")

	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	language, _, _ := strings.Cut(locale, "_")
	switch {
	case !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8"):
		l.charset = asciiOnly
	case o.ASCII || getenv("RUNEWIDTH_EASTASIAN") == "1":
		l.charset = asciiDrawing
	case language == "ja" || language == "ko" || language == "zh":
		l.charset, l.measuring = asciiDrawing, true
	}
	return l
}

func (l look) painter() painter { return newPainter(themes.New(l.theme, l.dark, l.colors), l.charset) }

// probeColumn is where the line character is drawn, from 0. Nearer the top left
// corner, the terminal's answer would read as F3 with a modifier.
const probeColumn = 20

// askTerminal asks for the background colour and, in a locale where line
// characters may be two cells wide, draws one and asks where the cursor went.
func (l look) askTerminal() tea.Cmd {
	if !l.measuring {
		return tea.RequestBackgroundColor
	}
	probe := ansi.CursorHorizontalAbsolute(probeColumn+1) + "─" + ansi.RequestCursorPositionReport + "\r" + ansi.EraseLineRight
	return tea.Sequence(tea.RequestBackgroundColor, tea.Raw(probe), tea.ClearScreen)
}

// measured takes the cursor's column after the line character was drawn.
func (l *look) measured(column int) {
	if l.measuring && column == probeColumn+1 {
		l.charset = unicodeSet
	}
	l.measuring = false
}
