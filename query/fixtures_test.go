package query

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

var end = time.Unix(1798200000, 0)

// app is the smallest exporter, under any target labels.
func app(t *testing.T, target string, more ...string) fixture.Exporter {
	t.Helper()
	return fixture.Parse(t, "target "+target+`
		histogram rails_request_duration_seconds{controller="$controller",action="$action"} total le=0.025,0.05,0.1,0.2
		`+strings.Join(more, "\n"))
}

const (
	usualTarget = `job="shop",instance="$host:80",variant="$group"`
	rss         = "gauge process_resident_memory_bytes memory"
)

// server stands between a client and a store. It notes the queries, and lets a test change the answers.
type server struct {
	next http.RoundTripper

	mu        sync.Mutex
	queries   []url.Values
	intercept func(args url.Values, honest func() string) (status int, body string)
}

func (s *server) RoundTrip(req *http.Request) (*http.Response, error) {
	var form []byte
	if req.Body != nil {
		form, _ = io.ReadAll(req.Body)
		req.Body = io.NopCloser(bytes.NewReader(form))
	}
	args, _ := url.ParseQuery(string(form))
	s.mu.Lock()
	s.queries = append(s.queries, args)
	s.mu.Unlock()
	if s.intercept != nil {
		status, body := s.intercept(args, func() string {
			resp, _ := s.next.RoundTrip(req)
			defer resp.Body.Close()
			text, _ := io.ReadAll(resp.Body)
			return string(text)
		})
		if status != 0 {
			reply := io.NopCloser(strings.NewReader(body))
			return &http.Response{StatusCode: status, Header: http.Header{}, Body: reply, Request: req}, nil
		}
	}
	return s.next.RoundTrip(req)
}

func connect(t *testing.T, transport http.RoundTripper) *Client {
	t.Helper()
	client, err := Connect(Server{Address: "embedded", Transport: transport, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func discover(t *testing.T, transport http.RoundTripper, o Options) *Poller {
	t.Helper()
	if o.Until.IsZero() {
		o.Until = end
	}
	poller, err := Discover(t.Context(), connect(t, transport), o)
	if err != nil {
		t.Fatal(err)
	}
	return poller
}

// poll polls from the experiment's start and compares the first split.
func poll(t *testing.T, poller *Poller, until time.Time) model.Result {
	t.Helper()
	if _, err := poller.Poll(t.Context(), poller.Plan().Since, until, nil); err != nil {
		t.Fatal(err)
	}
	return model.Compare(poller.Snapshots()[0], model.DefaultExperiment())
}

// compare discovers and polls a store.
func compare(t *testing.T, store *embedded.Store, o Options) model.Result {
	t.Helper()
	return poll(t, discover(t, store.Transport(), o), end)
}

func near(got model.Number, want, within float64) bool { return math.Abs(float64(got)-want) <= within }

func notes(r model.Result) string {
	var all []string
	for _, note := range r.Notes {
		all = append(all, note.Code+": "+note.Text)
	}
	return strings.Join(all, "\n")
}
