package tui

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/feed"
	"jitdash/model"
)

// These are faults that people have met in other dashboards.

var everyScreen = []string{"1", "2", "3", "4", "5", "6", "1 enter", "1 j enter", "3 enter"}

func TestHangKeepsNumbersMarkedStale(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	if !s.showsGreen() {
		t.Fatal("a good rollout shows no green")
	}
	s.wait(50 * time.Second)
	s.sees("CANNOT TELL", "no answer for 50s, since 12:00:00", "STALE", "50s old", "74.0ms", "▼ 17.6%")
	s.lacks("FASTER", "LIVE")
	s.press("2")
	s.sees("Largest gains")

	s.tell(changed(live(healthy("free")), func(u *feed.Update) { u.Polled, u.FreshUntil = s.now, s.now.Add(time.Minute) }))
	s.sees("FASTER", "LIVE")
	s.lacks("STALE")
}

func TestNothingIsGreenUnderCannotTell(t *testing.T) {
	silent := healthy("free")
	silent.Verdict.State = model.Unknown
	for name, update := range map[string]feed.Update{
		"silent group": live(silent),
		"fault":        changed(live(healthy("free")), func(u *feed.Update) { u.Fault = refused() }),
		"expired":      changed(live(healthy("free")), func(u *feed.Update) { u.FreshUntil = noon.Add(-time.Second) }),
	} {
		s := open(t, 160, 45, update)
		for _, keys := range everyScreen {
			s.press(keys)
			s.sees("CANNOT TELL")
			if s.showsGreen() {
				t.Errorf("%s: green after %q", name, keys)
			}
		}
	}
}

func TestWakingFromSleepIsNoticedByTheWallClock(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	s.now = noon.Add(9 * time.Hour)
	s.press("j") // before any tick
	s.sees("STALE", "9h old")

	s.app.clock = time.Now
	s.press("k")
	if strings.Contains(s.app.status.now.String(), "m=") {
		t.Error("freshness is judged by the monotonic clock, which stops during sleep")
	}
}

func TestRecordingNeverGoesStale(t *testing.T) {
	ended := func(u *feed.Update) { u.FreshUntil, u.View.Live = time.Time{}, false }
	s := open(t, 80, 24, changed(live(healthy("free")), ended))
	s.wait(48 * time.Hour)
	s.sees("FASTER", "ENDED Mar 4 12:00")
}

func TestFaultDetailIsReachableBehindOldNumbers(t *testing.T) {
	s := open(t, 80, 24, changed(live(healthy("free")), func(u *feed.Update) { u.Fault = refused() }))
	s.press("6")
	s.sees("Nothing listens at prom:9090.", "Check the address and the port.")
}

func TestLongFaultKeepsItsStartAndRetry(t *testing.T) {
	fault := refused()
	fault.Summary = strings.Repeat("the server said a great deal ", 10)
	open(t, 80, 24, changed(live(healthy("free")), func(u *feed.Update) { u.Fault = fault })).
		sees("failing for 2m10s, since 11:57:50: the server said", "…  retrying in 4s")
}

func TestLongFaultAtStartCanBeScrolled(t *testing.T) {
	fault := &feed.Fault{Summary: "no such group", Detail: strings.Repeat("  a value\n", 40) + "the last value"}
	s := open(t, 80, 24, feed.Update{Source: shop, Fault: fault})
	s.sees("6 shows all")
	s.press("6 G")
	s.sees("the last value")
}

func TestMissingSideIsNeverZeroOrAPercentage(t *testing.T) {
	r := healthy("free")
	c := &r.Comparisons[1]
	c.Candidate, c.Change, c.Low, c.High, c.Outcome, c.Remark = none, none, none, none, model.Unknown, "no traffic"
	c.Standing = "no_data"
	c.Trend.Levels[1] = slices.Repeat([]float64{math.NaN()}, points)
	s := open(t, 80, 24, live(r))
	band := s.band("Ruby p50")
	if got := band.String(); !strings.Contains(got, "web 74.0ms") || !strings.Contains(got, "web-yjit - ") ||
		!strings.Contains(got, "no traffic") || strings.Contains(got, "%") || len(band.heights(candidate)) > 0 {
		t.Errorf("want a baseline, its line and no other figure:\n%s", got)
	}
}

func TestOneKeyShowsTheExactQuery(t *testing.T) {
	r := healthy("free")
	s := open(t, 160, 45, live(r))
	s.press("e")
	s.sees(r.Comparisons[0].Queries...)
	s.sees("sum/count")
}

func TestRouteOnOneSideIsListed(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free")))
	s.press("2")
	s.sees("1 only in web-yjit: admin#flags")
}

func TestNumberColourAndWordAgree(t *testing.T) {
	s := open(t, 160, 45, live(healthy("free")))
	s.press("2")
	for row := range strings.Lines(s.painted()) {
		if strings.Contains(row, " to ") && strings.Contains(row, green) != strings.Contains(row, "better") {
			t.Errorf("colour and word disagree: %s", ansi.Strip(row))
		}
	}
}

func TestAlarmsOutrankGoodLatencyOnTheOverview(t *testing.T) {
	s := open(t, 80, 24, live(failing()))
	s.sees("ROLL BACK", "4 crashes (baseline 0)", "web-10 crashed 4 times", "rising 50MiB/h", "JIT budget exhausted")
	s.press("3")
	if row := s.row("▌"); !strings.Contains(row, "web-10") || !strings.Contains(row, "+50MiB/h") {
		t.Errorf("the leaking host and its slope do not lead: %s", row)
	}
}

func TestEveryReasonAndNoteIsReachable(t *testing.T) {
	r := failing()
	s := open(t, 80, 24, live(r))
	s.press("6")
	s.sees(r.Verdict.Reasons...)
	for _, note := range r.Notes {
		s.sees(note.Text)
	}
}

func TestMissingJITStatsSayHowToAddThem(t *testing.T) {
	r := healthy("free")
	unknown := model.JITGroup{State: "unknown"}
	gaps := []model.JITGap{{Stat: "all", Advice: "run jitdash probe"}}
	r.JIT = model.JIT{Baseline: unknown, Candidate: unknown, Missing: gaps}
	s := open(t, 80, 24, live(r))
	s.sees("not exported", "run jitdash probe")
	s.press("4")
	s.sees("not exported", "run jitdash probe")
}

func TestJITOnInTheBaselineIsShown(t *testing.T) {
	r := healthy("free")
	r.JIT.Baseline, r.JIT.Candidate = r.JIT.Candidate, r.JIT.Baseline
	open(t, 80, 24, live(r)).sees("web on in 18/18 workers", "web-yjit off")
}

func TestJapaneseNamesKeepColumnsAligned(t *testing.T) {
	r := healthy("free")
	r.Baseline.Name, r.Candidate.Name = "本番", "カナリア"
	addRoute(&r, "記事#一覧", 0.01, 0.03, -0.1, model.Better)
	for _, set := range []charset{unicodeSet, asciiDrawing} {
		s := open(t, 80, 24, live(r))
		s.app.display.charset = set
		s.app.repaint()
		s.press("2")
		s.sees("記事#一覧", "本番", "カナリア")
		column := func(name string) int {
			row := s.row(name)
			return ansi.StringWidth(row[:strings.Index(row, "better")])
		}
		if wide, narrow := column("30.0ms"), column("48.2ms"); wide != narrow {
			t.Errorf("the outcome is in column %d in one row and %d in another", wide, narrow)
		}
	}
}
