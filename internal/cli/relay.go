package cli

import (
	"context"
	"errors"

	"jitdash/internal/feed"
)

// relay is the dashboard's feed when there is a webhook. It passes on each update, with any news of the webhook.
type relay struct {
	feed.Feed
	newest  chan feed.Update
	notices chan string
}

func (r relay) Updates() <-chan feed.Update { return r.newest }

func (r relay) notify(text string) {
	select {
	case r.notices <- text:
	default:
	}
}

func (r relay) run(ctx context.Context, a *alerts) {
	for u, isNew := range everySecond(ctx, r.Feed) {
		if u.View.Live && !u.MustChoose { // an old recording is no news, and nor is the picker
			a.see(u)
		}
		select {
		case u.Notice = <-r.notices:
		default:
			if !isNew {
				continue
			} else if u.Notice == "" && (u.View.Paused || u.Aside) {
				u.Notice = "nothing is posted to the webhook while the view is paused, panned or swapped"
			}
		}
		select {
		case <-r.newest:
		default:
		}
		r.newest <- u
	}
}

type viewer = func(context.Context, feed.Feed) error

// alerting makes a view post its events to the webhook, if there is one.
func (p *program) alerting(src *setup, view viewer) viewer {
	if p.webhookAddress() == "" {
		return view
	}
	return func(ctx context.Context, f feed.Feed) error {
		r := relay{f, make(chan feed.Update, 1), make(chan string, 16)}
		a, err := p.startAlerts(src, r.notify)
		if err != nil {
			return err
		}
		relaying, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			r.run(relaying, a)
		}()
		err = view(ctx, r)
		stop()
		<-stopped
		if !a.stop(relaying) {
			p.complain(errors.New("not every event was posted to the webhook"))
		}
		return err
	}
}
