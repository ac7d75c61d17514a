// Package webhook posts events to a chat's incoming webhook, in the form that Slack and
// Mattermost take. Whoever has the address can post, so no error holds any part of it.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/show/alert"
)

const (
	timeout     = 10 * time.Second
	longestWait = time.Minute
	refusals    = 3    // after which a message that the server will not take is given up
	mostWaiting = 1000 // events; the oldest give way
	lastChance  = 5 * time.Second
)

// Poster delivers messages in order, without holding up whoever sends them.
type Poster struct {
	address string
	client  *http.Client
	wake    chan struct{}

	mu      sync.Mutex
	waiting []alert.Event
}

// New checks an address, and sends nothing.
func New(address string) (*Poster, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the webhook is not an address: give all of it, from https:// on")
	}
	// Following a redirect would turn the POST into a GET, and lose the message unseen.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Timeout: timeout, CheckRedirect: stay}
	return &Poster{address: parsed.String(), client: client, wake: make(chan struct{}, 1)}, nil
}

// Send queues a message. Those that pile up behind a failing post go as one.
func (p *Poster) Send(events []alert.Event) {
	if len(events) == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, events...)
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// take adds the queued events to those that are not delivered yet.
func (p *Poster) take(events []alert.Event) []alert.Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	events, p.waiting = append(events, p.waiting...), nil
	return events[max(len(events)-mostWaiting, 0):]
}

// Run posts until ctx ends, and then for a few seconds more if a message is left. It tells
// report of each failure, and reports whether every message was delivered.
func (p *Poster) Run(ctx context.Context, report func(string)) (delivered bool) {
	posting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, stop) })()
	for delivered = true; ; {
		select {
		case <-p.wake:
			delivered = p.deliver(posting, ctx.Done(), report) && delivered
		case <-ctx.Done():
			return p.deliver(posting, ctx.Done(), report) && delivered
		}
	}
}

// deliver posts what is queued. It keeps trying for as long as the fault may pass,
// and makes one last try without waiting when it is told to stop.
func (p *Poster) deliver(ctx context.Context, stopping <-chan struct{}, report func(string)) bool {
	events := p.take(nil)
	for failures, refused := 0, 0; len(events) > 0; failures++ {
		f := p.post(ctx, body(events))
		if f == nil {
			if failures > 0 {
				report("the webhook works again")
			}
			break
		}
		if f.refused {
			refused++
		}
		if refused == refusals || stopping == nil {
			report(fmt.Sprintf("the webhook failed (%s): %s not posted", f.cause, format.Count(len(events), "event", "events")))
			return false
		}
		wait := max(min(time.Second<<min(failures, 6), longestWait), f.wait)
		report(fmt.Sprintf("the webhook failed (%s); trying again in %s", f.cause, format.Duration(wait)))
		select {
		case <-time.After(wait):
		case <-stopping:
			stopping = nil
		}
		if all := p.take(events); len(all) > len(events) {
			events, refused = all, 0 // the new ones get all their tries
		}
	}
	return true
}

type failure struct {
	cause   string
	refused bool          // the same post is unlikely ever to succeed
	wait    time.Duration // that the server asked for
}

func (p *Poster) post(ctx context.Context, body []byte) *failure {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(body))
	if err != nil {
		return &failure{cause: "a bad address", refused: true}
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := p.client.Do(request)
	if err != nil {
		return &failure{cause: causeOf(err)}
	}
	defer response.Body.Close() // it is not shown, since it may repeat the address
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &failure{
		cause:   strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code))),
		refused: code < 500 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout,
		wait:    time.Duration(min(seconds, 300)) * time.Second,
	}
}

// causeOf says why a request failed without quoting the error, which names the address.
func causeOf(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host was not found"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "no answer"
}
