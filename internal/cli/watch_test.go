package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/internal/show/alert"
	"jitdash/model"
)

// chat starts a webhook that fails its first posts, and returns a function that awaits the next message.
func chat(t *testing.T, failures int32) (address string, next func(want string) string) {
	messages := make(chan string, 100)
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil || posts.Add(1) <= failures {
			http.Error(w, r.URL.Path, http.StatusBadGateway)
			return
		}
		messages <- message.Text
	}))
	t.Cleanup(server.Close)
	return server.URL + "/hooks/s3cret", func(want string) (text string) {
		t.Helper()
		select {
		case text = <-messages:
		case <-time.After(time.Minute):
		}
		if !strings.Contains(text, want) {
			t.Fatalf("the next message is %q, want %q in it", text, want)
		}
		return text
	}
}

func TestWatchFollowsAServerThatGoesAndComesBack(t *testing.T) {
	t.Parallel()
	world := fixture.New(time.Now().Add(10 * time.Minute))
	world.Scrape = time.Minute
	store := world.Live(fixture.Read(t, "../../query/testdata/exporters/yabeda.txt"))
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "restarting", http.StatusServiceUnavailable)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	hook, next := chat(t, 1)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var out, errs bytes.Buffer
	code := make(chan int, 1)
	go func() {
		streams := Streams{Out: &out, Err: &errs, Environ: []string{"JITDASH_WEBHOOK=" + hook, rareGC}}
		code <- Run(ctx, []string{"watch", server.URL, "--format", "json", "--refresh", "100ms"}, streams)
	}()
	next("FASTER")
	down.Store(true)
	next("CANNOT TELL: no current data")
	down.Store(false)
	if text := next("The data is back"); !strings.Contains(text, "\nFASTER") {
		t.Errorf("the verdict is not in %q", text)
	}
	stop()
	if code := <-code; code != 0 || !strings.Contains(errs.String(), "502") || strings.Contains(errs.String(), "s3cret") {
		t.Errorf("exit %d: %s", code, &errs)
	}
	var kinds []alert.Kind
	for line := range strings.Lines(out.String()) {
		var e alert.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Source == "" {
			t.Errorf("%s: %v", line, err)
		}
		kinds = append(kinds, e.Kind)
	}
	if !slices.Equal(kinds, []alert.Kind{alert.Verdict, alert.Stale, alert.Fresh, alert.Verdict}) {
		t.Errorf("printed %s", &out)
	}
}

type scriptedFeed chan feed.Update

func (f scriptedFeed) Updates() <-chan feed.Update { return f }
func (scriptedFeed) Send(feed.Request)             {}

func TestTheDashboardPostsWhatHappensAndNotWhatTheUserDoes(t *testing.T) {
	t.Parallel()
	hook, next := chat(t, 1)
	inner := make(scriptedFeed, 1)
	view := func(_ context.Context, f feed.Feed) error {
		show := func(state model.Standing, reason string, change func(*feed.Update)) {
			result := model.Result{StepSeconds: 60, Verdict: model.Verdict{State: state, Reasons: []string{reason}}}
			u := feed.Update{Report: &model.Report{Results: []model.Result{result}}, View: feed.View{Live: true}}
			change(&u)
			inner <- u
			for (<-f.Updates()).Report != u.Report { // until it is passed on
			}
		}
		show(model.Better, "quick", func(*feed.Update) {})
		for !strings.Contains((<-f.Updates()).Notice, "webhook") { // the failed post is shown
		}
		next("FASTER: quick")
		show(model.Worse, "swapped", func(u *feed.Update) { u.Aside = true })
		show(model.Unknown, "loading", func(u *feed.Update) { u.Progress = &feed.Progress{} })
		show(model.Worse, "a recording", func(u *feed.Update) { u.View.Live = false })
		expired := time.Now().Add(-time.Minute)
		show(model.Better, "paused", func(u *feed.Update) { u.View.Paused, u.FreshUntil = true, expired })
		show(model.Better, "resumed", func(u *feed.Update) { u.FreshUntil = expired })
		show(model.Worse, "slow", func(*feed.Update) {})
		next("\nROLL BACK (was FASTER): slow")
		// A poll that hangs brings no update at all.
		show(model.Worse, "slow", func(u *feed.Update) { u.FreshUntil = time.Now().Add(200 * time.Millisecond) })
		next("CANNOT TELL: no current data: no answer")
		return nil
	}
	if err := (&program{webhook: hook}).alerting(&setup{}, view)(t.Context(), inner); err != nil {
		t.Error(err)
	}
}
