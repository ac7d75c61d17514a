//go:build integration

package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/prompb"

	"jitdash/internal/cli"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/model"
	"jitdash/query"
)

// writeSeconds sends ten simulated hosts' samples of the seconds [from, to) after a
// start. On the candidate, requests are 25% quicker, and the crashes are those so far.
func writeSeconds(t *testing.T, url, variant string, start time.Time, from, to int, crashes func(second int) int) {
	var request prompb.WriteRequest
	mean := map[string]float64{"interp": 0.04, "yjit": 0.03}[variant]
	for host := range 10 {
		add := func(name, label, value string, at func(second int) float64) {
			series := prompb.TimeSeries{Labels: []prompb.Label{
				{Name: "__name__", Value: "jitdash_" + name}, {Name: "instance", Value: fmt.Sprint(variant, host)},
				{Name: "job", Value: "shop"}, {Name: label, Value: value}, {Name: "variant", Value: variant},
			}}
			for second := from; second < to; second++ {
				ms := start.Add(time.Duration(second) * time.Second).UnixMilli()
				series.Samples = append(series.Samples, prompb.Sample{Timestamp: ms, Value: at(second)})
			}
			request.Timeseries = append(request.Timeseries, series)
		}
		requests := func(second int) float64 { return 1e5 + 100*float64(second) }
		add("request_duration_seconds_count", "route", "home", requests)
		add("request_duration_seconds_sum", "route", "home", func(second int) float64 { return mean * requests(second) })
		add("requests_total", "status", "2xx", requests)
		add("worker_deaths_total", "signal", "SEGV", func(second int) float64 { return float64(crashes(second)) })
	}
	body, err := request.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.Post(url+"/api/v1/write", "application/x-protobuf", bytes.NewReader(snappy.Encode(nil, body)))
	if err != nil {
		t.Fatal(err)
	}
	if resp.Body.Close(); resp.StatusCode/100 != 2 {
		t.Fatalf("the write was refused: %s", resp.Status)
	}
}

// signalWriter notes when a text has been written to it.
type signalWriter struct {
	text string
	seen atomic.Bool
}

func (w *signalWriter) Write(p []byte) (int, error) {
	w.seen.CompareAndSwap(false, strings.Contains(string(p), w.text))
	return len(p), nil
}

// The candidate's remote write stalls for 20 steps, and catches up once check has missed it.
func TestCrashesInAStalledRemoteWriteStopTheGate(t *testing.T) {
	none := func(int) int { return 0 }
	once := func(second int) int { return min(second/65, 1) }
	for want, crashes := range map[int]func(int) int{0: none, 1: once} {
		t.Run(fmt.Sprint("exit ", want), func(t *testing.T) {
			server := testserver.Receive(t)
			const stalled, now = 60, 100
			start := time.Now().Add(-now * time.Second)
			writeSeconds(t, server.URL, "interp", start, 0, now, none)
			writeSeconds(t, server.URL, "yjit", start, 0, stalled, crashes)

			var out bytes.Buffer
			missed, codes := &signalWriter{text: "No data from yjit"}, make(chan int, 1)
			go func() {
				args := []string{"check", server.URL, "--step", "2s", "--refresh", "700ms", "--wait", "30s", "--timeout", "1m"}
				codes <- cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: missed})
			}()
			for second, sent := now, stalled; ; second++ {
				select {
				case code := <-codes:
					_, _, fresh := run(t, "check", server.URL, "--step", "2s")
					if code != want || fresh != want || sent == stalled {
						t.Errorf("waiting exits %d, and a fresh run %d:\n%s", code, fresh, &out)
					}
					return
				case <-time.After(time.Until(start.Add(time.Duration(second) * time.Second))):
				}
				writeSeconds(t, server.URL, "interp", start, second, second+1, none)
				if missed.seen.Load() {
					writeSeconds(t, server.URL, "yjit", start, sent, second+1, crashes)
					sent = second + 1
				}
			}
		})
	}
}

// The queries that look for news are allowed to fail, so only their effect shows that a server takes them.
func TestNewsIsNoticedOnRealServers(t *testing.T) {
	world := fixture.New(time.Now().Truncate(time.Minute))
	file := fixture.File(t, world.Store(fixture.Parse(t, `target job="shop",instance="$host",variant="$group",region="eu"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total
		gauge jitdash_worker_deaths_total{signal="SEGV"} 0 from=22 to=30
		gauge jitdash_worker_deaths_total{signal="SEGV"} 1 from=30
		target job="shop",instance="$host-us",variant="$group",region="us"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total from=26`)))
	for _, kind := range testserver.Kinds {
		client, _ := query.Connect(query.Server{Address: testserver.Load(t, kind, file).URL, Timeout: time.Minute})
		before := time.Now().Add(-time.Second)
		if now, err := client.Now(t.Context()); err != nil || now.Before(before) || time.Until(now) > time.Second {
			t.Errorf("%s: its time is %v, %v", kind, now, err)
		}
		poller, err := query.Discover(t.Context(), client, query.Options{Until: world.At(20)})
		if err != nil {
			t.Fatal(err)
		}
		at := func(until time.Time) []*model.Snapshot {
			if _, err := poller.Poll(t.Context(), world.At(10), until, nil); err != nil {
				t.Fatalf("%s: %v", kind, err)
			}
			return poller.Snapshots()
		}
		countsCrashes := func(s []*model.Snapshot) bool { return s[0].Origins["crashes"].Method != "" }
		if countsCrashes(at(world.At(20))) || len(at(world.At(21))) != 1 || !countsCrashes(at(world.At(23))) {
			t.Errorf("%s: the crash counter was not picked up when it appeared", kind)
		}
		if splits := len(at(world.At(28))); splits != 2 {
			t.Fatalf("%s: %d regions", kind, splits)
		}
		if latest := at(world.At(30).Add(40 * time.Second))[0].Candidate.Hosts["app-4"].Latest; latest.Crashes != 1 {
			t.Errorf("%s: in the unfinished step: %+v", kind, latest)
		}
	}
}

func TestSamplesStampedAheadOnRealServers(t *testing.T) {
	const requests = `target job="shop",instance="$host",variant="$group"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total
		counter rails_requests_total{status="$status"} requests`
	const crashes = `target job="%s",instance="$host",variant="$group"
		gauge jitdash_worker_deaths_total{signal="SEGV"} 0 to=40
		gauge jitdash_worker_deaths_total{signal="SEGV"} 10 from=40`
	for _, kind := range testserver.Kinds {
		for job, want := range map[string]int{"shop": 3, "blog": 0} {
			store := fixture.New(time.Now().Add(30 * time.Second)).Store(fixture.Parse(t, requests))
			fixture.New(time.Now().Add(10*time.Minute)).Play(fixture.Parse(t, fmt.Sprintf(crashes, job)),
				func(s fixture.Sample) { store.Append(s.Labels, s.Time.UnixMilli(), s.Value) })
			server := testserver.Load(t, kind, fixture.File(t, store))
			out, errs, code := run(t, "check", server.URL, "--warmup", "0")
			if code != want || strings.Contains(out, "ahead") != (want != 0) {
				t.Errorf("%s, with %s's crashes ahead: exit %d\n%s%s", kind, job, code, out, errs)
			}
			server.Stop()
		}
	}
}
