package main

import (
	"bytes"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A proxy stands between jitdash and a server on loopback, and logs the calls.
type proxy struct {
	*httptest.Server

	mu           sync.Mutex
	calls        []call
	active, peak int // calls in flight
}

type call struct {
	path     string
	form     url.Values
	from, to time.Time
	bytes    int // of the reply, as sent: gzipped if the client asked for that
}

func newProxy(server *url.URL) *proxy {
	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(server)
	forward.ErrorLog = log.New(io.Discard, "", 0) // calls are cut short whenever jitdash is stopped
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		body = hideTheFuture(body)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		form, _ := url.ParseQuery(r.URL.RawQuery + "&" + string(body))
		c, reply := call{path: r.URL.Path, form: form, from: time.Now()}, httptest.NewRecorder()

		// The call is over before the client has its reply, and so before its next call.
		p.begin()
		forward.ServeHTTP(reply, r)
		c.to, c.bytes = time.Now(), reply.Body.Len()
		p.end(c)

		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	return p
}

// hideTheFuture moves a query about the future past the end of the data. The server holds the samples of the whole
// run from its start, and jitdash would find them stamped ahead and withhold its verdict.
func hideTheFuture(body []byte) []byte {
	form, _ := url.ParseQuery(string(body))
	at, _ := strconv.ParseFloat(form.Get("time"), 64)
	if at < float64(time.Now().Add(time.Hour).Unix()) {
		return body
	}
	form.Set("time", strconv.FormatFloat(at+day.Seconds(), 'f', 3, 64))
	return []byte(form.Encode())
}

func (p *proxy) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.active++
	p.peak = max(p.peak, p.active)
}

func (p *proxy) end(c call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.active--
	p.calls = append(p.calls, c)
}

// inFlight returns how many calls are under way, and the most that ever were.
func (p *proxy) inFlight() (now, peak int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.active, p.peak
}

// take returns the calls that ended since it was last used, oldest first.
func (p *proxy) take() []call {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.calls
	p.calls = nil
	slices.SortFunc(calls, func(a, b call) int { return a.from.Compare(b.from) })
	return calls
}

func replyBytes(calls []call) float64 {
	total := 0
	for _, c := range calls {
		total += c.bytes
	}
	return float64(total)
}

// largestRefresh returns the longest run of calls with no pause of two seconds in it.
func largestRefresh(calls []call) []call {
	var largest []call
	var busyUntil time.Time
	first := 0
	for i, c := range calls {
		if c.from.Sub(busyUntil) >= 2*time.Second {
			first = i
		}
		if c.to.After(busyUntil) {
			busyUntil = c.to
		}
		if i+1-first > len(largest) {
			largest = calls[first : i+1]
		}
	}
	return largest
}
