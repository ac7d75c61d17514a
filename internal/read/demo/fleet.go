package demo

import "time"

const (
	mib = 1 << 20
	// masterMemory is what a master has to itself, or a mold: the process from which pitchfork forks workers.
	masterMemory = 40 * mib
)

// A moment is a time relative to the start of the simulation: history is negative.
type moment = time.Duration

// longAgo is before any history, and long enough for everything to be warm.
const longAgo moment = -3 * 24 * time.Hour

// A fleet describes what is simulated.
type fleet struct {
	history time.Duration
	trough  moment  // when the daily load is lowest
	swing   float64 // of the daily load: 0.1 is ±10%
	routes  []route
	buckets []float64 // upper bounds in seconds, without +Inf; nil for summaries
	pools   []pool

	exporter func(*host, *page) // writes the application's metrics
	platform func(*host, *page) // writes the orchestrator's; may be nil
}

// A route's times are log-normal. Its Ruby time and its waiting, for SQL and the
// like, rise and fall together, as both follow the size of the request.
type route struct {
	name       string
	share      float64 // of the requests
	ruby, wait float64 // medians, in seconds
}

// A pool is a set of hosts that run the same releases.
type pool struct {
	name    string   // the hosts are name-01, name-02...
	labels  []string // of the scrape target, as name and value pairs
	hosts   int
	workers int
	rate    float64 // requests a second, for each host
	limit   float64 // bytes of memory, for each host
	offset  float64 // -0.2 is for machines that take 20% less time, whatever they run

	releases []release     // oldest first; there are no hosts before the first
	lifetime time.Duration // after which a host is replaced by one with a new name; 0 for never
	faults   map[int]fault // by host, from 0
}

// A release is what a pool runs from some moment on.
type release struct {
	at     moment
	ruby   string
	jit    *jit     // nil for the interpreter
	labels []string // of the scrape target, beside the pool's

	time    []float64 // multiplies each route's Ruby time; nil for 1
	sigma   float64   // of log latency
	traffic float64   // 0.05 is 5% more requests than the pool's rate

	shared  float64 // bytes that a host's processes share
	private float64 // bytes of each warm worker's own, the JIT's included
	beside  float64 // bytes that the rest of the host uses

	mold        bool          // the server is pitchfork
	reforkEvery time.Duration // 0 for never
}

func (r release) from(at moment) release {
	r.at = at
	return r
}

// masters counts the processes of a host that serve no requests.
func (r release) masters() int {
	if r.mold {
		return 2
	}
	return 1
}

// hostMemory returns the bytes that a typical warm host uses.
func (r release) hostMemory(workers int) float64 {
	return r.shared + float64(workers)*r.private + float64(r.masters())*masterMemory + r.beside
}

// A jit is its use of memory in a warm worker, in bytes.
type jit struct {
	name             string  // "" for yjit
	code, metadata   float64 // what it would use with no cap
	limit, codeLimit float64 // the cap of Ruby 3.4 and later, or that of earlier ones
}

// A fault is what goes wrong with one host.
type fault struct {
	leak       float64       // bytes an hour, for each worker
	crash      moment        // of the first segfault; 0 for none
	crashEvery time.Duration // 0 for no more
}
