package source

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/promapi"
)

func TestKinds(t *testing.T) {
	for name, want := range map[string]string{
		"web-1:3000/metrics":                     "pages",
		":3000/metrics/":                         "pages",
		"https://web-1/-/metrics?token=a,b":      "pages",
		"web-1:3000/stats web-2:3000/stats":      "pages",
		"web-1:3000/metrics,web-2:3000/metrics":  "pages",
		"web-1:3000/metrics, web-2:3000/metrics": "pages",
		"metrics:9090":                           "prometheus",
		"http://metrics":                         "prometheus",
		"https://ops/victoriametrics":            "prometheus",
		"https://ops/metrics/prometheus":         "prometheus",
		"prom:9090/graph?g0.expr=/metrics":       "prometheus",
		"chek prom:9090/metrics":                 "prometheus",
		"./metrics":                              "file",
	} {
		if got := Kind(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (host string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func text(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, page) }
}

func refusal(why string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, why, http.StatusUnauthorized) }
}

// ask returns each series of an expression as its labels and value.
func ask(t *testing.T, s *Scraper, expr string, at time.Time) (found []string) {
	t.Helper()
	client, _ := promapi.New(promapi.Config{Address: "embedded", Transport: s.Store.Transport(), Timeout: time.Minute})
	result, err := client.Query(t.Context(), expr, at)
	if err != nil {
		t.Fatal(err)
	}
	for _, series := range result.Series {
		found = append(found, fmt.Sprint(series.Labels, series.Points[0].Value))
	}
	return slices.Sorted(slices.Values(found))
}

func TestABadPageIsNamedAndCountsAsDown(t *testing.T) {
	var many strings.Builder
	for i := range 100_001 {
		fmt.Fprintf(&many, "m%d 1\n", i)
	}
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 404 Not Found":    http.NotFound,
		"an HTML page":          text("<!DOCTYPE html><title>Log in</title>"),
		"text format":           text("good 1\n{\"token\": \"s3cret\"}\n"),
		"no metrics":            text(""),
		"limit of 16 MiB":       text(strings.Repeat("# padding\n", 1_700_000)),
		"limit of 100000":       text(many.String()),
		"timed out":             func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"to another server":     http.RedirectHandler("http://127.0.0.1:0/login", http.StatusFound).ServeHTTP,
		"give credentials":      refusal("s3cret"),
		"set JITDASH_TOKEN":     refusal("jitdash probe: set JITDASH_TOKEN, and not s3cret."),
		"the reply was cut off": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") },
	} {
		bad, good := serve(t, handler), serve(t, text("good 1\ngood 1\n"))
		settings := promapi.Config{Timeout: time.Minute}
		if want == "timed out" {
			settings.Timeout = time.Second
		}
		s, err := NewScraper([]string{"me:s3cret@" + bad + "/metrics?key=s3cret", good + "/metrics"}, "", settings)
		if err != nil {
			t.Fatal(err)
		}
		now := time.Now()
		s.Scrape(t.Context(), now)
		h := s.health()
		if h.Err != nil || len(h.Notes) != 1 || !slices.Equal(h.NeverAnswered, []string{bad}) {
			t.Fatalf("%s: %+v", want, h)
		}
		note := h.Notes[0].Text
		if !strings.HasPrefix(note, bad+"/metrics") || !strings.Contains(note, want) || strings.Contains(note, "s3cret") {
			t.Errorf("%s: the note is %q", want, note)
		}
		stored := ask(t, s, fmt.Sprintf(`sum by (__name__) ({instance=%q})`, bad), now)
		if !slices.Equal(stored, []string{"map[__name__:up] 0"}) {
			t.Errorf("%s: stored %v", want, stored)
		}
	}
}

func TestCredentialsAreSentAsToAServer(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer s3cret" {
			io.WriteString(w, "good 1\n")
		}
	})
	auth := filepath.Join(t.TempDir(), "auth.yaml")
	write(t, auth, "authorization: {credentials: s3cret}")
	for i, c := range []promapi.Config{
		{}, {PageToken: "s3cret"}, {HTTPConfigFile: auth, PageToken: "other"},
		{Headers: []string{"Authorization: Bearer s3cret"}, PageToken: "other"},
	} {
		c.Timeout = time.Minute
		s, err := NewScraper([]string{host + "/metrics"}, "", c)
		if err != nil {
			t.Fatal(err)
		}
		if s.Scrape(t.Context(), time.Now()); (s.health().Err == nil) != (i > 0) {
			t.Errorf("with %+v: %v", c, s.health().Err)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTheTargetsFileIsFollowed(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "at{url=%q} 1\n", r.URL) })
	path := filepath.Join(t.TempDir(), "targets")
	first := "\ufeff[\r\n\t{\"targets\": [\"HOST\", \"HOST\"], \"labels\": {\"v\": \"a\"}}\r\n]"
	write(t, path, strings.ReplaceAll(first, "HOST", host))
	s, err := NewScraper(nil, path, promapi.Config{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	for _, c := range []struct {
		file, want string
		warns      bool
	}{
		{first, "map[url:/metrics v:a] 1", false},
		{`[{"targets": ["HOST"`, "map[url:/metrics v:a] 1", true},
		{"", "map[url:/metrics v:a] 1", true},
		{"- {targets: [HOST], labels: {v: a}}\n- {targets: [HOST], labels: {v: b}}", "map[url:/metrics v:a] 1", true},
		{"- targets:\n  - HOST\n  labels: {v: 3.10, __metrics_path__: /m, __param_q: x}", "map[url:/m?q=x v:3.10] 1", false},
	} {
		write(t, path, strings.ReplaceAll(c.file, "HOST", host))
		now = now.Add(time.Minute)
		s.Scrape(t.Context(), now)
		got := ask(t, s, "sum by (url, v) (last_over_time(at[10s]))", now)
		if notes := s.health().Notes; !slices.Equal(got, []string{c.want}) || (len(notes) > 0) != c.warns {
			t.Errorf("with %q: %v, %v", c.file, got, notes)
		}
	}
}

// A server could always live under such a path.
func TestAServerUnderMetricsIsStillAServer(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/metrics/api/v1/query" {
			http.NotFound(w, r)
			return
		}
		io.WriteString(w, `{"status":"success","data":{"resultType":"vector","result":[]}}`)
	})
	for address, isServer := range map[string]bool{host + "/metrics": true, host + "/other/metrics": false} {
		s, err := New(config.Settings{Source: address}, 1)
		if err != nil {
			t.Fatal(err)
		}
		api, err := s.Open(t.Context(), func(feed.Progress) {})
		if err != nil || (api.Pages == nil) != isServer || s.Close() != nil {
			t.Errorf("%s: %+v, %v", address, api, err)
		}
	}
}
