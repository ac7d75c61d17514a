package lab

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	requestsPerSecond = 100 // over all hosts, at most
	requestTimeout    = time.Minute
)

// newClient returns a client that stays on loopback: it uses no proxy and follows no redirect.
func newClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       requestTimeout,
	}
}

// sendLoad sends requests until ctx ends.
func (l *Lab) sendLoad(ctx context.Context) {
	ticker := time.NewTicker(time.Second / requestsPerSecond)
	defer ticker.Stop()
	for ctx.Err() == nil {
		l.sendRound(ctx, func() { <-ticker.C })
	}
}

// warmUp sends some rounds as fast as they are answered, or as many as there is time for.
func (l *Lab) warmUp(ctx context.Context, rounds int, progress func(string, float64)) {
	began := time.Now()
	for round := 0; round < rounds && ctx.Err() == nil && time.Since(began) < warmupTimeout; round++ {
		progress("warming up", max(float64(round)/float64(rounds), time.Since(began).Seconds()/warmupTimeout.Seconds()))
		l.sendRound(ctx, func() {})
	}
}

// sendRound asks every host for the next path. One request is under way at a time, so that hosts
// do not compete for a core and a slow application is not buried.
func (l *Lab) sendRound(ctx context.Context, pause func()) {
	path := l.nextPath()
	// The first to be asked fills any cache that the hosts share, so the order is random.
	for _, i := range rand.Perm(len(l.hosts)) {
		pause()
		// A failed request is the experiment's to report, through the probe.
		_, _ = l.get(ctx, l.hosts[i].web, path, io.Discard)
	}
}

// answer is what the lab reads of a response.
type answer struct {
	code             int
	status, location string
}

// get asks the application for a path.
func (l *Lab) get(ctx context.Context, address, path string, body io.Writer) (answer, error) {
	return l.send(ctx, "http://"+address+path, l.header, body)
}

// send makes a GET request, and copies the response's body.
func (l *Lab) send(ctx context.Context, url string, header http.Header, body io.Writer) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return answer{}, err
	}
	if header != nil {
		request.Header, request.Host = header.Clone(), header.Get("Host")
	}
	response, err := l.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	_, err = io.Copy(body, response.Body)
	return answer{response.StatusCode, response.Status, response.Header.Get("Location")}, err
}
