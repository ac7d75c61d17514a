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
	paused  bool // or resumed, with no answer yet

	send func([]alert.Event)
	// stop posts what is left, and reports whether every message was delivered.
	stop func() bool
}

// startAlerts tells report of each post that fails, from another goroutine.
func (p *program) startAlerts(src *setup, report func(string)) (*alerts, error) {
	a := &alerts{send: func([]alert.Event) {}, stop: func() bool { return true }}
	a.tracker.Refresh = src.settings.Refresh.Or(15 * time.Second)
	if p.webhookAddress() == "" {
		return a, nil
	}
	poster, err := webhook.New(p.webhookAddress())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	delivered := make(chan bool)
	go func() { delivered <- poster.Run(ctx, report) }()
	a.send, a.stop = poster.Send, func() bool {
		poster.Send(a.batcher.Flush())
		cancel()
		return <-delivered
	}
	return a, nil
}

// see returns the events that an update brings. What the user does on the dashboard is none.
func (a *alerts) see(u feed.Update) []alert.Event {
	now := time.Now()
	a.paused = u.View.Paused || a.paused && u.Fault == nil && u.Expired(now)
	if loading := u.Fault == nil && (u.Report == nil || u.Progress != nil); loading || a.paused || u.Aside {
		return nil
	}
	look := alert.Look{Time: now, Report: u.Current(now), Partial: u.Partial}
	if look.Report.Source = u.Source; u.Fault != nil || u.Expired(now) {
		look.Trouble = u.Trouble(now)
	}
	events := a.tracker.See(look)
	a.send(a.batcher.Add(now, events))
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
