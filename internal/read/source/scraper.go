package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
	"jitdash/internal/read/promapi"
)

const (
	maxPages = 1000
	// retention covers the default window, and the time before it from which warm-up is judged.
	retention = 26 * time.Hour
)

// Scraper reads metrics pages into a store, as a Prometheus server would.
type Scraper struct {
	Store *embedded.Store

	given       []target
	targetsFile string
	http        promapi.Config
	pages       []*page
	parsing     chan struct{} // holds a token for each page that is being parsed
	trimmed     time.Time

	targetsErr, spillErr error // of the last round
}

// NewScraper checks the addresses and the file of targets, which may be "". It sends nothing.
func NewScraper(addresses []string, targetsFile string, http promapi.Config) (*Scraper, error) {
	s := &Scraper{Store: embedded.New(), targetsFile: targetsFile, http: http}
	s.parsing = make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))
	for _, address := range addresses {
		s.given = append(s.given, target{address: address})
	}
	return s, s.listPages()
}

// listPages brings the pages up to date with the file of targets. After an error they stay as they were.
func (s *Scraper) listPages() error {
	targets := s.given
	if s.targetsFile != "" {
		listed, err := readTargets(s.targetsFile)
		if err != nil {
			return fmt.Errorf("--targets: %w", err)
		}
		targets = slices.Concat(targets, listed)
	}
	if len(targets) > maxPages {
		return fmt.Errorf("there are %d pages, and the limit is %d: list fewer, or use a Prometheus", len(targets), maxPages)
	}
	var pages []*page
	for i, t := range targets {
		p, err := s.pageOf(t, pages)
		if err != nil {
			return fmt.Errorf("page %d: %w", i+1, err)
		}
		if p != nil {
			pages = append(pages, p)
		}
	}
	s.pages = pages
	return nil
}

// pageOf returns the page of a target, or nil if it is among the others already.
func (s *Scraper) pageOf(t target, others []*page) (*page, error) {
	p := &page{address: t.address}
	at := slices.IndexFunc(s.pages, func(old *page) bool { return old.address == t.address })
	if at >= 0 {
		*p = *s.pages[at]
	} else {
		config := s.http
		config.Address = t.address
		var err error
		if p.Page, err = promapi.NewPage(config); err != nil {
			return nil, err
		}
	}
	// The name must not depend on the other pages, which come and go.
	instance := strings.TrimSuffix(strings.TrimSuffix(p.name(), "/"), "/metrics")
	set := map[string]string{"job": "pages", "instance": instance}
	maps.Copy(set, t.labels)
	if l := labels.FromMap(set); !labels.Equal(l, p.labels) {
		p.labels, p.series = l, s.Store.Target(l)
	}
	for _, other := range others {
		switch sameLabels := labels.Equal(other.labels, p.labels); {
		case sameLabels && other.name() == p.name():
			return nil, nil
		case sameLabels:
			return nil, fmt.Errorf("%s and %s have the same labels: give each its own instance", other.name(), p.name())
		case other.address == p.address:
			return nil, fmt.Errorf("%s is listed twice, with different labels: keep one", p.name())
		}
	}
	return p, nil
}

// Scrape reads every page once, and stores the samples at the given time.
func (s *Scraper) Scrape(ctx context.Context, at time.Time) {
	s.targetsErr = s.listPages()
	var round sync.WaitGroup
	for _, p := range s.pages {
		round.Go(func() {
			failure := p.scrape(ctx, at, s.parsing)
			if ctx.Err() != nil {
				return // an interrupted scrape says nothing about the host
			}
			p.failure = failure
			up := 0.0
			if failure == nil {
				up, p.answered = 1, true
			}
			s.Store.Append(labels.NewBuilder(p.labels).Set("__name__", "up").Labels(), at.UnixMilli(), up)
		})
	}
	round.Wait()
	if at.Sub(s.trimmed) >= time.Hour {
		s.Store.Trim(at.Add(-retention))
		s.trimmed = at
	}
	s.spillErr = s.Store.Spill()
}

// name stands for the pages in a header, an error or a saved choice.
func (s *Scraper) name() string { return cmp.Or(s.targetsFile, names(s.pages)) }
