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

// A display is what is known of how the terminal draws. It starts as a guess from
// the environment, so that the first frame waits for no answer.
type display struct {
	theme     string
	dark      bool
	colors    colorprofile.Profile
	charset   charset
	console   bool // it is the Linux console, whose font has no Braille
	measuring bool // the terminal is asked how wide it draws a line character
}

func detectDisplay(o Options) display {
	getenv := func(name string) string {
		for _, entry := range slices.Backward(o.Environ) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
	d := display{theme: o.Theme, colors: colorprofile.Detect(o.Output, o.Environ)}
	d.console = getenv("TERM") == "linux"
	if getenv("NO_COLOR") != "" {
		d.theme = "mono"
	}
	background := getenv("COLORFGBG")
	d.dark = !strings.HasSuffix(background, ";15") && !strings.HasSuffix(background, ";7")

	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	language, _, _ := strings.Cut(locale, "_")
	switch {
	case !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8"):
		d.charset = asciiOnly
	case o.ASCII || getenv("RUNEWIDTH_EASTASIAN") == "1":
		d.charset = asciiDrawing
	case language == "ja" || language == "ko" || language == "zh":
		d.charset, d.measuring = asciiDrawing, true
	}
	return d
}

func (d display) painter() painter {
	return painter{themes.New(d.theme, d.dark, d.colors), d.charset, new([256]*escapes)}
}

// probeColumn is where the line character is drawn, from 0. Nearer the top left
// corner, the terminal's answer would read as F3 with a modifier.
const probeColumn = 20

// askTerminal asks for the background colour and, in a locale where line
// characters may be two cells wide, draws one and asks where the cursor went.
func (d display) askTerminal() tea.Cmd {
	if !d.measuring {
		return tea.RequestBackgroundColor
	}
	draw := ansi.CursorHorizontalAbsolute(probeColumn+1) + "─"
	probe := draw + ansi.RequestCursorPositionReport + "\r" + ansi.EraseLineRight
	return tea.Sequence(tea.RequestBackgroundColor, tea.Raw(probe), tea.ClearScreen)
}

// learn reports whether a message was an answer of the terminal's.
func (d *display) learn(msg tea.Msg) bool {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		d.dark = msg.IsDark()
	case tea.ColorProfileMsg:
		d.colors = max(msg.Profile, colorprofile.ASCII)
	case tea.CursorPositionMsg:
		d.measured(msg.X)
	default:
		return false
	}
	return true
}

// measured takes the cursor's column after the line character was drawn.
func (d *display) measured(column int) {
	if d.measuring && column == probeColumn+1 {
		d.charset = unicodeSet
	}
	d.measuring = false
}
