package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/promapi"
	"jitdash/model"
)

func TestKinds(t *testing.T) {
	for name, want := range map[string]model.SourceKind{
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
	for i := range 250_001 {
		fmt.Fprintf(&many, "m%d 1\n", i)
	}
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 404 Not Found":    http.NotFound,
		"an HTML page":          text("<!DOCTYPE html><title>Log in</title>"),
		"text format":           text("good 1\n{\"token\": \"s3cret\"}\n"),
		"no metrics":            text(""),
		"limit of 32 MiB":       text(strings.Repeat("# padding\n", 3_400_000)),
		"limit of 250000":       text(many.String()),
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
		s := scraper(t, settings, "me:s3cret@"+bad+"/metrics?key=s3cret", good+"/metrics")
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

// scraper returns one that has no file of targets.
func scraper(t *testing.T, c promapi.Config, addresses ...string) *Scraper {
	t.Helper()
	c.Timeout = cmp.Or(c.Timeout, time.Minute)
	s, err := NewScraper(addresses, "", c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestPagesThatStallCostNoOtherItsScrape(t *testing.T) {
	padding := strings.Repeat("# padding\n", 200_000)
	var stalled sync.WaitGroup
	var addresses []string
	for range 6 {
		stalled.Add(1)
		addresses = append(addresses, serve(t, func(w http.ResponseWriter, r *http.Request) {
			io.WriteString(w, padding)
			stalled.Done()
			<-r.Context().Done()
		})+"/metrics")
	}
	good := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		stalled.Wait()
		io.WriteString(w, padding+"good 1\n")
	})
	s, now := scraper(t, promapi.Config{Timeout: time.Hour}, append(addresses, good+"/metrics")...), time.Now()
	ctx, stop := context.WithCancel(t.Context())
	var round sync.WaitGroup
	round.Go(func() { s.Scrape(ctx, now) })
	for len(ask(t, s, "good", now)) == 0 && time.Since(now) < 30*time.Second {
		time.Sleep(10 * time.Millisecond)
	}
	if len(ask(t, s, "good", now)) == 0 {
		t.Error("the good page waits for the others")
	}
	stop()
	round.Wait()
}

func TestAPageThatMayBeCutOffIsNotStored(t *testing.T) {
	const whole = "a 1\nb 1234\n"
	for _, c := range []struct {
		name, framing string
		pages         []string
		stored        string // 1 for each page that is
	}{
		{"cut in a number", "close", []string{whole, "a 1\nb 12", "a 1\nb 12", whole}, "1001"},
		{"cut from the first scrape on", "close", []string{"a 1\nb 12", whole}, "01"},
		{"cut before a proxy", "chunked", []string{whole, "a 1\nb 12", "a 1\nb{", whole}, "1001"},
		{"cut between lines", "close", []string{whole, "a 1\n", whole}, "101"},
		{"the last series is gone", "chunked", []string{whole, "a 1\n", "a 1\n"}, "101"},
		{"other series come and go", "close", []string{whole, "b 1\n", "b 1\nc 1\n"}, "111"},
		{"never a last newline", "chunked", []string{"a 1\nb 12", "a 1\nb 13"}, "11"},
		{"a length", "length", []string{whole, "a 1\nb 12", "a 1\n"}, "111"},
	} {
		var scrapes atomic.Int32
		host := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if c.framing == "close" {
				w.Header().Set("Transfer-Encoding", "identity")
			}
			if c.framing != "length" {
				w.(http.Flusher).Flush()
			}
			io.WriteString(w, c.pages[scrapes.Add(1)-1])
		})
		s, now, stored := scraper(t, promapi.Config{}, host+"/metrics"), time.Now(), ""
		for range c.pages {
			now = now.Add(time.Minute)
			s.Scrape(t.Context(), now)
			stored += fmt.Sprint(len(ask(t, s, `count(last_over_time({__name__=~"a|b"}[1s]))`, now)))
			if err := s.health().Err; err != nil && !strings.Contains(err.Error(), "cut off") {
				t.Errorf("%s: %v", c.name, err)
			}
		}
		if stored != c.stored {
			t.Errorf("%s: stored %s, want %s", c.name, stored, c.stored)
		}
	}
}

func TestTheApplicationsOwnAnswerSaysWhatToSet(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"404":       http.NotFound,
		"401":       refusal("log in"),
		"login":     http.RedirectHandler("http://127.0.0.1:0/login", http.StatusFound).ServeHTTP,
		"force_ssl": http.RedirectHandler("https://127.0.0.1:0/metrics", http.StatusMovedPermanently).ServeHTTP,
		"HTML":      text("<!DOCTYPE html><title>Metrics</title>"),
		"JSON":      text(`{"metrics": []}`),
		"empty":     text(""),
		"metrics":   text("signups_total 3\n"),
	} {
		address := serve(t, handler) + "/metrics"
		for token, want := range map[string]string{"": "Set the same JITDASH_TOKEN", "s3cret": "is unset or differs"} {
			for _, others := range [][]string{nil, {serve(t, text("jitdash_info 1\n")) + "/metrics"}} {
				s := scraper(t, promapi.Config{PageToken: token}, append(others, address)...)
				s.Scrape(t.Context(), time.Now())
				h := s.health()
				said := fmt.Sprint(h.Notes, h.WithoutProbe)
				if !strings.Contains(said, want) || !strings.Contains(said, "probe --install") || !strings.Contains(said, address) {
					t.Errorf("%s, with the token %q: %s", name, token, said)
				}
			}
		}
	}
	s := scraper(t, promapi.Config{}, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	})+"/metrics")
	s.Scrape(t.Context(), time.Now())
	if err := s.health().Err; err == nil || strings.Contains(err.Error(), "TOKEN") {
		t.Errorf("a host that is down: %v", err)
	}
}

// The stand-in does as kamal-proxy does with proxy.host and proxy.ssl. Its certificate is for example.com.
func TestAPageBehindKamalProxy(t *testing.T) {
	proxy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Host != "example.com":
			http.NotFound(w, r)
		case r.TLS == nil:
			http.Redirect(w, r, "https://example.com/metrics", http.StatusMovedPermanently)
		case r.Header.Get("Authorization") == "Bearer s3cret":
			io.WriteString(w, "jitdash_info 1\n")
		}
	})
	plain, secure := serve(t, proxy), httptest.NewUnstartedServer(proxy)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if hello.ServerName != "example.com" {
			return nil, errors.New("unknown server name")
		}
		return nil, nil
	}}
	secure.StartTLS()
	defer secure.Close()
	trust := filepath.Join(t.TempDir(), "trust.yaml")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	write(t, trust, fmt.Sprintf("tls_config: {ca: %q}", authority))
	for _, c := range []struct{ address, header, want string }{
		{secure.URL, "Host: example.com", "<nil>"},
		{secure.URL, "A: b", "--header 'Host: app.example.com'"},
		{plain, "A: b", "--header 'Host: app.example.com'"},
		{plain, "Host: example.com", "write https://127.0.0.1/metrics"},
	} {
		settings := promapi.Config{Headers: []string{c.header}, HTTPConfigFile: trust, PageToken: "s3cret"}
		s := scraper(t, settings, c.address+"/metrics")
		s.Scrape(t.Context(), time.Now())
		if got := fmt.Sprint(s.health().Err); !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %s, want %s", c.address, c.header, got, c.want)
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
		s := scraper(t, c, host+"/metrics")
		s.Scrape(t.Context(), time.Now())
		if (s.health().Err == nil) != (i > 0) {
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
