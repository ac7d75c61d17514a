// Package webhook posts events to a chat's incoming webhook, in the form that Slack and
// Mattermost take. Whoever has the address can post, so no error holds any part of it.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/show/alert"
)

const (
	timeout     = 30 * time.Second
	longestWait = time.Minute
	// mostRefusals is how often an event that is no longer true is offered to a server that refuses it.
	mostRefusals = 3
	// mostUnanswered is how often an event is sent with no answer in time. The chat may show it each time.
	mostUnanswered = 2
	// mostQueued is how many events may wait. Past it, the oldest that are no longer true are dropped.
	mostQueued = 1000
)

// Poster delivers messages in order, without holding up whoever sends them.
type Poster struct {
	// OnDelivery and OnTrouble are called from the poster's goroutine. Set them before Start.
	OnDelivery func([]alert.Event)
	OnTrouble  func(text string)

	address string
	client  *http.Client
	abort   context.CancelFunc // ends the post under way

	wake, closing, closed chan struct{}

	mu       sync.Mutex
	incoming []alert.Event

	// These belong to the poster's goroutine.
	queue   []alert.Event
	tries   []tries // of each event in the queue
	dropped bool    // some event was not delivered
}

type tries struct{ refused, unanswered int }

// New checks an address, and sends nothing.
func New(address string) (*Poster, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the webhook is not an address: give all of it, from https:// on")
	}
	// Following a redirect would turn the POST into a GET, and lose the message unseen.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Poster{
		address: parsed.String(), client: &http.Client{Timeout: timeout, CheckRedirect: stay},
		wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}, nil
}

// Start posts in the background until Close.
func (p *Poster) Start() {
	var ctx context.Context
	ctx, p.abort = context.WithCancel(context.Background())
	go func() {
		defer close(p.closed)
		for {
			select {
			case <-p.wake:
				p.deliver(ctx)
			case <-p.closing:
				p.deliver(ctx)
				return
			}
		}
	}()
}

// Send queues a message. Those that pile up behind a failing post go as one.
func (p *Poster) Send(events []alert.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.incoming = append(p.incoming, events...)
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Close gives what is left one last try, until ctx ends. It reports whether every event was delivered.
func (p *Poster) Close(ctx context.Context) bool {
	defer context.AfterFunc(ctx, p.abort)()
	close(p.closing)
	<-p.closed
	return !p.dropped
}

// deliver posts the queue, and tries again until it is empty.
func (p *Poster) deliver(ctx context.Context) {
	lastTry := false
	for failures := 0; p.fillQueue(); failures++ {
		f := p.post(ctx, body(p.queue))
		if f == nil {
			p.OnDelivery(p.queue)
			p.queue, p.tries = nil, nil
			if failures > 0 {
				p.OnTrouble("the webhook works again")
			}
			return
		}
		if count := p.giveUp(f, lastTry); count > 0 {
			outcome := "not posted"
			if f.unanswered {
				outcome = "may not have been posted"
			}
			p.OnTrouble(fmt.Sprintf("the webhook failed (%s): %s %s", f.cause, format.Count(count, "event", "events"), outcome))
		}
		if len(p.queue) == 0 {
			return
		}
		wait := max(min(time.Second<<min(failures, 6), longestWait), f.retryAfter)
		p.OnTrouble(fmt.Sprintf("the webhook failed (%s); trying again in %s", f.cause, format.Duration(wait)))
		select {
		case <-time.After(wait):
		case <-p.closing:
			lastTry = true
		}
	}
}

// fillQueue moves new events into the queue, and reports whether it holds any.
func (p *Poster) fillQueue() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue, p.tries = append(p.queue, p.incoming...), append(p.tries, make([]tries, len(p.incoming))...)
	p.incoming = nil
	return len(p.queue) > 0
}

// giveUp counts a failure against each queued event, drops those that have had their tries, and returns how many.
func (p *Poster) giveUp(f *failure, lastTry bool) int {
	queue, counts := p.queue, p.tries
	p.queue, p.tries = nil, nil
	for i, e := range queue {
		t := counts[i]
		if f.refused {
			t.refused++
		}
		if f.unanswered {
			t.unanswered++
		}
		unwanted := t.refused >= mostRefusals || len(queue)-i > mostQueued
		if lastTry || t.unanswered == mostUnanswered || unwanted && !e.StillTrue(queue[i+1:]) {
			p.dropped = true
			continue
		}
		p.queue, p.tries = append(p.queue, e), append(p.tries, t)
	}
	return len(queue) - len(p.queue)
}
