package tui

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"

	"jitdash/internal/feed"
	"jitdash/model"
)

func TestKeysReachTheFeed(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	s.press("[ ] 0 space space x r")
	want := []feed.Request{
		feed.Pan(-1), feed.Pan(1), feed.GoLive{}, feed.Pause(true), feed.Pause(false), feed.Swap{}, feed.Retry{},
	}
	if diff := cmp.Diff(want, s.sent); diff != "" {
		t.Error(diff)
	}
}

func TestWindowStepsThroughRoundLengths(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free"))) // 3h12m
	s.press("+ + + + + + - - - - - -")
	var got []time.Duration
	for _, request := range s.sent {
		got = append(got, time.Duration(request.(feed.SetLength))/time.Minute)
	}
	if want := []time.Duration{180, 60, 30, 15, 5, 5, 15, 30, 60, 180, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %d minutes, want %d", got, want)
	}
}

func TestMovingBetweenScreens(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	for _, step := range [][2]string{
		{"tab", "Largest gains"}, {"l", "worst first"}, {"enter", "esc back"}, {"esc", "worst first"},
		{"shift+tab shift+tab left", "Why FASTER"}, {"?", "previous screen"}, {"?", "Why FASTER"},
		{"5 G enter", "┊ 08:48"}, {"1 p j j enter", "─ Ruby p90 ─"}, {"t", "─ Total p50 ─"}, {"p", "─ Total mean ─"},
	} {
		s.press(step[0])
		s.sees(step[1])
	}
}

func TestLensAndSplitKeys(t *testing.T) {
	business := failing()
	business.Split = map[string]string{"cluster": "business"}
	s := open(t, 80, 40, live(healthy("free"), business))
	s.sees("[free] business✕", "FASTER", "Ruby p50 by route")
	s.press("p")
	s.sees("Ruby p90 by route")
	s.press("t") // total time has no p90
	s.sees("Total p50 by route")
	s.press("c")
	s.sees("free [business]", "ROLL BACK")
	s.tell(live(business, healthy("free")))
	s.sees("[business] free")
}

func TestPanelsAreChosenFromWhatExists(t *testing.T) {
	r := healthy("free")
	r.Verdict.Measure = "total_time"
	r.Comparisons = slices.DeleteFunc(r.Comparisons, func(c model.Comparison) bool {
		return c.Measure != "total_time" || c.Stat != "mean"
	})
	score := compared("score", "mean", "score", "", 38720, 0.048, 0.02, model.Better)
	r.Comparisons = slices.Insert(r.Comparisons, 1, score)
	r.Workload = "jobs"
	s := open(t, 80, 24, live(r))
	s.sees("Total mean", "▼ 12.0%", "38.7k", "Total mean by job class", "2 jobs")
	s.lacks("Ruby mean", "p50", "Memory")
	s.press("t")
	s.sees("offers no other")
}

func TestTotalPercentilesStandInForADerivedRubyTime(t *testing.T) {
	r := healthy("free")
	r.Comparisons = slices.DeleteFunc(r.Comparisons, func(c model.Comparison) bool {
		return c.Measure == "ruby_time" && c.Stat != "mean"
	})
	open(t, 80, 24, live(r)).sees("Total p50", "▼ 11.6%", "Ruby mean")
}

func TestEveryOverviewRowCanBeReached(t *testing.T) {
	want := []string{
		"5xx rate", "CPU/request", "Memory/host", "Requests/host",
		"Ruby mean", "Ruby p50", "Ruby p90", "Ruby p99", "Total mean",
	}
	for _, size := range [][2]int{{minWidth, minHeight}, {80, 24}, {120, 35}, {200, 55}} {
		s := open(t, size[0], size[1], live(healthy("free")))
		seen := map[string]bool{}
		for range want {
			s.press("j")
			seen[strings.TrimSuffix(s.chosen(), " web 1.86GiB")] = true
		}
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, want) {
			t.Errorf("at %v the cursor was on %q", size, got)
		}
	}
}

func TestSortingAndFilteringRoutes(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	for _, step := range [][2]string{
		{"2", "topics#show"}, {"s", "admin#flags"}, {"S", "users#show"}, {"s s s", "search#query"},
		{"S", "list#latest"}, // and not the route with no figure
		{"s s", "topics#show"}, {"/ Q u e", "search#query"}, {"esc", "topics#show"},
		{"/ s h o w down enter", "users#show"},
	} {
		s.press(step[0])
		if s.chosen() != step[1] {
			t.Errorf("after %q the cursor is on %s, want %s", step[0], s.chosen(), step[1])
		}
	}
	s.lacks("30.0%")
	if cmd := s.press("/ q"); cmd != nil {
		t.Error("q quits while typing")
	}
	s.sees("nothing matches")
	s.press("ctrl+u")
	s.tell(tea.PasteMsg{Content: "latest"})
	s.press("enter enter")
	s.sees("Ruby p50 · list#latest")
}

func TestCursorFollowsItsHostWhenRowsMove(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	s.press("3 j")
	before, r := s.chosen(), healthy("free")
	slices.Reverse(r.Hosts)
	s.tell(live(r))
	if s.chosen() != before {
		t.Errorf("the cursor moved from %s to %s", before, s.chosen())
	}
}

func TestTimeCursorReadsThePast(t *testing.T) {
	r := healthy("free")
	r.Comparisons[1].Trend.Levels[1][points-3] = 0.5
	s := open(t, 80, 24, live(r))
	s.press("j enter h h h l")
	s.sees("┊ 11:54", "web-yjit 500ms")
}

func TestQuit(t *testing.T) {
	for _, keys := range []string{"q", "2 / ctrl+c", "o q"} {
		if cmd := open(t, 80, 24, live(healthy("free"))).press(keys); cmd == nil || cmd() != (tea.QuitMsg{}) {
			t.Errorf("%q does not quit", keys)
		}
	}
}

func TestPicker(t *testing.T) {
	for keys, want := range map[string]feed.Pick{
		"enter j enter enter enter":         {Candidate: 0, Baseline: 1},
		"enter enter j enter j enter":       {Candidate: 1, Baseline: 2, Save: true},
		"enter esc j enter enter enter l":   {Choice: 1, Candidate: 1, Baseline: 0},
		"esc o G enter enter enter":         {Choice: 2},
		"enter enter esc G enter enter l q": {Candidate: 2, Baseline: 0},
	} {
		s := open(t, 80, 24, mustChoose())
		s.press(keys)
		if diff := cmp.Diff([]feed.Request{want}, s.sent); diff != "" {
			t.Errorf("%q: %s", keys, diff)
		}
		s.lacks("Choose what to compare")
	}
}

func TestPickerOffersArms(t *testing.T) {
	s := open(t, 80, 24, changed(mustChoose(), func(u *feed.Update) { u.Choices[0].Arms = true }))
	s.press("enter")
	s.sees("each of them (--arms)")
	s.press("G enter enter enter")
	if diff := cmp.Diff([]feed.Request{feed.Pick{Candidate: feed.AllArms, Baseline: 0}}, s.sent); diff != "" {
		t.Error(diff)
	}
}

func TestPickerSurvivesReorderedChoices(t *testing.T) {
	s := open(t, 80, 24, mustChoose())
	s.press("enter j enter") // green
	s.tell(changed(mustChoose(), func(u *feed.Update) {
		u.Choices[0].Groups = slices.Delete(u.Choices[0].Groups, 1, 2)
		slices.Reverse(u.Choices)
	}))
	s.press("enter enter")
	if diff := cmp.Diff([]feed.Request{feed.Pick{Choice: 2, Candidate: 0, Baseline: 1}}, s.sent); diff != "" {
		t.Error(diff)
	}
}

func TestDismissedPickerStaysShut(t *testing.T) {
	s := open(t, 80, 24, mustChoose())
	s.press("esc")
	s.tell(mustChoose())
	s.lacks("Choose what to compare")
	s.sees("o picks the groups")
}

func TestNoticeShowsOnceAndExpires(t *testing.T) {
	saved := changed(live(healthy("free")), func(u *feed.Update) { u.Notice = "saved to config.yaml" })
	s := open(t, 80, 24, saved)
	s.sees("saved to config.yaml")
	s.wait(10 * time.Second)
	s.tell(saved)
	s.lacks("saved to config.yaml")
}

func TestSavingNeverOverwritesAndWithholdsStaleVerdicts(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(t, 80, 24, live(healthy("free")))
	s.tell(s.press("m")())
	s.tell(changed(live(healthy("free")), func(u *feed.Update) { u.Fault = refused() }))
	s.tell(s.press("m")())
	s.sees("saved jitdash-20260304-120000-2.md")
	saved := map[string]string{"jitdash-20260304-120000.md": "FASTER", "jitdash-20260304-120000-2.md": "CANNOT TELL"}
	s.tell(s.press("M")())
	saved["jitdash-20260304-120000.html"] = ">CANNOT TELL</h1>"
	for path, want := range saved {
		if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s: %v\n%s", path, want, err, text)
		}
	}
}

func TestFailedSaveSaysWhy(t *testing.T) {
	gone := t.TempDir()
	t.Chdir(gone)
	if err := os.Remove(gone); err != nil {
		t.Fatal(err)
	}
	s := open(t, 100, 24, live(healthy("free")))
	s.tell(s.press("m")())
	s.sees("not saved", "no such file or directory")
}

func TestCopying(t *testing.T) {
	r := healthy("free")
	s := open(t, 80, 24, live(r))
	if got, want := fmt.Sprint(s.press("y")()), strings.Join(r.Comparisons[0].Queries, "\n\n"); got != want {
		t.Errorf("copied %q, want %q", got, want)
	}
	if got := fmt.Sprint(s.press("Y")().(tea.BatchMsg)[0]()); !strings.Contains(got, "FASTER") {
		t.Errorf("copied %q", got)
	}
}

func TestNoKeyHasTwoMeanings(t *testing.T) {
	meanings := map[string]string{}
	for _, group := range keyGroups {
		for _, binding := range group.bindings {
			for _, press := range binding.Keys() {
				if other, taken := meanings[press]; taken {
					t.Errorf("%s means both %q and %q", press, other, binding.Help().Desc)
				}
				meanings[press] = binding.Help().Desc
			}
		}
	}
}

func TestManualListsTheKeys(t *testing.T) {
	var want strings.Builder
	want.WriteString("| Keys | Action |\n|---|---|\n")
	for _, group := range keyGroups {
		for _, binding := range group.bindings {
			keys := strings.ReplaceAll(binding.Help().Key, " ", "` `")
			fmt.Fprintf(&want, "| `%s` | %s |\n", keys, binding.Help().Desc)
		}
	}
	manual, err := os.ReadFile("../docs/screens.md")
	if err != nil || !strings.Contains(string(manual), want.String()+"\n") {
		t.Errorf("docs/screens.md should hold this table (%v):\n%s", err, &want)
	}
}

// The table has only the labels of keyGroups, so it would miss a key's second spelling, or a binding in no group.
func TestManualNamesEveryKeyThatIsBound(t *testing.T) {
	manual, err := os.ReadFile("../docs/screens.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "## Keys\n")
	section, _, _ = strings.Cut(section, "\n## ")
	labels := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgdown": "pgdn"}
	for _, press := range keyScreen.Keys() {
		labels[press] = keyScreen.Help().Key
	}
	listed := 0
	for _, group := range keyGroups {
		listed += len(group.bindings)
		for _, binding := range group.bindings {
			for _, press := range binding.Keys() {
				label, renamed := labels[press]
				if !renamed {
					label = strings.NewReplacer("ctrl+", "ctrl-", "shift+", "shift-").Replace(press)
				}
				if !strings.Contains(section, "`"+label+"`") {
					t.Errorf("docs/screens.md lacks the key %s", label)
				}
			}
		}
	}
	code, err := os.ReadFile("keys.go")
	if bound := strings.Count(string(code), "= bind("); err != nil || bound != listed {
		t.Errorf("keys.go has %d bindings, and keyGroups lists %d (%v)", bound, listed, err)
	}
}
