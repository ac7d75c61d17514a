package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/feed"
	"jitdash/model"
)

// A session is a user at the dashboard, with a clock and a feed that the test holds.
type session struct {
	testing.TB
	app  *app
	now  time.Time
	sent []feed.Request
}

func (s *session) Updates() <-chan feed.Update { return nil }
func (s *session) Send(r feed.Request)         { s.sent = append(s.sent, r) }

func open(t testing.TB, width, height int, updates ...feed.Update) *session {
	s := &session{TB: t, now: noon}
	dark := display{dark: true, colors: colorprofile.ANSI256}
	s.app = newApp(t.Context(), s, dark, func() time.Time { return s.now }, time.UTC)
	s.tell(tea.WindowSizeMsg{Width: width, Height: height})
	for _, update := range updates {
		s.tell(update)
	}
	return s
}

var shop = model.Source{Kind: "prometheus", Name: "http://prom:9090", Profile: "discourse", Workload: "web"}

// live is an update that has just been polled.
func live(results ...model.Result) feed.Update {
	return feed.Update{
		Source: shop, Report: &model.Report{Schema: 1, Source: shop, Results: results},
		Polled: noon, FreshUntil: noon.Add(45 * time.Second), View: feed.View{Live: true},
	}
}

// tell delivers a message and draws a frame, as Bubble Tea does.
func (s *session) tell(msg tea.Msg) tea.Cmd {
	_, cmd := s.app.Update(msg)
	s.app.View()
	return cmd
}

func (s *session) wait(d time.Duration) {
	s.now = s.now.Add(d)
	s.tell(tickMsg{})
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "space": tea.KeySpace, "backspace": tea.KeyBackspace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
}

// press takes key names between spaces, and returns the last key's command.
func (s *session) press(keys string) (cmd tea.Cmd) {
	for name := range strings.FieldsSeq(keys) {
		var k tea.KeyPressMsg
		for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "shift+": tea.ModShift} {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				name, k.Mod = rest, mod
			}
		}
		k.Code = namedKeys[name]
		if k.Code == 0 {
			k.Code = []rune(name)[0]
			if k.Mod == 0 {
				k.Text = name
			}
		}
		cmd = s.tell(k)
	}
	return cmd
}

func (s *session) painted() string { return s.app.View().Content }

func (s *session) text() string { return ansi.Strip(s.painted()) }

func (s *session) sees(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(s.text(), text) {
			s.Errorf("the screen lacks %q:\n%s", text, s.text())
		}
	}
}

func (s *session) lacks(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if strings.Contains(s.text(), text) {
			s.Errorf("the screen shows %q:\n%s", text, s.text())
		}
	}
}

// row returns the first row that holds a text.
func (s *session) row(text string) string {
	s.Helper()
	for row := range strings.SplitSeq(s.text(), "\n") {
		if strings.Contains(row, text) {
			return row
		}
	}
	s.Fatalf("no row holds %q:\n%s", text, s.text())
	return ""
}

// chosen returns the name in the row under the cursor.
func (s *session) chosen() string {
	s.Helper()
	_, row, _ := strings.Cut(s.row("▌"), "▌")
	name, _, _ := strings.Cut(strings.TrimSpace(row), "  ")
	return name
}

// green is the dark theme's colour for better, as it appears inside an escape.
const green = "38;5;78"

func (s *session) showsGreen() bool { return strings.Contains(s.painted(), green) }
