//go:build integration

package acceptance

import (
	"bytes"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/prompb"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/model"
)

func overallMean(c model.Comparison) bool {
	return c.Route == nil && c.Stat == "mean" && c.Measure != "error_rate"
}

func TestRecordingsOnRealServers(t *testing.T) {
	for _, rec := range recordings {
		fromFile := rec.holdsTruth(t, rec.file())
		for _, kind := range testserver.Kinds {
			t.Run(rec.name+"/"+string(kind), func(t *testing.T) {
				server := testserver.Load(t, kind, rec.file())
				got := rec.holdsTruth(t, server.URL)
				saved, original, replay := recordAndReplay(t, append([]string{server.URL}, quiet...)...)
				testserver.Load(t, kind, saved) // it is accepted
				// Files are read by Prometheus 3's engine. The others' rate() treats the
				// first samples of a series differently, which shows on small routes.
				switch kind {
				case testserver.Prometheus3:
					agree(t, fromFile, got, 1e-6, nil)
					agree(t, original, replay, 1e-6, nil)
				case testserver.Prometheus2:
					agree(t, fromFile, got, 0.01, nil)
					agree(t, original, replay, 0.001, func(c model.Comparison) bool { return c.Route == nil })
				default:
					agree(t, fromFile, got, 0.01, overallMean)
					agree(t, original, replay, 0.01, overallMean)
				}
			})
		}
	}
}

func TestEachExporterOnRealServersWithOnlyAURL(t *testing.T) {
	for name, e := range exporters(t) {
		for _, kind := range testserver.Kinds {
			if (e.Native || strings.Contains(name, "dotted")) && kind != testserver.Prometheus3 {
				continue // the others cannot store these
			}
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				world := fixture.New(time.Now().Add(45 * time.Second))
				var server *testserver.Server
				if e.Native {
					server = testserver.Receive(t)
					remoteWrite(t, server, world, e)
				} else {
					server = testserver.Load(t, kind, fixture.File(t, world.Store(e)))
				}
				givesKnownAnswer(t, e, report(t, server.URL))
			})
		}
	}
}

func TestARecordingKeepsTheBucketsOfNativeHistograms(t *testing.T) {
	server, path := testserver.Receive(t), filepath.Join(t.TempDir(), "native.om.gz")
	remoteWrite(t, server, fixture.New(time.Now()), exporters(t)["otel_native"])
	_, errs, code := run(t, "record", server.URL, "--output", path)
	if code != 0 {
		t.Fatalf("exit %d: %s", code, errs)
	}
	live, replayed := report(t, server.URL), report(t, path)
	agree(t, live, replayed, 0.001, overallMean)
	for _, stat := range []string{"p50", "p90", "p99"} {
		want, got := find(t, live.Results[0], "total_time", stat, ""), find(t, replayed.Results[0], "total_time", stat, "")
		if !near(got.Baseline/want.Baseline, 1, 0.001) || !near(got.Candidate/want.Candidate, 1, 0.001) {
			t.Errorf("%s: replayed %v and %v, want %v and %v", stat, got.Baseline, got.Candidate, want.Baseline, want.Candidate)
		}
	}
}

// Warm-up and deploys use the least usual PromQL, so each server gets them too.
func TestWarmUpAndDeployOnRealServers(t *testing.T) {
	for _, kind := range testserver.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			world := fixture.New(time.Now().Truncate(time.Minute).Add(time.Minute))
			for i := range world.Hosts {
				world.Hosts[i].Restarts, world.Hosts[i].Cold = []int{15 + i/3*2}, true
			}
			server := testserver.Load(t, kind, fixture.File(t, world.Store(exporters(t)["discourse"])))
			c := find(t, report(t, server.URL).Results[0], "ruby_time", "mean", "")
			if !near(c.Change, -0.25, 0.005) || !near(c.Baseline, 0.05, 0.001) {
				t.Errorf("with warm-up left out: %v from %v", c.Change, c.Baseline)
			}
			deploy := report(t, server.URL, "--deploy", "auto").Results[0].Deploy
			if deploy == nil || deploy.Sub(world.At(15)).Abs() > time.Minute {
				t.Errorf("deploy at %v, want %v", deploy, world.At(15))
			}
		})
	}
}

func TestCheckFollowsAServerThatStopsAndReturns(t *testing.T) {
	world := fixture.New(time.Now().Add(time.Minute))
	server := testserver.Load(t, testserver.Prometheus2, fixture.File(t, world.Store(exporters(t)["yabeda"])))
	server.Stop()
	if _, errs, code := run(t, "check", server.URL); code != 2 || !strings.Contains(errs, "connection refused") {
		t.Fatalf("with the server stopped: exit %d, %s", code, errs)
	}
	codes := make(chan int)
	go func() {
		_, _, code := run(t, "check", server.URL, "--wait", "2m")
		codes <- code
	}()
	server.Restart()
	if code := <-codes; code != 0 {
		t.Errorf("after the restart: exit %d", code)
	}
}

func remoteWrite(t *testing.T, server *testserver.Server, world fixture.World, e fixture.Exporter) {
	t.Helper()
	var request prompb.WriteRequest
	world.Play(e, func(s fixture.Sample) {
		indexes := slices.Sorted(maps.Keys(s.Native))
		span := histogram.Span{Offset: int32(indexes[0]), Length: uint32(len(indexes))}
		h := &histogram.FloatHistogram{Schema: 3, Sum: s.Value, PositiveSpans: []histogram.Span{span}}
		for _, index := range indexes {
			h.PositiveBuckets, h.Count = append(h.PositiveBuckets, s.Native[index]), h.Count+s.Native[index]
		}
		request.Timeseries = append(request.Timeseries, prompb.TimeSeries{
			Labels:     prompb.FromLabels(s.Labels, nil),
			Histograms: []prompb.Histogram{prompb.FromFloatHistogram(s.Time.UnixMilli(), h)},
		})
	})
	send(t, server, &request)
}

func send(t *testing.T, server *testserver.Server, request *prompb.WriteRequest) {
	t.Helper()
	body, err := request.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.Post(server.URL+"/api/v1/write", "application/x-protobuf", bytes.NewReader(snappy.Encode(nil, body)))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		t.Fatalf("remote write: %s", resp.Status)
	}
}
