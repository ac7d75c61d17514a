package lab

import (
	"bytes"
	"context"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
)

const scrapesPerStep = 3

// scrape scrapes the host at an index until ctx ends. Without arms, its labels do not tell its
// group: that is for discovery to find. It calls ready once, when the host has
// shown request timings for two steps, of which one is then whole.
func (l *Lab) scrape(ctx context.Context, i int, store *embedded.Store, ready func()) {
	target := labels.FromStrings("job", "lab", "instance", hostName(i))
	if l.HasArms() {
		target = labels.NewBuilder(target).Set(ArmsLabel, l.variants.of(i).name).Labels()
	}
	up := store.Series(labels.NewBuilder(target).Set("__name__", "up").Labels())
	interval, awaited := l.Step/scrapesPerStep, 2*scrapesPerStep+1
	for {
		next := time.Now().Truncate(interval).Add(interval)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
		}
		page, err := l.hosts[i].page(ctx)
		if err == nil {
			_, err = store.Target(target).Scrape(embedded.Page{Text: page}, next)
		}
		switch {
		case err == nil:
			up.Append(next.UnixMilli(), 1)
		case ctx.Err() == nil:
			up.Append(next.UnixMilli(), 0)
		}
		if err == nil && bytes.Contains(page, []byte("jitdash_request_cpu_seconds_count")) {
			if awaited--; awaited == 0 {
				ready()
			}
		}
	}
}
