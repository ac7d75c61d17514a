package query

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// relabelled stores an exporter's samples with their labels changed.
func relabelled(w fixture.World, e fixture.Exporter, change func(*labels.Builder)) *embedded.Store {
	store := embedded.New()
	w.Play(e, func(s fixture.Sample) {
		b := labels.NewBuilder(s.Labels)
		change(b)
		store.Append(b.Labels(), s.Time.UnixMilli(), s.Value)
	})
	return store
}

func TestHostsAreFoundBehindACollector(t *testing.T) {
	for _, name := range []string{"prometheus_exporter", "probe", "yabeda", "spanmetrics", "promenade"} {
		exporter := fixture.Read(t, filepath.Join("testdata", "exporters", name+".txt"))
		for _, label := range []string{"hostname", "exported_instance"} {
			t.Run(name+"/"+label, func(t *testing.T) {
				t.Parallel()
				r := compare(t, relabelled(named("interp", "yjit"), exporter, func(b *labels.Builder) {
					b.Set(label, b.Get("instance")).Set("instance", "collector:9394")
				}), Options{})
				change := r.Find("total_time", "mean", "").Change
				if r.Baseline.Hosts != 3 || r.Candidate.Hosts != 3 || !near(change, -0.1786, 0.005) {
					t.Errorf("%d hosts against %d, %v\n%s", r.Baseline.Hosts, r.Candidate.Hosts, change, notes(r))
				}
			})
		}
	}
}

func TestACollectorsOwnHealthAndMemoryAreNoHosts(t *testing.T) {
	const collector = `job="otel",instance="otel:8889",namespace="otel",pod="otel-0"`
	store := named("interp", "yjit").Store(app(t,
		collector+`,exported_job="shop",exported_instance="$host",variant="$group"`,
		"target "+collector, "gauge up 1 only=app-1", "gauge process_resident_memory_bytes 5e7 only=app-1",
		`gauge container_memory_working_set_bytes{container="otel"} 6e7 only=app-1`,
		`target job="node",instance="$host:9100"`, "gauge node_memory_MemTotal_bytes 8e9",
		"gauge node_memory_MemAvailable_bytes memory x=-1 plus=-8e9"))
	poller := discover(t, store.Transport(), Options{})
	memory := poll(t, poller, end).Find("memory", "mean", "")
	if _, up := poller.Snapshots()[0].Origins["up"]; up || memory == nil || !near(memory.Baseline, 1<<30, 1e3) {
		t.Errorf("up is read: %v; memory: %+v", up, memory)
	}
}

func TestOtherLabelsAreNotTakenForHosts(t *testing.T) {
	const tempo, unnamed = "traces_spanmetrics_latency", `job="shop",service="shop",variant="$group"`
	spans := func(metric, target string) fixture.Exporter {
		return fixture.Parse(t, "histogram "+metric+`{span_name="$controller",span_kind="SPAN_KIND_SERVER",`+
			target+`,shard_of="$host"} total`)
	}
	for name, c := range map[string]struct {
		exporters []fixture.Exporter
		hosts     int
		unseen    bool
	}{
		"the Host header": {
			[]fixture.Exporter{app(t, usualTarget+`,host="a.example"`), app(t, usualTarget+`,host="b.example"`)}, 3, false},
		"a machine that all share": {[]fixture.Exporter{app(t, usualTarget+`,hostname="node-1"`)}, 3, false},
		"Tempo with pods":          {[]fixture.Exporter{spans(tempo, unnamed+`,k8s_pod_name="$host"`)}, 3, false},
		"Tempo as it comes":        {[]fixture.Exporter{spans(tempo, unnamed)}, 1, true},
		"a collector alone":        {[]fixture.Exporter{spans("duration_seconds", unnamed+`,instance="otel:8889"`)}, 1, true},
	} {
		r := compare(t, named("interp", "yjit").Store(c.exporters...), Options{})
		if r.Candidate.Hosts != c.hosts || strings.Contains(notes(r), "hosts_unseen") != c.unseen {
			t.Errorf("%s: %d hosts\n%s", name, r.Candidate.Hosts, notes(r))
		}
	}
}

func TestOnlyTheForeignTargetsOfAJobAreLeftOut(t *testing.T) {
	const timed = "\n" + `histogram http_server_request_duration_seconds{method="get",path="/$controller"} `
	ruby := fixture.Parse(t, `target job="pods",instance="$host:80",variant="$group"`+timed+"total")
	for name, other := range map[string]string{
		"with no such metric":  `target job="pods",instance="dns-$host"`,
		"with the same metric": `target job="pods",instance="go-$host",variant="$group"` + timed + "queue",
		"and its own label":    `target job="pods",instance="go-$host",variant="$group",part="api"` + timed + "queue",
	} {
		r := compare(t, named("interp", "yjit").Store(ruby, fixture.Parse(t, other+"\ngauge go_goroutines 9")), Options{})
		if mean := r.Find("total_time", "mean", ""); r.Baseline.Hosts != 3 || !near(mean.Baseline, 0.07, 1e-3) {
			t.Errorf("a Go program %s: %d hosts take %v", name, r.Baseline.Hosts, mean.Baseline)
		}
	}
}

func TestAProxyYieldsToTheApplicationsOwnMetrics(t *testing.T) {
	store := named("interp", "yjit").Store(app(t, usualTarget), fixture.Read(t, "testdata/exporters/kamal_proxy.txt"))
	for asked, want := range map[string]string{"": "yabeda", "kamal-proxy": "kamal_proxy"} {
		poller := discover(t, store.Transport(), Options{Profile: asked})
		r := poll(t, poller, end)
		warned := strings.Contains(notes(r), "health checks")
		if poller.Plan().Profile != want || r.Verdict.State != model.Better || warned != (asked != "") {
			t.Errorf("--profile %q: %s, %v\n%s", asked, poller.Plan().Profile, r.Verdict, notes(r))
		}
	}
}
