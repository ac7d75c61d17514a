package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/internal/read/source"
	"jitdash/internal/show/alert"
	"jitdash/internal/show/webhook"
)

func (p *program) addWebhookFlag(cmd *cobra.Command) {
	cmd.Flags().Func("webhook", "post each event to this `URL` of Slack or Mattermost (default $JITDASH_WEBHOOK)",
		func(address string) error {
			p.webhook = address
			_, err := webhook.New(address)
			return err
		})
}

func (p *program) webhookAddress() string {
	return cmp.Or(p.webhook, strings.TrimSpace(p.getenv("JITDASH_WEBHOOK")))
}

// alerts finds the events in a monitor's updates, and posts them if there is a webhook.
type alerts struct {
	tracker alert.Tracker
	batcher alert.Batcher
	paused  bool // or resumed, with no answer yet

	poster   *webhook.Poster  // nil without a webhook
	recorder *source.Recorder // nil without --record
	command  *rollbackCommand // nil without --on-rollback
	latest   alert.Look
	began    bool // the first update with something to tell has come

	mu   sync.Mutex // guards memo, to which the poster adds
	memo postedMemo
}

// postedMemo is kept in the file of --record, so that a restart does not post again what the chat has been told.
type postedMemo struct {
	// Key is a short hash of the webhook and the groups. What was posted for others does not count.
	Key      string       `json:"key"`
	Verdicts alert.Posted `json:"verdicts"`
	// Command is the key of the command of --on-rollback, from its start until it has failed.
	Command string `json:"command,omitempty"`
}

// shortHash tells settings apart, and is too short to give away a secret in them.
func shortHash(settings ...string) string {
	hash := sha256.Sum256(fmt.Append(nil, settings))
	return hex.EncodeToString(hash[:3])
}

// startAlerts tells report of each post that fails, from another goroutine.
func (p *program) startAlerts(src *setup, report func(string)) (*alerts, error) {
	s := src.settings
	key := shortHash(p.webhookAddress(), s.Baseline, s.Candidate, s.Filter)
	a := &alerts{recorder: src.Recorder, memo: postedMemo{Key: key, Verdicts: alert.Posted{}}}
	a.tracker.Refresh = src.settings.Refresh.Or(15 * time.Second)
	if p.webhookAddress() == "" {
		return a, nil
	}
	var err error
	if a.poster, err = webhook.New(p.webhookAddress()); err != nil {
		return nil, err
	}
	a.poster.OnDelivery, a.poster.OnTrouble = a.remember, report
	a.poster.Start()
	return a, nil
}

// remember notes in the recording that some events were posted.
func (a *alerts) remember(events []alert.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.memo.Verdicts.Add(events)
	text, _ := json.Marshal(a.memo) // it holds only strings
	a.recorder.SetMemo(string(text))
}

// rememberCommand notes in the recording that a command has been run, or with "" that none has.
func (a *alerts) rememberCommand(key string) {
	a.mu.Lock()
	a.memo.Command = key
	a.mu.Unlock()
	a.remember(nil)
}

// recall carries on from the run whose recording this one continues, if there was one. The source must be open.
func (a *alerts) recall() {
	if text, resumed := a.recorder.EarlierMemo(); resumed {
		a.continueFrom(text)
	}
}

func (a *alerts) continueFrom(text string) {
	var earlier postedMemo
	if json.Unmarshal([]byte(text), &earlier) != nil || earlier.Key != a.memo.Key {
		earlier.Verdicts = alert.Posted{}
	}
	a.tracker.Earlier = earlier.Verdicts
	a.mu.Lock()
	maps.Copy(a.memo.Verdicts, earlier.Verdicts)
	if a.command != nil && a.command.key == earlier.Command {
		a.command.ranEarlier, a.memo.Command = true, earlier.Command
	}
	a.mu.Unlock()
	a.remember(nil)
}

// stop posts what is left, and reports whether every event was delivered.
// Once ctx has ended, someone is waiting for jitdash to exit, so the post gets only a few seconds.
func (a *alerts) stop(ctx context.Context) bool {
	if a.poster == nil {
		return true
	}
	posting, abort := context.WithCancel(context.Background())
	defer abort()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, abort) })()
	a.poster.Send(a.batcher.Flush())
	return a.poster.Close(posting)
}

// see returns the events that an update brings. What the user does on the dashboard is none.
func (a *alerts) see(u feed.Update) []alert.Event {
	now := time.Now()
	a.paused = u.View.Paused || a.paused && u.Fault == nil && u.Expired(now)
	look := alert.Look{Time: now, Report: u.Current(now), Partial: u.Partial}
	look.Report.Source = u.Source
	if u.Fault != nil || u.Expired(now) {
		look.Trouble = u.Trouble(now)
	}
	events := a.tracker.SeeRecording(look, a.recorder.News())
	loading := u.Fault == nil && (u.Report == nil || u.Progress != nil)
	if !loading && !a.paused && !u.Aside {
		if !a.began {
			a.began = true
			a.recall()
		}
		events = append(a.tracker.See(look), events...)
		if a.command != nil {
			events = append(events, a.rollBack(look, u.View.Live, events)...)
		}
	}
	a.latest = look
	return a.post(append(events, a.commandEnd(false)...))
}

// post sends events to the webhook, if there is one, and returns them.
func (a *alerts) post(events []alert.Event) []alert.Event {
	if a.poster != nil {
		a.poster.Send(a.batcher.Add(time.Now(), events))
	}
	return events
}

// everySecond yields each update of a feed with true, and the newest again each second, since it may expire.
func everySecond(ctx context.Context, f feed.Feed) iter.Seq2[feed.Update, bool] {
	return func(yield func(feed.Update, bool) bool) {
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for u, isNew := <-f.Updates(); ctx.Err() == nil && yield(u, isNew); {
			select {
			case u, isNew = <-f.Updates():
			case <-tick.C:
				isNew = false
			case <-ctx.Done():
			}
		}
	}
}
