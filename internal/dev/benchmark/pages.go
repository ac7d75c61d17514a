package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/demo"
	"jitdash/internal/read/promapi"
	"jitdash/internal/read/source"
	"jitdash/model"
	"jitdash/query"
)

const (
	// pagesVariable holds the addresses of pages, and makes this program their scraper.
	pagesVariable = "JITDASH_BENCHMARK_PAGES"
	pageCount     = 50
	pageInterval  = 15 * time.Second
	pagePoll      = 20 * time.Minute
	// pagesRun goes past the 26 hours that are kept.
	pagesRun = 28 * time.Hour
)

// pagesStart is when the simulated clock starts, in both processes.
var pagesStart = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

type pagesMemory struct {
	Peak   float64
	Hourly []float64 // MiB
}

// pages follows memory through a day of scraping, in a child process with a simulated clock.
func (b *bench) pages(ctx context.Context) error {
	fleet := newPageFleet()
	var addresses []string
	for _, page := range fleet.pages {
		server := httptest.NewServer(page)
		defer server.Close()
		addresses = append(addresses, server.URL+"/metrics")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stderr = append(os.Environ(), pagesVariable+"="+strings.Join(addresses, " ")), os.Stderr
	output, err := child.Output()
	if err != nil {
		return fmt.Errorf("scrape for a day: %w", err)
	}
	var used pagesMemory
	if err := json.Unmarshal(output, &used); err != nil {
		return err
	}
	h := used.Hourly
	h = []float64{h[1], h[11], h[23], h[27]}
	detail := fmt.Sprintf("%d series; after 2, 12, 24 and 28 h: %.0f MiB", fleet.series, h)
	b.add(fmt.Sprintf("Peak RSS, %d pages for a day", len(addresses)), inBytes, used.Peak, 150*mib, detail)
	return nil
}

func scrapeForADay(ctx context.Context, addresses []string, out io.Writer) error {
	debug.SetGCPercent(25) // as jitdash does for pages
	scraper, err := source.NewScraper(addresses, "", promapi.Config{Timeout: time.Minute})
	if err != nil {
		return err
	}
	client, err := query.Connect(source.Embedded(scraper.Store).Server)
	if err != nil {
		return err
	}
	var poller *query.Poller
	var used pagesMemory
	for elapsed := pageInterval; elapsed <= pagesRun && ctx.Err() == nil; elapsed += pageInterval {
		now := pagesStart.Add(elapsed)
		if scraper.Scrape(ctx, now); elapsed%pagePoll != 0 {
			continue
		}
		if poller == nil {
			if poller, err = query.Discover(ctx, client, query.Options{Until: now, Warmup: 10 * time.Minute}); err != nil {
				return err
			}
		}
		if _, err := poller.Poll(ctx, now.Add(-min(elapsed, day)), now, nil); err != nil {
			return err
		}
		result := model.Compare(poller.Snapshots()[0], model.DefaultExperiment())
		if c := result.Find("ruby_time", "mean", ""); elapsed >= time.Hour && (c == nil || c.Outcome != model.Better) {
			return fmt.Errorf("after %s the candidate is not faster: %v", elapsed, result.Verdict.Reasons)
		}
		if elapsed%time.Hour == 0 {
			u, err := usageOf(os.Getpid())
			if err != nil {
				return err
			}
			used.Peak, used.Hourly = u.peak, append(used.Hourly, u.rss/mib)
		}
	}
	return json.NewEncoder(out).Encode(used)
}

// A pageFleet serves the simulator's hosts as pages. Each request moves its page's clock on by one interval.
type pageFleet struct {
	mu         sync.Mutex
	simulation *demo.Simulation
	pages      map[string]*simulatedPage // by instance
	series     int
}

type simulatedPage struct {
	fleet   *pageFleet
	lines   []*pageLine
	byName  map[string]*pageLine
	elapsed time.Duration
	text    []byte
}

// A pageLine holds a series' last two values, which the simulator gives a minute apart.
type pageLine struct {
	name      string
	from, to  float64
	isCounter bool
}

func (l *pageLine) Append(_ int64, v float64) { l.from, l.to = l.to, v }

func newPageFleet() *pageFleet {
	f := &pageFleet{pages: map[string]*simulatedPage{}}
	f.simulation = demo.Sized(pageCount, usualFleet.routes, time.Hour, 0).Simulate(1, pagesStart, f.line)
	f.simulation.Advance(pagesStart)
	return f
}

func (f *pageFleet) line(l labels.Labels) demo.Series {
	metric := l.Get("__name__")
	if metric == "up" {
		return &pageLine{} // the scraper writes its own
	}
	page := f.pages[l.Get("instance")]
	if page == nil {
		page = &simulatedPage{fleet: f, byName: map[string]*pageLine{}}
		f.pages[l.Get("instance")] = page
	}
	name := metric + labels.NewBuilder(l).Del("__name__", "instance", "job").Labels().String()
	if page.byName[name] == nil {
		isCounter := strings.HasPrefix(metric, "jitdash_request")
		page.byName[name] = &pageLine{name: name, isCounter: isCounter}
		page.lines, f.series = append(page.lines, page.byName[name]), f.series+1
	}
	return page.byName[name]
}

func (p *simulatedPage) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.fleet.mu.Lock()
	minute := p.elapsed.Truncate(time.Minute)
	p.fleet.simulation.Advance(pagesStart.Add(minute + time.Minute))
	p.elapsed += pageInterval
	share := (p.elapsed - minute).Minutes()
	p.text = p.text[:0]
	for _, l := range p.lines {
		value := l.to
		if l.isCounter {
			value = l.from + share*(l.to-l.from)
			if l.to == math.Floor(l.to) {
				value = math.Floor(value)
			}
		}
		p.text = append(strconv.AppendFloat(append(append(p.text, l.name...), ' '), value, 'f', -1, 64), '\n')
	}
	p.fleet.mu.Unlock()
	_, _ = w.Write(p.text) // the scraper reports a page that was cut short
}
