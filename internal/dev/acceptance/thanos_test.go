//go:build integration

package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/model"
)

// unaligned is four and a half minutes past one of discovery's five-minute steps, as Thanos would align them.
var unaligned = time.Now().Truncate(5 * time.Minute).Add(-30*time.Second - time.Hour)

func until(t time.Time) string { return "--until=" + t.Format(time.RFC3339) }

func TestThanosFrontendShowsHostsThatHaveJustSwitched(t *testing.T) {
	world := fixture.New(unaligned)
	for i := 3; i < len(world.Hosts); i++ {
		world.Hosts[i].Switch = world.Minutes - 4
	}
	stack := testserver.StartThanos(t, fixture.File(t, world.Store(exporters(t)["probe"])))
	want := report(t, stack.Prometheus.URL, until(unaligned), "--warmup=0")
	got := report(t, stack.Frontend.URL, until(unaligned), "--warmup=0")
	if r := got.Results[0]; r.Candidate.Hosts != 3 || r.Window != want.Results[0].Window {
		t.Errorf("%d candidates over %v, want 3 over %v", r.Candidate.Hosts, r.Window, want.Results[0].Window)
	}
	agree(t, want, got, 0.001, nil)
}

func TestThanosFrontendsCacheHidesNoLateSamples(t *testing.T) {
	world, exporter := fixture.New(unaligned), exporters(t)["yabeda"]
	stack := testserver.StartThanos(t, fixture.File(t, world.Store(exporter)))
	state := func() model.Standing { return report(t, stack.Frontend.URL, until(unaligned)).State() }
	if got := state(); got != model.Better {
		t.Fatalf("before the errors arrive: %s", got)
	}
	for i := 3; i < len(world.Hosts); i++ {
		world.Hosts[i].Errors = 0.05
	}
	var late prompb.WriteRequest
	world.Play(exporter, func(s fixture.Sample) {
		if s.Labels.Get("status") == "500" && s.Labels.Get("variant") == "yjit" {
			set := labels.NewBuilder(s.Labels).Set("status", "503").Labels()
			late.Timeseries = append(late.Timeseries, prompb.TimeSeries{
				Labels: prompb.FromLabels(set, nil), Samples: []prompb.Sample{{Value: s.Value, Timestamp: s.Time.UnixMilli()}},
			})
		}
	})
	send(t, stack.Prometheus, &late)
	if got := state(); got != model.Worse {
		t.Errorf("after the errors arrive: %s", got)
	}
}

func TestDistributedThanosPassesDespiteInfosAndNeverWithoutItsStore(t *testing.T) {
	// Discourse's count of requests does not end in _total, on which rate() remarks.
	exporter := exporters(t)["discourse"]
	stack := testserver.StartThanos(t, fixture.File(t, fixture.New(unaligned).Store(exporter)))
	distributed := stack.Distributed(t)
	givesKnownAnswer(t, exporter, report(t, distributed.URL, until(unaligned)))
	replayed(t, distributed.URL, until(unaligned))

	stack.Sidecar.Stop()
	for _, server := range []*testserver.Server{stack.Frontend, distributed} {
		out, errs, code := run(t, "check", server.URL, until(unaligned))
		if code != 3 || !strings.Contains(out+errs, "partial response") {
			t.Errorf("with the sidecar stopped: exit %d: %s%s", code, out, errs)
		}
	}
}
