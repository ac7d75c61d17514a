package tui

import (
	"strings"
	"testing"
	"time"

	"jitdash/internal/choice"
	"jitdash/internal/compare/result"
	"jitdash/internal/feed"
	"jitdash/model"
)

func TestOneGroupShowsNoComparisonAndNoGreen(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 55}} {
		s := open(t, size[0], size[1], live(alone(healthy(""))))
		s.sees("ONE GROUP", "JITDASH_SPLIT=yjit", "Ruby p50", "Ruby p99", "1.80GiB free", "70.0MiB of 128MiB")
		for _, keys := range append(everyScreen, "1 j enter G") {
			s.press(keys)
			s.lacks("baseline", "candidate", " vs all", "change", "not judged", "NaN")
			if s.showsGreen() {
				t.Errorf("green after %q:\n%s", keys, s.text())
			}
		}
	}
}

func ended() model.Result {
	r := alone(healthy(""))
	r.Verdict.Reasons = []string{"YJIT is off in 18 of 18 workers since 11:40"}
	r.Ended = &result.Ending{Title: "Last result, as of 11:39", Last: []model.Result{healthy("")}}
	return r
}

func TestTheLastResultIsOneKeyAwayAndNeverGreen(t *testing.T) {
	s := open(t, 80, 24, live(ended()))
	s.sees("YJIT is off in 18 of 18 workers since 11:40", "H shows the last result")
	s.lacks("FASTER")
	s.press("H")
	for _, keys := range everyScreen {
		s.press(keys)
		s.sees("FASTER", "LAST RESULT", "as of 11:39")
		s.lacks("LIVE")
		if title := s.app.View().WindowTitle; s.showsGreen() || !strings.HasPrefix(title, "ONE GROUP") {
			t.Errorf("the past is green, or in the title %q:\n%s", title, s.text())
		}
	}
	s.press("H")
	s.sees("ONE GROUP", "LIVE")

	s.press("H")
	s.tell(live(failing())) // a new comparison has begun
	s.sees("ROLL BACK", "LIVE")
	s.press("H")
	s.sees("no comparison has ended")
}

func TestStaleDataIsToldOverTheLastResult(t *testing.T) {
	s := open(t, 80, 24, live(ended()))
	s.press("H")
	s.wait(time.Hour)
	s.press("H")
	s.sees("CANNOT TELL", "STALE")
}

func TestThePickerAsksNothingOfOneGroup(t *testing.T) {
	u := mustChoose()
	u.Choices = append(u.Choices, choice.Choice{Application: "shop (yabeda)", Label: "one group", Alone: true})
	s := open(t, 80, 24, u)
	s.sees("as one group")
	s.press("G enter enter")
	if len(s.sent) != 1 || s.sent[0] != (feed.Pick{Choice: 3}) {
		t.Errorf("sent %v", s.sent)
	}
}
