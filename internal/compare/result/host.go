package result

import "time"

// The statuses of a host.
const (
	HostWarm    = "warm"
	HostWarming = "warming"
	HostGone    = "gone"
)

// Host is the state of one host at the end of its group's window.
type Host struct {
	Name         string   `json:"name"`
	Side         string   `json:"side"` // "baseline" or "candidate"
	Status       string   `json:"status"`
	Severity     Standing `json:"severity"`
	Problem      string   `json:"problem,omitempty"` // what stands out, in a few words
	Latency      Number   `json:"latency_seconds"`   // the recent mean of the deciding measure
	VersusGroup  Number   `json:"latency_vs_group"`  // 0.2 is 20% above the median of its group's warm hosts
	Throughput   Number   `json:"requests_per_second"`
	Memory       Number   `json:"memory_bytes"`
	MemoryLimit  Number   `json:"memory_limit_bytes"`
	Growth       Number   `json:"growth_bytes_per_hour"`
	UntilLimit   Number   `json:"seconds_until_limit"`
	Workers      Number   `json:"workers"`
	WorkerMemory Number   `json:"worker_memory_bytes"` // of the mean worker
	MasterMemory Number   `json:"master_memory_bytes"`
	Age          Number   `json:"age_seconds"`
	Restarts     int      `json:"restarts"`
	Crashes      Number   `json:"crashes"` // missing if nothing counts them

	Requests     float64       `json:"-"` // the warm requests behind Latency
	SteadyGrowth bool          `json:"-"` // Growth is neither noise nor one jump
	WarmFor      time.Duration `json:"-"` // how long its memory has been watched since warm-up
	LatencyTrend []float64     `json:"-"` // on the Timeline
	MemoryTrend  []float64     `json:"-"`
	Headroom     *Headroom     `json:"-"` // nil without a limit
}

// Headroom follows the memory that a limit applies to. Of several containers, it is the one that will be full first.
type Headroom struct {
	Container string    // "" if the host has only one
	Limit     float64   // bytes
	Share     float64   // of the limit that is in use, 0 to 1
	OnCourse  bool      // it will reach the limit soon if it keeps growing
	Used      []float64 // bytes, on the Timeline
}

// Free returns the bytes that are left below the limit.
func (h Headroom) Free() float64 { return max(h.Limit*(1-h.Share), 0) }
