package doctor

import (
	"cmp"
	"slices"

	"jitdash/internal/compare/fleet"
)

// measure is one line of the list.
type measure struct {
	name, title string   // the first is its key in a profile's advice
	origins     []string // that could supply it, best first
	// What to add if none does and the profile has no advice of its own. In
	// advice, $probe stands for adding the probe. besideProbe is for where that is done.
	advice, besideProbe string
}

const (
	onEveryHost  = "Install the probe on every host of both groups; only some have it."
	updateProbe  = "Upgrade the probe: jitdash probe --install."
	orchestrator = "scrape kube-state-metrics or Nomad"
)

func keys(signals ...fleet.Signal) (names []string) {
	for _, signal := range signals {
		names = append(names, string(signal))
	}
	return names
}

var measures = []measure{
	{"total_time", "Total time", []string{string(fleet.TotalTime)}, "", ""},
	{"ruby_time", "Ruby-only time", []string{string(fleet.RubyTime)},
		"$probe, which times the thread's CPU.", onEveryHost},
	{"percentiles", "Percentiles", []string{fleet.TotalTime.BucketsKey(), fleet.TotalTime.QuantilesKey()},
		"$probe, or export latency as a histogram.", onEveryHost},
	{"ruby_percentiles", "Ruby percentiles", []string{fleet.RubyTime.BucketsKey(), fleet.RubyTime.QuantilesKey()},
		"$probe. Percentiles cannot be derived by subtraction.", onEveryHost},
	{"gc_time", "GC time", []string{string(fleet.GCTime)}, "$probe, which times garbage collection.", updateProbe},
	{"queue_time", "Queue time", []string{string(fleet.QueueTime)},
		"$probe, and have the reverse proxy set the X-Request-Start header.",
		"Have the reverse proxy set the X-Request-Start header."},
	{"error_rate", "Errors", keys(fleet.Responses), "$probe, or count requests by status.", onEveryHost},
	{"memory", "Memory", keys(fleet.PSS, fleet.HostMemory, fleet.RSS),
		"$probe, or label the application's targets with namespace and pod (Kubernetes) " +
			"or alloc_id (Nomad), so that container memory can be joined.",
		"The probe reads memory from /proc, which only Linux has."},
	{"memory_limit", "Memory limit", keys(fleet.MemoryLimit, fleet.MachineLimit),
		"$probe, or scrape cAdvisor or Nomad and label the application's targets with namespace and pod, or alloc_id.",
		"The probe reads it only on Linux. " + updateProbe},
	{"cpu_per_request", "CPU", keys(fleet.CPU, fleet.HostCPU),
		"$probe, or scrape cAdvisor, Nomad or process-exporter.", onEveryHost},
	{"crashes", "Crashes", keys(fleet.CrashesKey), "$probe, which counts worker deaths, or " + orchestrator + ".",
		"The probe counts crashes among forked workers. Run the server with workers, or " + orchestrator +
			". Until then a crash shows as a restart."},
	{"start_time", "Start time", keys(fleet.Age),
		"$probe. Until then, warm-up counts from counter resets and first samples.", onEveryHost},
	{"jit_enabled", "JIT on or off", keys(fleet.JITEnabled, fleet.JITName, fleet.JITCode), "$probe.", onEveryHost},
	{"jit_stats", "JIT statistics", keys(fleet.JITCode), "$probe.",
		"No host runs a JIT. Turn it on in the candidate only, with RUBY_YJIT_ENABLE=1, or in some workers with " +
			"JITDASH_SPLIT=yjit."},
	{"jit_limit", "JIT memory cap", keys(fleet.JITLimit, fleet.JITCodeLimit),
		"$probe. Until then, Ruby's default is assumed.",
		"The probe reads it from RUBYOPT, where a JIT is on; in a split, put --yjit-disable beside it. " +
			"Until then, Ruby's default is assumed."},
}

// forJobs replaces the advice that holds only for a web server.
var forJobs = map[string]struct{ advice, besideProbe string }{
	"queue_time": {"$probe, which times the wait since a job was enqueued.", updateProbe},
	"error_rate": {"$probe, or count the jobs that fail.", onEveryHost},
	"crashes": {
		advice: "A job process cannot tell of its own crash: " + orchestrator + ". Until then it shows as a restart.",
	},
}

// method says how a measure is obtained, or returns "" if it is not.
func (m measure) method(origins map[string]fleet.Origin) string {
	for _, key := range m.origins {
		if method := origins[key].Method; method != "" {
			return method
		}
	}
	return ""
}

// adviceOn says how to get a missing measure, with $probe for adding the probe.
func (e Exam) adviceOn(m measure) string {
	if other, ok := forJobs[m.name]; ok && e.Plan.Workload == "jobs" {
		m.advice, m.besideProbe = other.advice, other.besideProbe
	}
	// The probe's timings are used only if every host has them.
	timing := slices.Contains(fleet.Measures, fleet.Measure(m.name))
	switch probe := e.Snapshot.Probe; {
	case probe.Installed && !probe.Compared && timing:
		return onEveryHost
	case probe.Installed:
		return cmp.Or(m.besideProbe, m.advice)
	}
	return cmp.Or(e.Plan.Advice[m.name], m.advice)
}
