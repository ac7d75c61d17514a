package tui

import (
	"strings"
	"testing"
	"time"

	"jitdash/internal/feed"
	"jitdash/model"
)

func arm(r model.Result, name string, change float64) model.Result {
	r.Split, r.Arm, r.Candidate.Name, r.Best = nil, name, name, new(false)
	r.Comparisons[0] = compared("ruby_time", "mean", "Ruby mean", "seconds", 0.0912, change, 0.03, model.Better)
	return r
}

// threeArms has its fastest arm crashing, and the next one best.
func threeArms() feed.Update {
	u := live(arm(failing(), "big", -0.4), arm(healthy(""), "small", -0.1), arm(healthy(""), "usual", -0.25))
	u.Report.Results[2].Best = new(true)
	return u
}

func TestArmsOpenOnTheirRanking(t *testing.T) {
	for _, width := range []int{minWidth, 80, 160} {
		s := open(t, width, 24, threeArms())
		s.sees("usual is best", "FASTER  BEST", "ROLL BACK", "✕ crashes", "+18.0%")
		text := s.text()
		usual, small, big := strings.Index(text, "-25.0%"), strings.Index(text, "-10.0%"), strings.Index(text, "-40.0%")
		if usual > small || small > big {
			t.Errorf("the order is wrong:\n%s", text)
		}
	}
}

func TestNoArmIsCalledBestUnlessItIs(t *testing.T) {
	u := threeArms()
	u.Report.Results[2].Best, u.Report.Results[2].Tied, u.Report.Results[1].Tied = new(false), true, true
	s := open(t, 80, 24, u)
	s.sees("No arm is clearly best", "usual, small", "FASTER tied")
	s.lacks("BEST")

	s = open(t, 80, 24, threeArms())
	s.wait(time.Hour)
	s.lacks("BEST", "is best", "FASTER")
	if s.showsGreen() {
		t.Error("a stale ranking is green")
	}
}

func TestEachArmOpensIntoTheUsualScreens(t *testing.T) {
	s := open(t, 120, 35, threeArms())
	for _, step := range [][2]string{
		{"G", "4 crashes (baseline 0)"}, {"enter", "Health"}, {"3", "✕ web-10"}, {"c", "[small]"}, {"a", "▌small"},
		{"tab", "Health"}, {"shift+tab", "is best"}, {"shift+tab", "Why FASTER"},
	} {
		s.press(step[0])
		s.sees(step[1])
	}
	s.click("a arms")
	s.click("-25.0%  ±")
	s.sees("▌usual")

	s.tell(live(healthy("free")))
	s.sees("Health")
	s.press("a")
	s.sees("--arms")
}

func TestAnArmThatCannotTellIsNotGreenBesideOneThatCan(t *testing.T) {
	u := threeArms()
	u.Report.Results[1].Verdict.State = model.Unknown
	for row := range strings.Lines(open(t, 120, 24, u).painted()) {
		if strings.Contains(row, "CANNOT TELL") && strings.Contains(row, green) ||
			strings.Contains(row, "-25.0%") && !strings.Contains(row, green) {
			t.Errorf("wrong colours: %q", row)
		}
	}
}
