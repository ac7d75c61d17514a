package tui

import (
	"image/color"
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestCharsetFollowsTheLocale(t *testing.T) {
	for _, c := range []struct {
		environ string
		ascii   bool
		cells   int // how wide the terminal says that a line character is; 0 for no answer
		want    charset
	}{
		{"LANG=en_GB.UTF-8", false, 0, unicodeSet},
		{"LANG=C LC_CTYPE=C.utf8", false, 0, unicodeSet},
		{"LANG=en_GB.UTF-8", true, 1, asciiDrawing},
		{"LANG=en_GB.UTF-8 LC_ALL=C", false, 1, asciiOnly},
		{"LANG=ja_JP.eucJP", false, 1, asciiOnly},
		{"", false, 0, asciiOnly},
		{"LANG=ja_JP.UTF-8", false, 1, unicodeSet},
		{"LANG=ja_JP.UTF-8", false, 2, asciiDrawing},
		{"LANG=zh_CN.UTF-8", false, 0, asciiDrawing},
		{"LANG=C.UTF-8 RUNEWIDTH_EASTASIAN=1", false, 1, asciiDrawing},
	} {
		l := detectDisplay(Options{Environ: strings.Fields(c.environ), ASCII: c.ascii, Output: io.Discard})
		if c.cells > 0 {
			l.measured(probeColumn + c.cells)
		}
		if l.charset != c.want {
			t.Errorf("%+v: got charset %d", c, l.charset)
		}
	}
}

func TestAnyNoColorValueTurnsColourOff(t *testing.T) {
	for value, colored := range map[string]bool{"": true, "1": false, "yes": false, "0": false} {
		s := open(t, 80, 24, live(healthy("free")))
		options := Options{Theme: "dark", Environ: []string{"NO_COLOR=" + value}, Output: io.Discard}
		s.app.display.theme = detectDisplay(options).theme
		s.app.repaint()
		if strings.Contains(s.painted(), "8;5;") != colored {
			t.Errorf("NO_COLOR=%s: want colour %t", value, colored)
		}
	}
}

func TestLightBackgroundSwitchesTheTheme(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	s.tell(tea.BackgroundColorMsg{Color: color.White})
	if s.showsGreen() || !strings.Contains(s.painted(), "38;5;28") {
		t.Error("the dark theme's green is still in use")
	}
	if detectDisplay(Options{Environ: []string{"COLORFGBG=0;15"}, Output: io.Discard}).dark {
		t.Error("COLORFGBG is ignored")
	}
}
