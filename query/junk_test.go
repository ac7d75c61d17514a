package query

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query/internal/plan"
)

// scanned is a short world of one host a side, whose routes are paths.
type scanned struct {
	fixture.World
	*embedded.Store
}

func newScanned(t *testing.T) scanned {
	t.Helper()
	w := named("interp", "yjit")
	w.Minutes, w.Hosts = 25, w.Hosts[2:4]
	return scanned{w, w.Store(fixture.Parse(t, "target "+usualTarget+`
		histogram http_server_request_duration_seconds{method="get",path="/$controller"} total le=0.05,0.1
		counter http_server_requests_total{method="get",path="/$controller",code="$status"} requests`))}
}

// ask has the candidate serve a path once a minute for some requests, and export it until a minute.
func (s scanned) ask(path, code string, from, requests, until int) {
	series := labels.NewBuilder(labels.FromStrings(
		"job", "shop", "instance", "app-4:80", "variant", "yjit", "method", "get", "path", path))
	for minute := from; minute < until; minute++ {
		ms, n := s.At(minute).Add(30*time.Second).UnixMilli(), float64(min(minute-from+1, requests))
		s.Append(series.Set("__name__", "http_server_request_duration_seconds_count").Del("code").Labels(), ms, n)
		s.Append(series.Set("__name__", "http_server_request_duration_seconds_sum").Labels(), ms, n*0.002)
		s.Append(series.Set("__name__", "http_server_requests_total").Set("code", code).Labels(), ms, n)
	}
}

func routesOf(r model.Result) []string {
	var names []string
	for _, route := range r.Routes {
		names = append(names, route.Name)
	}
	slices.Sort(names)
	return names
}

func TestJunkRoutesAreFoldedAndRareOnesStay(t *testing.T) {
	for name, c := range map[string]struct {
		paths           int
		code            string
		requests, until int
		folded          bool
	}{
		"not found":                 {60, "404", 3, 25, true},
		"a few that refuse":         {5, "404", 3, 25, false},
		"many real routes":          {60, "200", 2, 25, false},
		"a catch-all route":         {plan.MaxRoutes + 1, "200", 1, 25, true},
		"gone with a restart since": {plan.MaxRoutes + 1, "404", 2, 8, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScanned(t)
			for i := range c.paths {
				s.ask(fmt.Sprint("/probe-", i), c.code, c.until-4, c.requests, c.until)
			}
			s.ask("/checkout", "200", 15, 2, 25)
			r := compare(t, s.Store, Options{})
			routes := slices.DeleteFunc(routesOf(r), func(name string) bool { return name == fleet.OtherRoutes })
			if want := map[bool]int{true: 3, false: 3 + c.paths}[c.folded]; len(routes) != want || routes[0] != "/checkout" {
				t.Errorf("%d routes, want %d: %.200v", len(routes), want, strings.Join(routes, " "))
			}
			median := r.Find("total_time", "p50", "/topics").Change
			if strings.Contains(notes(r), "routes_folded") != c.folded || !median.Known() {
				t.Errorf("%v\n%s", r.Verdict, notes(r))
			}
		})
	}
}

func TestJunkHidesNoHarm(t *testing.T) {
	s := newScanned(t)
	for i := range 60 {
		s.ask(fmt.Sprint("/probe-", i), "404", 5, 3, 25)
		s.ask(fmt.Sprint("/broken-", i), "500", 5, 15, 25)
	}
	r := compare(t, s.Store, Options{})
	if r.Guardrails.Errors == model.OK || !slices.Contains(routesOf(r), "/broken-7") ||
		slices.Contains(routesOf(r), "/probe-7") {
		t.Errorf("%v\n%s", r.Verdict, notes(r))
	}
}

func TestRequestsThatASeriesIsBornWithAreCounted(t *testing.T) {
	for name, c := range map[string]struct {
		paths, requests int
		code            string
		want            float64 // of those requests
	}{
		"asked once":             {300, 1, "200", 300},
		"asked twice":            {300, 2, "200", 600},
		"too many to tell apart": {plan.MaxRoutes + 100, 1, "200", plan.MaxRoutes + 100},
		"too few to matter":      {20, 1, "200", 0},
		"a scanner's":            {300, 1, "404", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScanned(t)
			for i := range c.paths {
				s.ask(fmt.Sprint("/story-", i), c.code, 16+i%7, c.requests, 25)
			}
			p := discover(t, s.Transport(), Options{})
			poll(t, p, end)
			snapshot := p.Snapshots()[0]
			in := fleet.Between(snapshot.From, snapshot.To)
			var requests, seconds, all float64
			for name, route := range snapshot.Candidate.Routes {
				count, _ := route[fleet.TotalTime].Count.Sum(in)
				sum, _ := route[fleet.TotalTime].Sum.Sum(in)
				if all += count; name != "/topics" && name != "/users" {
					requests, seconds = requests+count, seconds+sum
				}
			}
			ofHost, _ := snapshot.Candidate.Hosts["app-4:80"].Signals[fleet.Requests].Sum(in)
			if math.Abs(requests-c.want) > 0.5 || math.Abs(seconds-0.002*c.want) > 0.001 || math.Abs(ofHost-all) > 1 {
				t.Errorf("%v requests took %v s; the host has %v of %v", requests, seconds, ofHost, all)
			}
		})
	}
}

func TestOldCountsAreNoFirstCounts(t *testing.T) {
	s := newScanned(t)
	for i := range 300 {
		s.ask(fmt.Sprint("/story-", i), "200", 16, 1, 25)
	}
	old := func(host, path string, count float64) {
		for minute := 18; minute < 25; minute++ {
			for part, value := range map[string]float64{"count": count, "sum": count} {
				s.Append(labels.FromStrings("__name__", "http_server_request_duration_seconds_"+part, "job", "shop",
					"instance", host, "variant", "yjit", "method", "get", "path", path), s.At(minute).UnixMilli(), value)
			}
		}
	}
	old("app-4:80", "/back-again", 9000)
	old("app-9:80", "/of-a-new-host", 5)
	p := discover(t, s.Transport(), Options{})
	poll(t, p, end)
	snapshot := p.Snapshots()[0]
	for route, want := range map[string]float64{"/story-7": 1, "/back-again": 0, "/of-a-new-host": 0} {
		got, _ := snapshot.Candidate.Routes[route][fleet.TotalTime].Count.Sum(fleet.Between(snapshot.From, snapshot.To))
		if got != want {
			t.Errorf("%s has %v requests, want %v", route, got, want)
		}
	}
}
