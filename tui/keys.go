package tui

import "charm.land/bubbles/v2/key"

func bind(label, help string, presses ...string) key.Binding {
	return key.NewBinding(key.WithKeys(presses...), key.WithHelp(label, help))
}

var (
	keyUp       = bind("↑ k", "up", "up", "k")
	keyDown     = bind("↓ j", "down", "down", "j")
	keyLeft     = bind("← h", "previous screen, or earlier point", "left", "h")
	keyRight    = bind("→ l", "next screen, or later point", "right", "l")
	keyPageUp   = bind("pgup ctrl-u", "page up", "pgup", "ctrl+u", "ctrl+b")
	keyPageDown = bind("pgdn ctrl-d", "page down", "pgdown", "ctrl+d", "ctrl+f")
	keyFirst    = bind("home g", "first row", "home", "g")
	keyLast     = bind("end G", "last row", "end", "G")
	keyScreen   = bind("1-6", "go to a screen", "1", "2", "3", "4", "5", "6")
	keyArms     = bind("a", "the ranking of arms", "a")
	keyNext     = bind("tab", "next screen", "tab")
	keyPrevious = bind("shift-tab", "previous screen", "shift+tab")
	keyOpen     = bind("enter", "open the row", "enter")
	keyWhy      = bind("v", "why: the checks behind the verdict", "v")
	keyBack     = bind("esc", "back, or clear the filter", "esc", "backspace")

	keyFilter  = bind("/", "filter the rows", "/")
	keySort    = bind("s", "sort by the next column", "s")
	keyReverse = bind("S", "reverse the order", "S")
	keyStat    = bind("p", "p50, p90, p99 or mean", "p")
	keyMeasure = bind("t", "Ruby-only or total time", "t")
	keySplit   = bind("c", "next cluster or arm", "c")
	keyJobs    = bind("J", "web or jobs", "J")
	keyPick    = bind("o", "pick the groups", "o")
	keySwap    = bind("x", "swap the groups", "x")

	keyShorter = bind("+ w", "shorter window", "+", "=", "w")
	keyLonger  = bind("- W", "longer window", "-", "W")
	keyEarlier = bind("[", "pan back in time", "[")
	keyLater   = bind("]", "pan forward", "]")
	keyLive    = bind("0 L", "return to live", "0", "L")
	keyPast    = bind("H", "last result of an ended comparison", "H")
	keyPause   = bind("space", "pause or resume", "space")
	keyRetry   = bind("r", "read everything again", "r")

	keyQuery      = bind("e", "show the row's PromQL", "e")
	keyCopyQuery  = bind("y", "copy the row's PromQL", "y")
	keyCopyReport = bind("Y", "copy a Markdown report", "Y")
	keySave       = bind("m", "save a Markdown report", "m")
	keySavePage   = bind("M", "save an HTML report", "M")

	keyHelp      = bind("?", "help", "?")
	keyMouse     = bind("C", "clicks, or text selection", "C")
	keyRedraw    = bind("ctrl-l", "redraw", "ctrl+l")
	keySuspend   = bind("ctrl-z", "suspend", "ctrl+z")
	keyQuit      = bind("q", "quit", "q")
	keyInterrupt = bind("ctrl-c", "quit, even while typing", "ctrl+c")
)

type keyGroup struct {
	title    string
	bindings []key.Binding
}

// keyGroups is the key map as the help screen and the manual list it.
var keyGroups = []keyGroup{
	{"Move", []key.Binding{
		keyUp, keyDown, keyLeft, keyRight, keyPageUp, keyPageDown, keyFirst, keyLast,
		keyScreen, keyArms, keyNext, keyPrevious, keyOpen, keyWhy, keyBack,
	}},
	{"Compare", []key.Binding{
		keyStat, keyMeasure, keySplit, keyJobs, keyPick, keySwap, keyFilter, keySort, keyReverse,
	}},
	{"Time", []key.Binding{keyShorter, keyLonger, keyEarlier, keyLater, keyLive, keyPast, keyPause, keyRetry}},
	{"Share", []key.Binding{keyQuery, keyCopyQuery, keyCopyReport, keySave, keySavePage}},
	{"Program", []key.Binding{keyHelp, keyMouse, keyRedraw, keySuspend, keyQuit, keyInterrupt}},
}

// A hint is a key and a word for it, in the footer.
type hint struct{ key, word string }

func (h hint) line() line { return join(1, accent.text(h.key), muted.text(h.word)) }
