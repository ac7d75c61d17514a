package lab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/embedded"
)

const (
	requestsPerSecond = 100 // over all hosts
	scrapeInterval    = time.Second

	// backlog is how many requests may wait for a host. Further ones are dropped,
	// so that a slow machine is not overloaded.
	backlog = 16
)

// sendLoad deals requests to the hosts in turn until ctx ends. Every host gets
// the same sequence of paths.
func (l *Lab) sendLoad(ctx context.Context) {
	var senders sync.WaitGroup
	defer senders.Wait()
	queues := make([]chan string, len(l.hosts))
	for i, h := range l.hosts {
		queues[i] = make(chan string, backlog)
		defer close(queues[i])
		senders.Go(func() {
			for path := range queues[i] {
				// A failed request is the experiment's to report, through the probe.
				_ = l.get(ctx, h.web, path, io.Discard)
			}
		})
	}

	random := rand.New(rand.NewPCG(1, 1))
	ticker := time.NewTicker(time.Second / requestsPerSecond)
	defer ticker.Stop()
	for {
		path := randomPath(random)
		for _, queue := range queues {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			select {
			case queue <- path:
			default:
			}
		}
	}
}

// randomPath picks what a visitor to the forum asks for.
func randomPath(random *rand.Rand) string {
	viewer := fmt.Sprint("?viewer=", random.IntN(60))
	switch pick := random.IntN(100); {
	case pick < 45:
		return fmt.Sprint("/t/", random.IntN(100), viewer)
	case pick < 80:
		return "/latest" + viewer
	case pick < 90:
		return fmt.Sprint("/u/", random.IntN(60), ".json", viewer)
	}
	terms := []string{"heap", "cahce", "ruby", "fibre"}
	return "/search" + viewer + "&q=" + terms[random.IntN(len(terms))]
}

// scrapeEverySecond scrapes a host until ctx ends. Its labels do not tell its
// group: that is for discovery to find. It calls ready once, when the host has
// shown request timings for two steps, of which one is then whole.
func (l *Lab) scrapeEverySecond(ctx context.Context, h *host, store *embedded.Store, ready func()) {
	target := labels.FromStrings("job", "lab", "instance", h.name)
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
		err := l.get(ctx, h.metrics, "/metrics", &page)
		timed := bytes.Contains(page.Bytes(), []byte("jitdash_request_cpu_seconds_count"))
		if err == nil {
			err = store.Scrape(&page, target, next)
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

func (l *Lab) get(ctx context.Context, address, path string, body io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return err
	}
	response, err := l.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", path, response.Status)
	}
	_, err = io.Copy(body, response.Body)
	return err
}
