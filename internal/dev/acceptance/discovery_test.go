//go:build integration

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/model"
)

// Merging copies, folding junk and reading containers add PromQL that a tidy fleet never asks.
func TestAnUntidyFleetOnRealServers(t *testing.T) {
	var exporters []fixture.Exporter
	for _, replica := range []string{"a", "b"} {
		text := `target job="otel",instance="otel:8889",exported_instance="$host",variant="$group",via="` + replica + `"
			histogram http_server_request_duration_seconds{method="get",path="/$controller",exported_pod="$host"} total
			counter http_server_requests_total{method="get",path="/$controller",code="$status",exported_pod="$host"} requests
			`
		var probes strings.Builder
		for i := range 50 {
			junk := fmt.Sprintf(`{method="get",path="/probe-%d",exported_pod="$host"`, i)
			probes.WriteString("gauge http_server_request_duration_seconds_count" + junk + "} 1 only=app-1\n" +
				"gauge http_server_request_duration_seconds_sum" + junk + "} 0.002 only=app-1\n" +
				"gauge http_server_requests_total" + junk + `,code="404"} 1 only=app-1` + "\n")
		}
		text += probes.String()
		exporters = append(exporters, fixture.Parse(t, text+`target job="kubelet",pod="$host",via="`+replica+`"
			gauge container_memory_working_set_bytes{container="web"} memory
			gauge container_memory_working_set_bytes{container="proxy"} 1e6
			gauge container_spec_memory_limit_bytes{container="proxy"} 1e8`))
	}
	for _, kind := range testserver.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			file := fixture.File(t, fixture.New(time.Now().Add(45*time.Second)).Store(exporters...))
			r := report(t, testserver.Load(t, kind, file).URL).Results[0]
			noted := func(code string) bool {
				return slices.ContainsFunc(r.Notes, func(n model.Finding) bool { return n.Code == code })
			}
			if r.Verdict.State != model.Better || r.Candidate.Hosts != 3 ||
				!noted("stored_twice") || !noted("routes_folded") || noted("memory_limit") {
				t.Errorf("%v on %d hosts: %v", r.Verdict, r.Candidate.Hosts, r.Notes)
			}
			for measure, want := range map[string]float64{"throughput": 9, "memory": 1 << 30, "total_time": 0.07} {
				if got := find(t, r, measure, "mean", "").Baseline; !near(got, want, 0.02*want) {
					t.Errorf("the baseline's %s is %v, want %v", measure, got, want)
				}
			}
			if got := find(t, r, "error_rate", "mean", "").Baseline; !near(got, 0.001, 0.0001) {
				t.Errorf("the baseline's error rate is %v", got)
			}
		})
	}
}
