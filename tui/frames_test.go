package tui

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/choice"
	"jitdash/internal/feed"
	"jitdash/model"
)

var rewrite = flag.Bool("update", false, "rewrite the frames in testdata")

func refused() *feed.Fault {
	return &feed.Fault{
		Summary: "connection refused", Detail: "Nothing listens at prom:9090.\nCheck the address and the port.",
		Since: noon.Add(-130 * time.Second), RetryAt: noon.Add(4 * time.Second),
	}
}

func mustChoose() feed.Update {
	return feed.Update{
		Source: shop, MustChoose: true,
		Fault: &feed.Fault{Summary: "several labels could separate the groups", Detail: "Pass --baseline and --candidate."},
		Choices: []choice.Choice{
			{Application: "shop (yabeda)", Label: "track", Groups: []choice.Group{
				{Name: "green", Hosts: 2, PerSecond: 31.5},
				{Name: "blue", Hosts: 8, PerSecond: 120},
				{Name: "grey", Hosts: 1, PerSecond: math.NaN()},
			}},
			{Application: "admin (discourse)", Label: "pool", Groups: []choice.Group{
				{Name: "b", Hosts: 1, PerSecond: 2}, {Name: "a", Hosts: 1, PerSecond: 2},
			}},
			{Application: "shop (yabeda)", Label: "deploy",
				Deploys: []time.Time{time.Date(2026, 1, 2, 11, 5, 0, 0, time.Local)}},
		},
	}
}

func changed(u feed.Update, change func(*feed.Update)) feed.Update {
	change(&u)
	return u
}

func TestFrames(t *testing.T) {
	well, ill := live(healthy("free"), healthy("business")), live(failing())
	silent := healthy("free")
	silent.Verdict.State, silent.Verdict.Reasons = model.Unknown, []string{"web-yjit has sent nothing for 20m"}
	loading := &feed.Progress{Label: "loading history", Done: 0.4}
	frames := []struct {
		name   string
		update feed.Update
		keys   string
		wait   time.Duration
	}{
		{name: "overview", update: well, wait: 22 * time.Second},
		{name: "overview-roll-back", update: ill},
		{name: "overview-deploy", update: live(deployed())},
		{name: "overview-warming", update: live(warming())},
		{name: "overview-scrolled", update: well, keys: "j j j j j j j"},
		{name: "overview-one-group", update: live(alone(healthy("")))},
		{name: "arms", update: threeArms(), keys: "j"},
		{name: "why", update: ill, keys: "enter"},
		{name: "routes", update: well, keys: "2"},
		{name: "routes-filtered", update: well, keys: "2 s / s h o w"},
		{name: "hosts", update: ill, keys: "3"},
		{name: "host", update: ill, keys: "3 enter left"},
		{name: "jit", update: ill, keys: "4"},
		{name: "events", update: ill, keys: "5"},
		{name: "notes", update: ill, keys: "6"},
		{name: "detail", update: well, keys: "j j enter h h h"},
		{name: "detail-end", update: well, keys: "j j enter G"},
		{name: "query", update: well, keys: "e"},
		{name: "help", update: well, keys: "?"},
		{name: "picker", update: mustChoose()},
		{name: "picker-groups", update: mustChoose(), keys: "enter"},
		{name: "connecting", update: feed.Update{Source: shop}},
		{name: "reading", update: feed.Update{Source: shop, Progress: loading}},
		{name: "history", update: changed(well, func(u *feed.Update) {
			u.Report, u.Progress = new(u.Report.Withheld("history is still loading")), loading
		})},
		{name: "simulated-past", update: changed(well, func(u *feed.Update) {
			u.Source.Simulated, u.View.Back = true, time.Hour
		})},
		{name: "paused", update: changed(well, func(u *feed.Update) { u.View.Paused = true })},
		{name: "fault-at-start", update: feed.Update{Source: shop, Fault: refused()}},
		{name: "fault-later", update: changed(well, func(u *feed.Update) {
			u.Fault, u.Polled = refused(), noon.Add(-145*time.Second)
		})},
		{name: "fault-hang", update: well, wait: time.Minute},
		{name: "fault-silent-group", update: live(silent)},
	}
	for _, frame := range frames {
		for _, size := range [][2]int{{80, 24}, {160, 45}} {
			name := fmt.Sprintf("%s-%dx%d", frame.name, size[0], size[1])
			t.Run(name, func(t *testing.T) {
				s := open(t, size[0], size[1], frame.update)
				s.press(frame.keys)
				s.wait(frame.wait)
				matchFrame(t, name, s.text())
			})
		}
	}
}

func TestASCIIFrame(t *testing.T) {
	s := open(t, 160, 45, live(failing()))
	s.app.display.charset = asciiOnly
	s.app.repaint()
	matchFrame(t, "ascii-160x45", s.text())
}

var trailingSpace = regexp.MustCompile(`(?m) +$`)

func matchFrame(t *testing.T, name, frame string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	frame = trailingSpace.ReplaceAllString(frame, "") + "\n"
	if *rewrite {
		if err := os.WriteFile(path, []byte(frame), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), frame); diff != "" {
		t.Errorf("the frame differs from %s (-want +got); go test ./tui -update rewrites it:\n%s", path, diff)
	}
}
