package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/model"
)

// flowing returns the screen's words without borders or line breaks.
func (s *session) flowing() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s.text(), "│", " ")), " ")
}

func TestEveryCheckThatHoldsTheVerdictIsNamedAtAnySize(t *testing.T) {
	r := failing()
	for i := range 7 {
		text := fmt.Sprintf("Finding %d %sends here", i, strings.Repeat("goes on and ", 5))
		name := fmt.Sprint("new check ", i)
		r.Checks = append(r.Checks, model.Finding{Code: name, Title: name, Standing: model.Suspect, Text: text})
	}
	for _, size := range [][2]int{{minWidth, minHeight}, {80, 24}, {120, 20}, {120, 35}, {200, 55}} {
		s := open(t, size[0], size[1], live(r))
		s.sees("✕ crashes", "4 crashes (baseline 0)")
		for i, c := range r.Checks[3:] {
			s.sees(fmt.Sprint("! new check ", i))
			if shown := s.flowing(); strings.Contains(shown, c.Text[:9]) && !strings.Contains(shown, c.Text) {
				t.Errorf("a finding is cut:\n%s", s.text())
			}
		}
	}
}

func TestAWarningIsWholeOrCounted(t *testing.T) {
	r := failing()
	r.Notes[1].Text = "shop-web-7d9f8c6b5-abcde is at 88% of its memory limit and rising 50MiB/h, full in about 2h"
	for width := minWidth; width < 130; width += 7 {
		for _, height := range []int{minHeight, 24, 35} {
			s := open(t, width, height, live(r))
			if !strings.Contains(s.flowing(), r.Notes[1].Text) {
				s.sees("in notes")
				s.lacks("shop-web-7d9f8c6b5")
			}
		}
	}
}

func TestEnterOnTheVerdictOpensItsEvidence(t *testing.T) {
	s := open(t, 80, 24, live(failing()))
	s.press("enter")
	s.sees("check 1 of 3", "breached", "4 crashes (baseline 0)", "✕ web-10", "Crashes so far")
	s.lacks("web-11")
	s.press("enter")
	s.sees("─ web-10 ─", "Memory limit")
	s.press("esc j")
	s.sees("✓ latency", "91.2ms → 75.5ms", "╭─ Ruby mean")
	s.press("j")
	s.sees("Needs a status")
	s.press("3 v")
	s.sees("check 1 of 3")
}

func TestAPercentileIsListedWhenItTellsAnotherStory(t *testing.T) {
	r := healthy("free")
	open(t, 160, 55, live(r)).lacks("Total p50")
	r.Comparisons[5] = compared("total_time", "p50", "Total p50", "seconds", 0.3, 1.2, 0.2, model.Worse)
	open(t, 160, 55, live(r)).sees("\n Total p50")
}

func TestWarmUpShowsLiveFiguresDimmedAndItsProgress(t *testing.T) {
	s := open(t, 80, 24, live(warming()))
	s.sees("web 90.0ms", "web-yjit 99.0ms", "~ +10", "4m left")
	s.lacks("in budget", "better")
	bar := s.row("warming up  ")
	if done, left := strings.Count(bar, "━"), strings.Count(bar, "─"); done*10/(done+left+1) != 5 {
		t.Errorf("the bar is not six tenths full: %s", bar)
	}
	for _, row := range s.app.rows {
		for _, part := range row {
			if (part.text == "99.0ms" || part.text == "2.19GiB") && part.style&roleBits != muted {
				t.Errorf("a cold figure is not dimmed: %s", row)
			}
		}
	}
	s.wait(time.Hour)
	s.lacks("4m left")
}

func TestProgressTowardsAVerdictAndOfHistory(t *testing.T) {
	r := healthy("free")
	r.Progress = &model.Progress{Past: 10 * time.Minute, Left: 31 * time.Minute}
	s := open(t, 80, 24, live(r))
	s.press("3")
	s.sees("to a verdict", "about 30m left")
	s.tell(changed(live(r), func(u *feed.Update) { u.Progress = &feed.Progress{Label: "loading history", Done: 0.4} }))
	s.sees("loading history", "40%", "1 overview")
}

func TestALopsidedIntervalDoesNotSeemToHoldZero(t *testing.T) {
	r := healthy("free")
	r.Comparisons[0].Change, r.Comparisons[0].Low, r.Comparisons[0].High = 0.22, 0.08, 0.45
	s := open(t, 100, 60, live(r))
	s.press("j enter G")
	if !strings.Contains(s.row(" Ruby mean  "), "+8% to +45%") || !strings.Contains(s.row("Ruby p50"), "±3.4") {
		t.Error(s.text())
	}
}

func TestARouteThatDoesNotDecideSaysSo(t *testing.T) {
	r := healthy("free")
	r.Routes[0].LeftOut = "stream"
	s := open(t, 120, 35, live(r))
	s.lacks("topics#show")
	s.press("2")
	if !strings.Contains(s.row("topics#show"), "left out") {
		t.Error(s.text())
	}
}

func TestAHealthyStartRaisesNoAlarmAndClaimsNothing(t *testing.T) {
	for _, starting := range []bool{true, false} {
		snapshot := fixture.NewSnapshot(0, 1, "ruby_time", "total_time", "requests", "crashes")
		snapshot.Baseline = &fleet.Group{Name: "interp", Starting: starting}
		snapshot.Candidate = &fleet.Group{Name: "yjit", Starting: starting}
		s := open(t, 80, 24, live(model.Compare(snapshot, model.DefaultExperiment())))
		s.lacks("checks ok", "not exported", "restarts", "(0)", "Too early")
		if starting {
			s.sees("Just started", "no figures yet")
			s.lacks("No data", "✕")
		} else {
			s.sees("CANNOT TELL", "No data from interp", "No data from yjit")
		}
	}
}
