// Package watch keeps a comparison current. Its Monitor polls, retries, and alone
// decides how long a result may be shown or acted on.
package watch

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"jitdash/internal/feed"
	"jitdash/internal/read/promapi"
	"jitdash/model"
	"jitdash/query"
)

// Monitor follows one source. A command calls Poll and Wait in turn; Serve does so
// in the background. Only Send may be called from another goroutine.
type Monitor struct {
	// OnChange is called with each new state, including those in the middle of a poll.
	OnChange func(feed.Update)

	open         Opener
	showsPartial bool     // the numbers so far are worked out while history loads
	session      *Session // nil until the source is open
	state        feed.Update
	readAll      bool // the last poll discovered and read everything
	failures     int
	pause        time.Duration // before the next poll; 0 if none is planned

	wake      chan struct{}
	mu        sync.Mutex // guards the fields below
	requests  []feed.Request
	interrupt context.CancelFunc // ends the poll under way
}

// Opener prepares a Session, which for a file takes a while.
type Opener func(ctx context.Context, progress func(feed.Progress)) (*Session, error)

// New returns a monitor that opens its source at the first poll.
func New(source model.Source, open Opener) *Monitor {
	m := &Monitor{OnChange: func(feed.Update) {}, open: open, wake: make(chan struct{}, 1), interrupt: func() {}}
	m.state.Source, m.state.View.Live = source, source.Kind != model.SourceFile
	return m
}

// Session returns what is being compared, or nil if the source is not open.
func (m *Monitor) Session() *Session { return m.session }

// Planned reports whether another poll is due without a request for one.
func (m *Monitor) Planned() bool { return m.pause > 0 }

// Wait returns when the next poll is due, a request arrives or ctx ends.
func (m *Monitor) Wait(ctx context.Context) {
	var due <-chan time.Time
	if m.Planned() {
		due = time.After(m.pause)
	}
	select {
	case <-ctx.Done():
	case <-m.wake:
	case <-due:
	}
}

// Poll carries out the requests that were sent, brings the comparison up to date,
// and plans the next poll. A source that it opens lasts as long as ctx.
func (m *Monitor) Poll(ctx context.Context) feed.Update {
	m.pause = 0
	polling, cancel := context.WithCancel(ctx)
	defer cancel()
	if m.session == nil {
		m.openSource(ctx)
	}
	if requests := m.takeRequests(cancel); m.session != nil && m.applyAll(requests) {
		m.refresh(polling)
	}
	m.OnChange(m.state)
	return m.state
}

// Confirm returns what a run that started now would, to act on. Polls find most late
// samples within a step, but some only much later.
func (m *Monitor) Confirm(ctx context.Context) feed.Update {
	if m.readAll || m.session == nil {
		return m.state
	}
	m.session.poller = nil
	return m.Poll(ctx)
}

func (m *Monitor) openSource(ctx context.Context) {
	var err error
	m.session, err = m.open(ctx, func(p feed.Progress) {
		m.state.Fault, m.state.Progress = nil, &p
		m.OnChange(m.state)
	})
	m.state.Progress = nil
	if err != nil {
		m.fail(err, now())
	}
}

func (m *Monitor) refresh(ctx context.Context) {
	s, began := m.session, now()
	m.readAll = s.poller == nil
	report, err := s.poll(ctx, m.loading())
	// The page of a server that has just started has no requests on it at first, and needs one more scrape.
	for range 2 * s.ScrapeInterval / time.Second {
		if !errors.Is(err, query.ErrScrapedOnce) || m.failures > 0 {
			break
		}
		m.state.Progress = &feed.Progress{Label: "waiting for a second scrape"}
		m.OnChange(m.state)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			report, err = s.poll(ctx, m.loading())
		}
	}
	if err == nil && s.following() && now().Sub(began) > s.shelfLife() {
		// The newest step was read too long ago: history was slow, or the machine slept.
		report, err = s.poll(ctx, m.loading())
	}
	if ctx.Err() != nil {
		return
	}
	m.state.Source, m.state.Progress = s.Source, nil
	if err != nil {
		if m.state.Polled.IsZero() {
			m.state.Report = report
		}
		m.fail(err, began)
		m.planRetry(err)
		return
	}
	m.failures, m.state.Fault, m.state.MustChoose = 0, nil, false
	m.show(report)
	noFigures := report.State() == model.Unknown || !report.Results[0].Candidate.Requests.Known()
	if !s.Unbroken.IsZero() && s.following() && noFigures {
		m.awaitFirstStep()
	}
	m.state.Choices = s.plan.Choices
	following := m.state.View.Live && s.pinned.IsZero()
	mayClear := s.Source.Kind == model.SourceServer && report.State() == model.Unknown
	if !m.state.View.Paused && (following || mayClear) {
		m.pause = s.Refresh
	}
	if s.playing() && !s.playback.held {
		m.pause = s.untilNextStep()
	}
}

// awaitFirstStep tells metrics pages that were not scraped until just now from groups that are silent.
func (m *Monitor) awaitFirstStep() {
	since, end := m.session.Unbroken, m.session.FirstStepEnd()
	if now().Before(end) {
		m.state.Report = new(m.state.Report.Withheld("Scraping: the first numbers come at " + end.Format(time.TimeOnly)))
		m.state.Progress = &feed.Progress{Label: "scraping", Done: float64(now().Sub(since)) / float64(end.Sub(since))}
	}
}

func (m *Monitor) show(report *model.Report) {
	s := m.session
	m.state.Source, m.state.Report, m.state.Polled, m.state.FreshUntil = s.Source, report, now(), time.Time{}
	m.state.Aside, m.state.Partial = s.swapped || !s.pinned.IsZero(), s.length > 0
	m.state.View.Live, m.state.View.Speed = s.live(), s.Speed
	if s.following() {
		m.state.FreshUntil = now().Add(s.shelfLife())
	}
}

// loading returns a progress function that shows the newest numbers at once, and
// then compares only twice a second, which leaves the time to loading. It shows the verdict at once too.
func (m *Monitor) loading() func(done float64) {
	var compared time.Time
	return func(done float64) {
		if m.showsPartial && (done == 1 || time.Since(compared) > 500*time.Millisecond) {
			m.show(m.session.compare(m.session.snapshots()))
			compared = time.Now()
		}
		m.state.Fault, m.state.MustChoose = nil, false
		m.state.Progress = &feed.Progress{Label: "loading history", Done: done}
		if done == 1 {
			m.state.Progress.Label = "loading details"
		}
		m.OnChange(m.state)
	}
}

func (m *Monitor) fail(err error, since time.Time) {
	if m.state.Fault != nil {
		since = m.state.Fault.Since
	}
	summary, detail, _ := strings.Cut(err.Error(), "\n")
	m.state.Fault = &feed.Fault{Summary: summary, Detail: detail, Since: since, Err: err}
}

func (m *Monitor) planRetry(err error) {
	m.failures++
	pause := backoff(m.failures, err)
	ambiguous, mustChoose := errors.AsType[*query.AmbiguousError](err)
	if mustChoose {
		m.state.Choices = ambiguous.Choices
		pause = max(pause, 4*m.session.Refresh) // discovery costs more than a poll
	}
	m.state.MustChoose = mustChoose && len(m.state.Choices) > 0
	if m.session.Source.Kind == model.SourceFile || m.state.View.Paused {
		return
	}
	m.pause = pause
	if !m.state.MustChoose {
		m.state.Fault.RetryAt = now().Add(pause)
	}
}

// backoff returns how long to wait after a run of failures, the last with err.
func backoff(failures int, err error) time.Duration {
	wait := min(time.Second<<min(failures-1, 5), 30*time.Second)
	if limited, ok := errors.AsType[*promapi.Error](err); ok {
		return max(wait, limited.Wait)
	}
	return wait
}

// now has no monotonic reading, which would stand still while a laptop sleeps.
func now() time.Time { return time.Now().Round(0) }
