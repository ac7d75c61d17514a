package main

import (
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestProxyCountsCallsInFlightAndReplyBytes(t *testing.T) {
	const calls = 3
	var arrived, answered sync.WaitGroup
	arrived.Add(calls)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, r.FormValue("query"))
	}))
	defer server.Close()
	address, _ := url.Parse(server.URL)
	p := newProxy(address)
	defer p.Close()

	for range calls {
		answered.Go(func() {
			response, err := http.PostForm(p.URL+"/api/v1/query", url.Values{"query": {"12345"}})
			if err != nil {
				t.Error(err)
				return
			}
			response.Body.Close()
		})
	}
	answered.Wait()
	active, peak := p.inFlight()
	taken := p.take()
	logged := replyBytes(taken) == 5*calls && taken[0].form.Get("query") == "12345"
	if active != 0 || peak != calls || !logged || len(p.take()) > 0 {
		t.Errorf("got %d in flight, a peak of %d, and %+v", active, peak, taken)
	}
}

func TestASlowCallDoesNotSplitItsRefresh(t *testing.T) {
	var calls []call
	for _, seconds := range [][2]int64{{0, 1}, {0, 1}, {15, 22}, {15, 16}, {22, 23}, {30, 31}} {
		calls = append(calls, call{from: time.Unix(seconds[0], 0), to: time.Unix(seconds[1], 0)})
	}
	if got := largestRefresh(calls); len(got) != 3 || got[0].from.Unix() != 15 {
		t.Errorf("got %+v, want the three calls from second 15 on", got)
	}
}

func TestAFigureThatIsNoNumberMissesItsTarget(t *testing.T) {
	var out strings.Builder
	rows := table{out: &out}
	rows.add("at", inCount, 4, 4, "")
	rows.add("over", inCount, 5, 4, "")
	rows.add("unknown", inCount, math.NaN(), 4, "")
	rows.add("free", inCount, 9, noLimit, "a remark")
	want := "| at | 4 | 4 | yes |  |\n| over | 5 | 4 | **no** |  |\n" +
		"| unknown | - | 4 | **no** |  |\n| free | 9 |  |  | a remark |\n"
	if rows.missed != 2 || !strings.HasSuffix(out.String(), want) {
		t.Errorf("%d missed in:\n%s", rows.missed, &out)
	}
}

func TestEachMilestoneIsFoundOnTheOverview(t *testing.T) {
	overview, err := os.ReadFile("../../../tui/testdata/overview-160x45.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []milestone{firstFrame, firstNumbers, wholeWindow} {
		if !m.shown(string(overview)) {
			t.Errorf("the benchmark would wait in vain for %s", m.name)
		}
	}
	if firstNumbers.shown("Ruby mean     interp -     yjit -") {
		t.Error("a band without figures counts as numbers")
	}
}
