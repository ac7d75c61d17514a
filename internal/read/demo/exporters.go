package demo

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// timingNames are the metric names of one histogram or summary.
type timingNames struct{ base, sum, count, bucket string }

func namesOf(base string) timingNames {
	return timingNames{base, base + "_sum", base + "_count", base + "_bucket"}
}

var (
	discourseTotal = namesOf("discourse_http_duration_seconds")
	discourseRuby  = namesOf("discourse_http_application_duration_seconds")
	probeTotal     = namesOf("jitdash_request_duration_seconds")
	probeRuby      = namesOf("jitdash_request_cpu_seconds")
)

// discourseMetrics writes what discourse-prometheus does, histograms apart.
func discourseMetrics(h *host, p *page) {
	if p.target == nil {
		p.target = slices.Concat(h.pool.labels, []string{"instance", h.name, "alloc_id", h.allocation})
	}
	p.set("discourse_http_requests", h.succeeded, "type", "regular", "verb", "GET", "status", "200")
	p.set("discourse_http_requests", h.failed, "type", "regular", "verb", "GET", "status", "500")
	for _, worker := range h.workers() {
		process := []string{"type", "web", "pid", strconv.Itoa(worker.pid)}
		p.set("discourse_rss", h.rss(worker), process...)
		p.set("discourse_process_cpu_seconds_total", worker.cpu, process...)
		p.set("discourse_yjit_enabled", oneIf(h.jit != nil), process...)
		if h.jit != nil {
			jit := h.compiled(worker)
			p.set("discourse_yjit_code_region_size_bytes", jit.code, process...)
			p.set("discourse_yjit_alloc_size_bytes", jit.metadata, process...)
			p.set("discourse_yjit_compilation_failure_total", jit.failures, process...)
		}
	}
	for i, r := range h.sim.routes {
		summary(p, discourseTotal, &h.timings[i].total, r)
		summary(p, discourseRuby, &h.timings[i].ruby, r)
	}
}

// summary writes nothing before a route's first request, like a real exporter.
func summary(p *page, names timingNames, t *timing, r route) {
	if t.count == 0 {
		return
	}
	controller, action, _ := strings.Cut(r.name, "#")
	p.set(names.sum, t.sum, "controller", controller, "action", action, "success", "true")
	p.set(names.count, t.count, "controller", controller, "action", action, "success", "true")
	for i, q := range summaryQuantiles {
		p.set(names.base, t.quantiles[i], "controller", controller, "action", action, "success", "true", "quantile", q.label)
	}
}

// probe writes what `jitdash probe` does. It has PSS only where it can read smaps.
type probe struct{ pss bool }

func (e probe) metrics(h *host, p *page) {
	if p.target == nil {
		p.target = slices.Concat(h.pool.labels, h.labels, []string{"instance", h.name})
		if h.label("namespace") != "" {
			p.target = append(p.target, "pod", h.name)
		}
	}
	p.set("jitdash_requests_total", h.succeeded, "status", "2xx")
	p.set("jitdash_requests_total", h.failed, "status", "5xx")
	if h.mold {
		p.set("jitdash_worker_deaths_total", h.segfaults, "signal", "SEGV")
		p.set("jitdash_worker_deaths_total", h.kills, "signal", "KILL")
	}
	for _, process := range h.processes {
		e.process(h, p, process)
	}
	for i, r := range h.sim.routes {
		histogram(p, probeTotal, &h.timings[i].total, r, h.sim.bounds)
		histogram(p, probeRuby, &h.timings[i].ruby, r, h.sim.bounds)
	}
}

func (e probe) process(h *host, p *page, process *process) {
	set := func(name string, value float64) { p.set(name, value, "worker", process.slot, "role", process.role) }
	set("jitdash_process_start_time_seconds", float64(h.sim.origin.Add(process.started).Unix()))
	set("jitdash_process_cpu_seconds_total", process.cpu)
	set("jitdash_process_rss_bytes", h.rss(process))
	if e.pss {
		set("jitdash_process_pss_bytes", h.pss(process))
	}
	if h.mold && process.role != "master" {
		set("jitdash_refork_generation", float64(h.generation))
	}
	set("jitdash_jit_enabled", oneIf(h.jit != nil))
	if h.jit == nil {
		p.set("jitdash_info", 1, "worker", process.slot, "role", process.role, "jit", "none", "ruby_version", h.ruby)
		return
	}
	name := cmp.Or(h.jit.name, "yjit")
	p.set("jitdash_info", 1, "worker", process.slot, "role", process.role, "jit", name, "ruby_version", h.ruby)

	jit := h.compiled(process)
	set("jitdash_jit_code_bytes", jit.code)
	set("jitdash_jit_compiled_iseqs", jit.compiled)
	set("jitdash_jit_invalidations", math.Floor(jit.compiled/90))
	if h.jit.limit == 0 { // before Ruby 3.4
		set("jitdash_jit_code_limit_bytes", h.jit.codeLimit)
		return
	}
	set("jitdash_jit_limit_bytes", h.jit.limit)
	set("jitdash_jit_metadata_bytes", jit.metadata)
	set("jitdash_jit_compile_seconds", jit.compiled*0.0007)
	set("jitdash_jit_compile_failures", jit.failures)
	set("jitdash_jit_code_gcs", 0)
}

func histogram(p *page, names timingNames, t *timing, r route, bounds []string) {
	if t.count == 0 {
		return
	}
	p.set(names.sum, t.sum, "route", r.name)
	p.set(names.count, t.count, "route", r.name)
	for i, bound := range bounds {
		p.set(names.bucket, t.buckets[i], "route", r.name, "le", bound)
	}
	p.set(names.bucket, t.count, "route", r.name, "le", "+Inf")
}

// nomadMetrics writes an allocation's memory as the Nomad client does.
func nomadMetrics(h *host, p *page) {
	if p.target == nil {
		p.target = []string{
			"job", "nomad", "instance", h.name + ":4646", "host", h.name, "exported_job", h.label("job"),
			"task_group", h.label("task_group"), "task", "app", "alloc_id", h.allocation,
		}
	}
	p.set("nomad_client_allocs_memory_usage", h.memory())
	p.set("nomad_client_allocs_memory_allocated", h.pool.limit)
}

// cadvisorMetrics writes a container's memory as the kubelet does.
func cadvisorMetrics(h *host, p *page) {
	if p.target == nil {
		p.target = []string{"job", "kubelet", "instance", "node-1",
			"namespace", h.label("namespace"), "pod", h.name, "container", "app"}
	}
	p.set("container_memory_working_set_bytes", h.memory())
	p.set("container_spec_memory_limit_bytes", h.pool.limit)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
