package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/internal/show/alert"
	"jitdash/model"
)

// armed returns alerts with a command, and the folder that the command knows as $DIR.
func armed(ctx context.Context, t *testing.T, text string, timeout config.Duration) (*alerts, string) {
	t.Helper()
	c, dir := &rollbackCommand{timeout: timeout}, t.TempDir()
	if err := c.set(text); err != nil {
		t.Fatal(err)
	}
	a, _ := (&program{}).startAlerts(&setup{}, nil)
	c.arm(ctx, a, Streams{Environ: []string{"DIR=" + dir, "PATH=" + os.Getenv("PATH")}}, config.Settings{})
	return a, dir
}

// live returns an update from a server, with an arm for each verdict.
func live(states ...model.Standing) feed.Update {
	u := feed.Update{Source: model.Source{Kind: model.SourceServer}, Report: &model.Report{}, View: feed.View{Live: true}}
	for i, state := range states {
		r := model.Result{Arm: "abc"[i : i+1], StepSeconds: 60, Verdict: model.Verdict{State: state}}
		u.Report.Results = append(u.Report.Results, r)
	}
	return u
}

// outcomes shows the updates, lets a command end after each, and returns what was said of it.
func outcomes(a *alerts, updates ...feed.Update) string {
	var said []string
	for _, u := range updates {
		for _, e := range append(a.see(u), a.commandEnd(true)...) {
			if e.Kind == alert.Command {
				said = append(said, string(e.Outcome))
			}
		}
	}
	return strings.Join(said, " ")
}

func contents(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

func TestTheCommandRunsOnceAndOnlyForALiveRollBack(t *testing.T) {
	t.Parallel()
	worse, better, unknown := live(model.Worse), live(model.Better), live(model.Unknown)
	demo, past, stale, loading := worse, worse, worse, worse
	demo.Source.Kind, past.View.Live = model.SourceDemo, false
	stale.FreshUntil, loading.Progress = time.Now().Add(-time.Second), &feed.Progress{}
	for name, c := range map[string]struct {
		updates    []feed.Update
		ranEarlier bool
		said, ran  string
	}{
		"no harm":        {updates: []feed.Update{better, unknown, live(model.Undecided)}},
		"stale, loading": {updates: []feed.Update{loading, stale}},
		"a demo":         {updates: []feed.Update{demo, demo}, said: "skipped"},
		"the past":       {updates: []feed.Update{past}, said: "skipped"},
		"flapping": {updates: []feed.Update{better, worse, worse, unknown, worse},
			said: "started succeeded skipped", ran: "a\n"},
		"several arms": {updates: []feed.Update{live(model.Better, model.Worse, model.Worse), live(model.Worse)},
			said: "started succeeded skipped", ran: "b\n"},
		"a restart in the same ROLL BACK": {updates: []feed.Update{unknown, live(model.Undecided), worse, worse},
			ranEarlier: true, said: "skipped"},
		"a restart after it": {updates: []feed.Update{better, worse}, ranEarlier: true,
			said: "started succeeded", ran: "a\n"},
	} {
		a, dir := armed(t.Context(), t, "echo $JITDASH_ROLLBACK_ARM >> $DIR/ran\r\n", "")
		a.command.ranEarlier = c.ranEarlier
		if said := outcomes(a, c.updates...); said != c.said || contents(dir, "ran") != c.ran {
			t.Errorf("%s: said %q, and ran for %q", name, said, contents(dir, "ran"))
		}
	}
}

func TestACommandIsRememberedInTheRecording(t *testing.T) {
	t.Parallel()
	a, _ := armed(t.Context(), t, "true", "")
	outcomes(a, live(model.Worse))
	memo, _ := json.Marshal(a.memo)
	for text, want := range map[string]string{"true": "skipped", "true; true": "started succeeded"} {
		next, _ := armed(t.Context(), t, text, "")
		next.continueFrom(string(memo))
		if said := outcomes(next, live(model.Worse)); said != want {
			t.Errorf("%s: said %q, want %q", text, said, want)
		}
	}
}

func TestALabelStaysTextInTheCommand(t *testing.T) {
	t.Parallel()
	a, dir := armed(t.Context(), t, `printf %s "$JITDASH_ROLLBACK_ARM" > $DIR/arm`, "")
	u, label := live(model.Worse), "$(touch $DIR/x)`touch $DIR/x`\"';touch $DIR/x"
	u.Report.Results[0].Arm = label + "\x00\n" + strings.Repeat("é", 200_000)
	said, got := outcomes(a, u), contents(dir, "arm")
	files, _ := os.ReadDir(dir)
	if said != "started succeeded" || len(files) != 1 || !strings.HasPrefix(got, label+"??é") {
		t.Errorf("said %q, wrote %v and got %.80q", said, files, got)
	}
}

func TestACommandThatFailsOrHangsIsReported(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, timeout, want string }{
		{"exit 3", "", "(exit status 3). Roll back by hand"},
		{"kill -9 $$", "", "(signal: killed)"},
		{"read password", "", "(exit status 1)"},
		{"exec sleep 600", "50ms", "timed out"},
	} {
		a, _ := armed(t.Context(), t, c.text, config.Duration(c.timeout))
		events := append(a.see(live(model.Worse)), a.commandEnd(true)...)
		if last := events[len(events)-1]; !strings.Contains(last.Text, c.want) || a.memo.Command != "" {
			t.Errorf("%s: %q, and remembered as run: %q", c.text, last.Text, a.memo.Command)
		}
	}
}

func TestWatchRunsTheCommandAndLetsItFinishAtCtrlC(t *testing.T) {
	t.Parallel()
	world := fixture.New(time.Now().Add(10 * time.Minute))
	world.Scrape = time.Minute
	for i := 3; i < len(world.Hosts); i++ {
		world.Hosts[i].Errors = 0.02
	}
	server := httptest.NewServer(world.Live(fixture.Read(t, "../../query/testdata/exporters/yabeda.txt")))
	defer server.Close()
	hook, next := chat(t, 0)
	dir := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	lines, out := io.Pipe()
	command := ": https://me:s3cret@example.org; env > $DIR/env; until [ -e $DIR/go ]; do sleep 0.02; done"
	go func() {
		defer out.Close()
		args := []string{"watch", strings.Replace(server.URL, "//", "//me:s3cret@", 1), "--format", "json",
			"--webhook", hook, "--on-rollback", command}
		Run(ctx, args, Streams{Out: out, Err: io.Discard, Environ: []string{"DIR=" + dir, rareGC}})
	}()
	var events []alert.Event
	for scanner := bufio.NewScanner(lines); scanner.Scan(); {
		var e alert.Event
		if json.Unmarshal(scanner.Bytes(), &e) != nil || strings.Contains(scanner.Text(), "s3cret") {
			t.Errorf("printed %s", scanner.Text())
		}
		if events = append(events, e); e.Outcome == alert.Started {
			next("command is running")
			interrupt()
			if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	next("command succeeded")
	if e := events[len(events)-1]; e.Outcome != alert.Succeeded || *e.ExitCode != 0 || e.Source == "" {
		t.Errorf("the last event is %+v", e)
	}
	env := contents(dir, "env")
	if !strings.Contains(env, "JITDASH_ROLLBACK_CHECKS=errors") || strings.Contains(env, "s3cret") {
		t.Errorf("the command got\n%s", env)
	}
}
