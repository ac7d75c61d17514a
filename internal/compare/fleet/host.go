package fleet

import (
	"slices"
	"time"
)

// Host is one value of the profile's host label. Its series include warm-up.
// It belongs to its group in the steps where Requests has a value; a machine
// that changes sides is a Host in both groups.
type Host struct {
	Name      string
	Signals   map[Signal]*Series
	Processes map[string]*Process // by ID; a lone unlabelled process has the ID ""
	Crashes   map[string]*Series  // counted crashes per step, by cause: "SEGV", "OOM kill"
	// UnlabelledCrashes are those of a host with split workers whose metric does not say which half they
	// were in. Both halves hold the same ones, and a View counts them once.
	UnlabelledCrashes map[string]*Series
	// Containers is set for a pod or an allocation, each of whose containers has its own memory limit.
	Containers map[string]*Container
	Starts     []Start // oldest first; empty when the host's age is unknown
	Latest     Latest
}

// HasLimit reports whether the host, its machine or any of its containers may have a memory limit.
func (h *Host) HasLimit() bool {
	return len(h.Containers) > 0 || !h.Signals[MemoryLimit].Empty() || !h.Signals[MachineLimit].Empty()
}

// Container is the memory of one container in bytes, and its limit if it has one.
type Container struct{ Memory, Limit *Series }

// Start is a moment at which a host began to serve from cold.
type Start struct {
	Time     time.Time
	Restart  bool   // the host had been seen before
	Evidence string // "start time", "counter reset", "first sample" or BySwitch
	Seen     int64  // for BySwitch, the first step that shows the new worker
}

// Process is a master or a worker.
type Process struct {
	ID      string
	Master  bool // a master, monitor or mold: it serves no requests
	Signals map[Signal]*Series
	Facts   map[Fact]*Series // 1 in the steps where the fact holds
}

// Fact is something that a process says of itself in a label.
type Fact struct{ Name, Value string }

// The names of facts.
const (
	RubyVersion = "ruby_version" // "3.4.8"
	JITName     = "jit_name"     // "yjit", "zjit" or "none"

	// These name a line of code. Their series hold the time at which it was found, and how often it has run.
	JITTracedBy      = "jit_traced_by"
	JITInvalidatedBy = "jit_invalidated_by"
)

// Fact returns the value that a fact has in a step, or "".
func (p *Process) Fact(name string, step int64) string {
	value := ""
	for fact, holds := range p.Facts {
		if fact.Name == name && holds.Has(step) {
			value = max(value, fact.Value)
		}
	}
	return value
}

// Signal names a series of a host or a process. The names are also the keys of
// a profile's signals.
type Signal string

// Signals of a host.
const (
	Requests     Signal = "requests"      // timed requests in the step
	TotalSeconds Signal = "total_seconds" // their total time
	RubySeconds  Signal = "ruby_seconds"  // their Ruby-only time
	QueueSeconds Signal = "queue_seconds" // their wait for a worker, on every route; jobs have none
	Responses    Signal = "responses"     // requests in the step that have a status
	Errors       Signal = "errors"        // those that failed; none is 0 wherever Responses has a value
	Lifetime     Signal = "lifetime"      // the request counters' reading, which falls at a restart
	Up           Signal = "up"            // 0 if a scrape failed in the step, else 1
	HostMemory   Signal = "host_memory"   // bytes of the container or machine
	MemoryLimit  Signal = "memory_limit"  // bytes; missing if any of its containers has no limit
	HostCPU      Signal = "host_cpu"      // seconds used in the step by the container or machine
	Restarts     Signal = "restarts"      // restarts in the step that an orchestrator counted, crashes included
	OOMKills     Signal = "oom_kills"     // processes killed for memory in the step; none is no proof that none crashed

	// These describe the machine, or the cgroup if its limit is lower, with all else that runs there.
	MachineMemory Signal = "machine_memory" // bytes in use
	MachineLimit  Signal = "machine_limit"  // bytes

	LeftOutRequests Signal = "left_out_requests" // those of Requests whose time is not in TotalSeconds or RubySeconds
	SumsMissing     Signal = "sums_missing"      // above 0 if the host's counts and sums do not pair up
	Jumps           Signal = "jumps"             // above 0 if a request counter has fallen back again and again
	CrashesCounted  Signal = "crashes_counted"   // has a value while something counts the host's crashes
)

// Signals of a process. JIT counts are readings since the process started, and
// a forked worker inherits its parent's.
const (
	PSS        Signal = "pss"        // bytes
	RSS        Signal = "rss"        // bytes
	CPU        Signal = "cpu"        // seconds used in the step
	Age        Signal = "start_time" // seconds from the process's start to the end of the step
	Generation Signal = "generation" // pitchfork's refork generation

	JITEnabled       Signal = "jit_enabled"       // 0 or 1
	JITCode          Signal = "jit_code"          // bytes
	JITMetadata      Signal = "jit_metadata"      // bytes
	JITLimit         Signal = "jit_limit"         // bytes allowed for code and metadata together
	JITCodeLimit     Signal = "jit_code_limit"    // bytes allowed for code alone
	JITCapExpected   Signal = "jit_cap_expected"  // 1 if the JIT is meant to reach its cap
	JITCompiled      Signal = "jit_compiled"      // methods and blocks compiled
	JITCompileTime   Signal = "jit_compile_time"  // seconds
	JITFailures      Signal = "jit_failures"      // compilations that failed
	JITInvalidations Signal = "jit_invalidations" // count
	JITCodeGCs       Signal = "jit_code_gcs"      // count
	JITSideExits     Signal = "jit_side_exits"    // count
	JITRatio         Signal = "jit_ratio"         // share of instructions run in the JIT, 0 to 1

	JITTraced                Signal = "jit_traced"                 // 1 if a tracer has stopped the JIT, else 0
	JITResets                Signal = "jit_resets"                 // times that all compiled code was thrown away
	JITCompiledBlocks        Signal = "jit_compiled_blocks"        // basic blocks compiled, counting each time
	JITConstantInvalidations Signal = "jit_constant_invalidations" // caches of constants cleared while in use
)

// Warming reports whether any part of a step falls within the warm-up that
// follows one of the host's starts.
func (s *Snapshot) Warming(h *Host, step int64) bool {
	for _, start := range h.Starts {
		if from, to := s.WarmupSteps(start); from <= step && step < to {
			return true
		}
	}
	return false
}

// WarmupSteps returns the steps [from, to) that a start leaves out.
func (s *Snapshot) WarmupSteps(start Start) (from, to int64) {
	from = s.StepAt(start.Time)
	if s.Warmup <= 0 {
		return from, from
	}
	return from, s.StepAt(start.Time.Add(s.Warmup-1)) + 1
}

// WorkersAt returns how many workers reported in a step.
func (h *Host) WorkersAt(step int64) (count int) {
	for _, p := range h.Processes {
		if !p.Master && slices.ContainsFunc(workerSignals, func(s Signal) bool { return p.Signals[s].Has(step) }) {
			count++
		}
	}
	return count
}
