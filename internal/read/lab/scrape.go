package lab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
)

const (
	scrapeInterval = time.Second
	scrapeTimeout  = 10 * time.Second
)

// scrapeEverySecond scrapes a host until ctx ends. Without arms, its labels do not tell its
// group: that is for discovery to find. It calls ready once, when the host has
// shown request timings for two steps, of which one is then whole.
func (l *Lab) scrapeEverySecond(ctx context.Context, h *host, store *embedded.Store, ready func()) {
	target := labels.FromStrings("job", "lab", "instance", h.name)
	if l.HasArms() {
		target = labels.NewBuilder(target).Set(ArmsLabel, h.variant).Labels()
	}
	up := store.Series(labels.NewBuilder(target).Set("__name__", "up").Labels())
	var page bytes.Buffer
	awaited := int(2*Step/scrapeInterval) + 1
	for {
		next := time.Now().Truncate(scrapeInterval).Add(scrapeInterval)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
		}
		page.Reset()
		err := l.getPage(ctx, h, &page)
		timed := bytes.Contains(page.Bytes(), []byte("jitdash_request_cpu_seconds_count"))
		if err == nil {
			_, err = store.Target(target).Scrape(embedded.Page{Text: page.Bytes()}, next)
		}
		switch {
		case err == nil:
			up.Append(next.UnixMilli(), 1)
		case ctx.Err() == nil:
			up.Append(next.UnixMilli(), 0)
		}
		if timed && err == nil {
			if awaited--; awaited == 0 {
				ready()
			}
		}
	}
}

func (l *Lab) getPage(ctx context.Context, h *host, page io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	response, err := l.send(ctx, "http://"+h.metrics+"/metrics", nil, page)
	if err == nil && response.code != http.StatusOK {
		return fmt.Errorf("GET /metrics: %s", response.status)
	}
	return err
}
