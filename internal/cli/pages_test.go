package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jitdash/internal/dev/fixture"
)

// servePages starts two hosts without the JIT and two with it, and returns the arguments that read them quickly.
func servePages(t *testing.T) (hosts []*fixture.Page, args []string) {
	t.Parallel()
	for i := range 4 {
		hosts = append(hosts, &fixture.Page{JIT: i >= 2})
		server := httptest.NewServer(hosts[i])
		t.Cleanup(server.Close)
		args = append(args, server.Listener.Addr().String()+"/metrics")
	}
	return hosts, append(args, "--scrape-interval", "1s", "--step", "1s")
}

func expect(t *testing.T, code int, args []string, texts ...string) {
	t.Helper()
	var out bytes.Buffer
	got := Run(t.Context(), args, Streams{Out: &out, Err: &out, Environ: []string{rareGC}})
	if got != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out.String(), text) }) {
		t.Errorf("%v: want exit %d and %q, got exit %d and:\n%s", args, code, texts, got, &out)
	}
}

func TestPagesGateADeployAndContinueTheirRecord(t *testing.T) {
	hosts, pages := servePages(t)
	record := filepath.Join(t.TempDir(), "pages.om.gz")
	check := slices.Concat([]string{"check", "--record", record}, pages)
	// With a long step, even a busy machine looks before the first one ends.
	expect(t, 3, slices.Concat([]string{"check"}, pages, []string{"--step", "30s"}), "CANNOT TELL", "Scraping")
	expect(t, 3, check, "give --wait")
	expect(t, 0, append(check, "--wait", "1m"), "FASTER", "Ruby time 25% lower", `jit="yjit"} against`)
	expect(t, 0, []string{"report", record}, "40.0ms     30.0ms")

	// Each wait outlasts the first whole step, in case a busy machine has left a gap between the runs.
	hosts[2].Down.Store(true)
	expect(t, 3, append(check, "--wait", "4s"), "are down", pages[2]+" is down")
	hosts[2].Down.Store(false)

	// Only the record shows that these crashes are new.
	hosts[3].Crashes.Store(10)
	expect(t, 3, append(check, "--wait", "4s"), "10 crashes")
}

func TestPagesAreReportedAndRecorded(t *testing.T) {
	hosts, pages := servePages(t)
	hosts[0].Down.Store(true)
	expect(t, 0, append([]string{"report"}, pages...), "40.0ms     30.0ms", pages[0]+" is down: HTTP 502")
	saved := filepath.Join(t.TempDir(), "saved.om.gz")
	expect(t, 0, append([]string{"record", "--duration", "3s", "--output", saved}, pages...), "Saved")
	expect(t, 0, []string{"report", saved}, "40.0ms     30.0ms")
}

func TestDoctorReadsPages(t *testing.T) {
	hosts, pages := servePages(t)
	doctor := append([]string{"doctor"}, pages[:4]...)
	expect(t, 0, doctor, "web on 4 hosts\n", "on 2 hosts", "jitdash_worker_deaths_total")
	for _, host := range hosts {
		host.Down.Store(true)
	}
	expect(t, 2, doctor, "no page answers", pages[3]+" is down")
	expect(t, 2, []string{"report", "demo", "--record", "x"}, "are for metrics pages")
}

func TestAServerThatHasJustStartedGetsAnotherScrape(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hasRequests func(scrape int32) bool
		code        int
		says        string
	}{
		"requests from the second scrape on": {func(scrape int32) bool { return scrape >= 2 }, 0, "nothing to compare"},
		"requests in that scrape alone":      {func(scrape int32) bool { return scrape == 2 }, 2, "scraped only once"},
	} {
		var scrapes atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if c.hasRequests(scrapes.Add(1)) {
				new(fixture.Page).ServeHTTP(w, r)
			} else {
				io.WriteString(w, "signups_total 3\n")
			}
		}))
		defer server.Close()
		t.Log(name)
		expect(t, c.code, []string{"report", server.URL + "/metrics", "--scrape-interval", "1s", "--step", "1s"}, c.says)
	}
}

func TestAPageWithoutRequestsSaysWhatToSet(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, "signups_total 3\n")
	}))
	defer server.Close()
	expect(t, 2, []string{"check", server.URL + "/metrics", "--scrape-interval", "1s"},
		"jitdash: there are metrics at", "but none of requests. Set the same JITDASH_TOKEN")
}
