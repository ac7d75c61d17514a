package query

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

// The host has a master, a worker of 1 GiB and one of 1.1 GiB. With the candidate in both, it needs 0.1 GiB more.
func TestASplitHostIsJudgedAtFullRollout(t *testing.T) {
	const (
		gib     = 1 << 30
		master  = `gauge jitdash_process_pss_bytes{worker="master",role="master"} memory x=0.5 only=baseline` + "\n"
		machine = `gauge jitdash_host_memory_used_bytes memory x=3.5 only=baseline
			gauge jitdash_host_memory_limit_bytes memory only=baseline x=`
		container = `target job="kubelet",namespace="shop",pod="$host",container="web"
			gauge container_memory_working_set_bytes memory x=2.6 only=baseline
			gauge container_spec_memory_limit_bytes memory only=baseline x=`
		byRSS = splitYabeda + `gauge process_resident_memory_bytes{half="$group",pid="$group"} memory` + "\n"
	)
	for name, c := range map[string]struct {
		exporter     string
		change, free float64
		want         model.Standing
	}{
		"on a machine with room":  {splitProbe + master + machine + "8", 0.08, 4.4, model.OK},
		"on one that it fills":    {splitProbe + master + machine + "3.95", 0.08, 0.35, model.Suspect},
		"in a container":          {splitProbe + master + container + "4", 0.08, 1.3, model.OK},
		"in one that it fills":    {splitProbe + master + container + "2.95", 0.08, 0.25, model.Suspect},
		"by RSS, in a container":  {byRSS + container + "4", 0.1, 1.3, model.OK},
		"by RSS, and it fills it": {byRSS + container + "2.95", 0.1, 0.25, model.Suspect},
	} {
		r := compare(t, splitHost().Store(fixture.Parse(t, c.exporter)), Options{})
		memory, room := r.Find("memory", "mean", ""), r.Trade.Room
		if room == nil || !near(memory.Change, c.change, 1e-3) || !near(model.Number(room.Free/gib), c.free, 1e-3) ||
			!near(model.Number(room.More/gib), 0.2, 1e-3) || r.Guardrails.Memory != c.want || r.Trade.Hosts != 1 {
			t.Errorf("%s: a change of %v is %s, with %+v", name, memory.Change, r.Guardrails.Memory, room)
		}
	}
	r := compare(t, splitHost().Store(fixture.Parse(t, splitYabeda+container+"4")), Options{})
	if r.Guardrails.Memory != model.NotExported {
		t.Errorf("the container alone tells the halves apart: %s", r.Guardrails.Memory)
	}
}

func TestAWorkerKilledForMemoryIsOneCrash(t *testing.T) {
	const (
		kubelet = `target job="kubelet",namespace="shop",pod="$host",container="web"` + "\n"
		reason  = `gauge kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} 1 only=baseline` + "\n"
	)
	kills := func(n int) string { return kubelet + rises("container_oom_events_total", n, 8) }
	restart := reason + rises("kube_pod_container_status_restarts_total", 1, 9)
	deaths := func(half string, minute float64) string {
		return splitProbe + rises(`jitdash_worker_deaths_total{signal="KILL",jit="`+half+`"}`, 1, minute)
	}
	for name, c := range map[string]struct {
		exporter string
		want     [2]int
	}{
		"that only cAdvisor counts":      {splitProbe + kills(2), [2]int{0, 2}},
		"that the probe counts too":      {deaths("yjit", 7) + kills(1), [2]int{0, 1}},
		"that it puts in the baseline":   {deaths("none", 7) + kills(1), [2]int{1, 0}},
		"and another death, much later":  {deaths("yjit", 17) + kills(1), [2]int{0, 2}},
		"with the rest of its container": {splitProbe + kills(3) + restart, [2]int{0, 1}},
		"or none, which proves nothing":  {splitProbe + kills(0), [2]int{}},
	} {
		p := discover(t, splitHost().Store(fixture.Parse(t, c.exporter)).Transport(), Options{})
		r := poll(t, p, end)
		var got [2]int
		for side, g := range fleet.NewView(p.Snapshots()[0]).Sides {
			for _, crash := range g.Crashes {
				got[side] += crash.Count
			}
		}
		if got != c.want || (r.Guardrails.Crashes == model.NotExported) != (got[fleet.Candidate] == 0) {
			t.Errorf("%s: %v crashes, %s; want %v", name, got, r.Guardrails.Crashes, c.want)
		}
	}
}
