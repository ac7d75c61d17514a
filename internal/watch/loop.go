package watch

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"jitdash/internal/feed"
	"jitdash/model"
	"jitdash/query"
)

// Loop polls a Session off the dashboard's goroutine. It is a feed.Feed.
type Loop struct {
	updates chan feed.Update
	wake    chan struct{}

	mu        sync.Mutex
	requests  []feed.Request
	interrupt context.CancelFunc // ends the look under way

	// The rest belongs to Run.
	session  *Session
	state    feed.Update
	choices  []query.Choice
	failures int
}

// NewLoop returns a loop whose first update is ready.
func NewLoop(source model.Source) *Loop {
	l := &Loop{updates: make(chan feed.Update, 1), wake: make(chan struct{}, 1), interrupt: func() {}}
	l.state.Source, l.state.View.Live = source, source.Kind != "file"
	l.publish()
	return l
}

// Updates delivers the newest state.
func (l *Loop) Updates() <-chan feed.Update { return l.updates }

// Send queues a request and cuts short the look under way, so that a hanging query delays nothing.
func (l *Loop) Send(r feed.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, r)
	l.interrupt()
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Loop) publish() {
	select {
	case <-l.updates:
	default:
	}
	l.updates <- l.state
}

// Opener prepares a Session, which for a file takes a while.
type Opener func(ctx context.Context, progress func(feed.Progress)) (*Session, error)

// Run opens the source and polls it until ctx ends.
func (l *Loop) Run(ctx context.Context, open Opener) {
	session, err := open(ctx, func(p feed.Progress) {
		l.state.Progress = &p
		l.publish()
	})
	l.state.Progress = nil
	if err != nil {
		l.fail(err, time.Now())
		l.publish()
		return
	}
	l.session = session
	for ctx.Err() == nil {
		var timeout <-chan time.Time
		if wait, again := l.turn(ctx); again {
			timeout = time.After(wait)
		}
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-timeout:
		}
	}
}

// turn applies the requests and takes a look. It says when to take the next, if ever.
func (l *Loop) turn(ctx context.Context) (wait time.Duration, again bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l.mu.Lock()
	requests := l.requests
	l.requests, l.interrupt = nil, cancel
	select {
	case <-l.wake:
	default:
	}
	l.mu.Unlock()

	s := l.session
	needsLook := len(requests) == 0
	for _, r := range requests {
		needsLook = l.apply(r) || needsLook
	}
	l.state.View.Live, l.state.View.Length, l.state.View.Back = s.Live(), s.length, 0
	if !s.pinned.IsZero() {
		l.state.View.Back = s.naturalEnd().Sub(s.pinned)
	}
	if fault := l.state.Fault; fault != nil && needsLook {
		l.state.Fault = &feed.Fault{Summary: fault.Summary, Detail: fault.Detail, Since: fault.Since}
	}
	if len(requests) > 0 || l.state.Fault != nil {
		l.publish()
	}
	if l.state.View.Paused && !needsLook {
		return 0, false
	}
	if len(requests) == 0 {
		l.state.Notice = ""
	}

	began := s.now()
	report, err := s.Look(ctx, l.loading())
	if ctx.Err() != nil {
		return 0, false
	}
	l.state.Source, l.state.Progress = s.Source, nil
	defer l.publish()
	if err != nil {
		return l.retry(err, began)
	}
	l.failures, l.state.Fault, l.state.MustChoose = 0, nil, false
	l.show(report)
	l.offer(s.plan.Choices)
	following := s.Live() && s.pinned.IsZero()
	unsure := s.Source.Kind == "prometheus" && report.State() == model.Unknown
	return s.Refresh, !l.state.View.Paused && (following || unsure)
}

func (l *Loop) show(report *model.Report) {
	s := l.session
	l.state.Source, l.state.Report, l.state.Polled, l.state.FreshUntil = s.Source, report, s.now(), time.Time{}
	if s.Live() && s.pinned.IsZero() {
		l.state.FreshUntil = s.now().Add(2 * (s.Refresh + s.Timeout))
	}
}

// loading returns a progress function that shows the newest numbers at once, and
// then compares only twice a second, which leaves the time to loading.
func (l *Loop) loading() func(float64, func() *model.Report) {
	var compared time.Time
	return func(done float64, soFar func() *model.Report) {
		if time.Since(compared) > 500*time.Millisecond {
			l.show(soFar())
			compared = time.Now()
		}
		l.state.Fault, l.state.MustChoose = nil, false
		l.state.Progress = &feed.Progress{Label: "loading history", Done: done}
		l.publish()
	}
}

func (l *Loop) retry(err error, began time.Time) (wait time.Duration, again bool) {
	l.failures++
	l.fail(err, began)
	wait = Backoff(l.failures, err)
	ambiguous, mustChoose := errors.AsType[*query.AmbiguousError](err)
	if mustChoose {
		l.offer(ambiguous.Choices)
		wait = max(wait, 4*l.session.Refresh) // discovery costs more than a poll
	}
	l.state.MustChoose = mustChoose && len(l.choices) > 0
	if l.session.Source.Kind == "file" || l.state.View.Paused {
		return 0, false
	}
	if !l.state.MustChoose {
		l.state.Fault.RetryAt = l.session.now().Add(wait)
	}
	return wait, true
}

func (l *Loop) fail(err error, since time.Time) {
	if l.state.Fault != nil {
		since = l.state.Fault.Since
	}
	summary, detail, _ := strings.Cut(err.Error(), "\n")
	if report := l.state.Report; report != nil && (l.state.Fault == nil || l.state.Fault.Summary != summary) {
		l.state.Report = new(report.Withheld(summary))
	}
	l.state.Fault = &feed.Fault{Summary: summary, Detail: detail, Since: since}
}
