package query

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

// Puma runs Solid Queue's processes beside its own, and one page has them all.
func TestWebAndJobsOnOnePage(t *testing.T) {
	const page = `target job="shop",instance="$host:3000"
		summary jitdash_request_duration_seconds{route="$controller#$action"} total
		summary jitdash_job_duration_seconds{job_class="$controllerJob"} total x=10
		gauge jitdash_host_memory_limit_bytes 8e9
		gauge jitdash_host_memory_used_bytes 7.9e9
		gauge jitdash_process_pss_bytes{worker="0",role="worker"} memory
		gauge jitdash_process_pss_bytes{worker="0",role="job"} memory x=4
		gauge jitdash_process_pss_bytes{worker="0",role="supervisor"} memory x=8
		gauge jitdash_process_pss_bytes{worker="scheduler",role="supervisor"} memory x=16
		gauge jitdash_jit_enabled{worker="0",role="worker"} jit
		gauge jitdash_jit_enabled{worker="0",role="job"} jit
		gauge jitdash_jit_enabled{worker="0",role="supervisor"} jit x=0
		`
	const master = `gauge jitdash_process_pss_bytes{worker="master",role="master"} memory x=2`
	for _, c := range []struct {
		name, exporter, workload string
		seconds, gibibytes       float64
	}{
		{"single mode", page, "", 0.07, 1},
		{"single mode", page, "jobs", 0.7, 4 + 8 + 16},
		{"clustered", page + master, "", 0.07, 1 + 2},
		{"clustered", page + master, "jobs", 0.7, 4 + 8 + 16},
	} {
		w := fixture.New(end)
		w.Minutes = 15
		p := discover(t, w.Store(fixture.Parse(t, c.exporter)).Transport(), Options{Workload: c.workload})
		r := poll(t, p, end)
		total, memory := r.Find("total_time", "mean", ""), r.Find("memory", "mean", "")
		if !near(total.Baseline, c.seconds, 1e-3) || !near(memory.Baseline/(1<<30), c.gibibytes, 1e-3) ||
			!near(memory.Change, 0.1, 1e-3) || r.Design != "groups" {
			t.Errorf("%s %s: %s, %v s, %v bytes", c.name, c.workload, r.Design, total.Baseline, memory.Baseline)
		}
		host := fleet.NewView(p.Snapshots()[0]).Sides[fleet.Candidate].Members[0]
		if len(host.Workers) != 1 || host.Workers[0].Signals[fleet.JITEnabled].At(host.Requests.First) != 1 {
			t.Errorf("%s %s: the workers are %v", c.name, c.workload, host.Workers)
		}
	}
}
