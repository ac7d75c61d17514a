package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/model"
	"jitdash/query"
)

// pages scrapes metrics pages in the background.
type pages struct {
	*Scraper
	settings config.Settings
	interval time.Duration
	recorder *Recorder // nil without --record

	latest  atomic.Pointer[fleet.Scrapes]
	running sync.Mutex // held while the pages are opened or scraped
	closed  context.Context
	stop    context.CancelFunc // ends closed
}

func metricsPages(s config.Settings) (Source, error) {
	p := &pages{settings: s, interval: s.ScrapeInterval.Or(15 * time.Second)}
	if p.interval < time.Second || p.interval > 4*time.Minute || p.interval%time.Second != 0 {
		return Source{}, errors.New("--scrape-interval must be a whole number of seconds, from 1s to 4m")
	}
	if s.Step.Or(p.interval) < p.interval && s.Step.Or(0) > 0 {
		return Source{}, fmt.Errorf("--step must be at least the --scrape-interval, which is %s", p.interval)
	}
	http := promapi.Config{HTTPConfigFile: s.HTTPConfigFile, Headers: s.Headers, PageToken: s.Token}
	http.Timeout = min(s.Timeout.Or(10*time.Second), p.interval*9/10) // so that a round ends before the next
	var err error
	if p.Scraper, err = NewScraper(Pages(s.Source), s.Targets, http); err != nil {
		return Source{}, err
	}
	if s.Record != "" {
		if p.recorder, err = newRecorder(s, p.Store); err != nil {
			return Source{}, fmt.Errorf("--record: %w", err)
		}
	}
	p.closed, p.stop = context.WithCancel(context.Background())
	return Source{
		Source: model.Source{Kind: model.SourcePages, Name: p.name()},
		Open:   p.open, Close: sync.OnceValue(p.close), Recorder: p.recorder,
	}, nil
}

// open returns once the pages have been scraped twice, which is the least that
// discovery needs, or at once if none of them answers.
func (p *pages) open(ctx context.Context, progress func(feed.Progress)) (API, error) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(p.closed, cancel)
	p.running.Lock()
	if err := p.restore(ctx, progress); err != nil {
		p.running.Unlock()
		return API{}, err
	}
	start := time.Now().Truncate(time.Millisecond)
	api := Embedded(p.Store)
	api.Pages = &Scraping{First: start, Unbroken: start, Interval: p.interval, Latest: p.latestScrapes}
	if first, last := p.Store.Span(); !first.IsZero() {
		api.Pages.First = first
		if start.Sub(last) < 2*p.interval {
			api.Pages.Unbroken = first
		}
	}
	progress(feed.Progress{Label: "scraping " + p.name()})
	p.round(ctx, start)
	if server, ok := p.serverInstead(ctx); ok {
		p.running.Unlock()
		return API{Server: server}, nil
	}
	second := make(chan struct{})
	go func() {
		defer p.running.Unlock()
		var recording sync.WaitGroup
		if p.recorder != nil {
			recording.Go(func() { p.recorder.run(ctx) })
		}
		p.keepScraping(ctx, start, sync.OnceFunc(func() { close(second) }))
		recording.Wait()
	}()
	for p.latestScrapes().Err == nil {
		progress(feed.Progress{Label: "waiting for a second scrape", Done: float64(time.Since(start)) / float64(p.interval)})
		select {
		case <-ctx.Done():
			return api, ctx.Err()
		case <-second:
			return api, nil
		case <-time.After(time.Second):
		}
	}
	return api, ctx.Err()
}

func (p *pages) latestScrapes() fleet.Scrapes {
	scrapes := *p.latest.Load()
	if err := p.recorder.trouble(); err != nil {
		scrapes.Notes = slices.Clone(scrapes.Notes)
		scrapes.Warn("record_failed", "--record: "+format.Plain(err.Error())+".")
	}
	return scrapes
}

// restore continues from the --record file, if there is one.
func (p *pages) restore(ctx context.Context, progress func(feed.Progress)) error {
	if p.recorder == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return p.recorder.restore(ctx, func(done float64) {
		progress(feed.Progress{Label: "reading " + p.settings.Record, Done: done})
	})
}

// serverInstead recognises a Prometheus API under a path that ends in /metrics.
func (p *pages) serverInstead(ctx context.Context) (query.Server, bool) {
	s := p.settings
	if len(p.given) != 1 || s.Targets+s.Record != "" || p.latestScrapes().Err == nil {
		return query.Server{}, false
	}
	config := p.http
	config.Address = s.Source
	client, err := promapi.New(config)
	if err == nil {
		_, err = client.Query(ctx, "vector(1)", time.Now())
	}
	return serverOf(s), err == nil
}

// keepScraping stamps each round a whole number of intervals after the start, by
// the wall clock. Even spacing is how the interval is found, and packs best.
func (p *pages) keepScraping(ctx context.Context, start time.Time, done func()) {
	for at := start; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(time.Until(at.Add(p.interval)), p.interval)):
		}
		at = start.Add(time.Since(start).Round(p.interval))
		p.round(ctx, at)
		done()
	}
}

func (p *pages) round(ctx context.Context, at time.Time) {
	p.Scrape(ctx, at)
	if p.recorder != nil && ctx.Err() == nil {
		p.recorder.roundEnded(at)
	}
	p.latest.Store(new(p.health()))
}

func (p *pages) close() error {
	p.stop()
	p.running.Lock()
	defer p.running.Unlock()
	if p.recorder == nil {
		return nil
	}
	return p.recorder.close()
}
