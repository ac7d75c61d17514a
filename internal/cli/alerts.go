package cli

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/feed"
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
	paused  bool            // or resumed, with no answer yet
	poster  *webhook.Poster // nil without a webhook
}

// startAlerts tells report of each post that fails, from another goroutine.
func (p *program) startAlerts(src *setup, report func(string)) (*alerts, error) {
	a := &alerts{}
	a.tracker.Refresh = src.settings.Refresh.Or(15 * time.Second)
	if p.webhookAddress() == "" {
		return a, nil
	}
	var err error
	if a.poster, err = webhook.New(p.webhookAddress()); err != nil {
		return nil, err
	}
	a.poster.OnDelivery, a.poster.OnTrouble = func([]alert.Event) {}, report
	a.poster.Start()
	return a, nil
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
	if loading := u.Fault == nil && (u.Report == nil || u.Progress != nil); loading || a.paused || u.Aside {
		return nil
	}
	look := alert.Look{Time: now, Report: u.Current(now), Partial: u.Partial}
	look.Report.Source = u.Source
	if u.Fault != nil || u.Expired(now) {
		look.Trouble = u.Trouble(now)
	}
	events := a.tracker.See(look)
	if a.poster != nil {
		a.poster.Send(a.batcher.Add(now, events))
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
