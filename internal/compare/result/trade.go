package result

import (
	"math"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Trade is what would change if the candidate ran on every host, at the window's traffic.
type Trade struct {
	Hosts       int    `json:"hosts"`        // of all arms, on average over the window
	CPUCores    Number `json:"cpu_cores"`    // negative when CPU is saved
	MemoryBytes Number `json:"memory_bytes"` // positive when more is used; missing for RSS, which cannot be added up
	Text        string `json:"text"`
	Room        *Room  `json:"room,omitempty"`  // nil unless the memory limit of every host is known
	Money       *Money `json:"money,omitempty"` // nil without Prices, or without a confidence interval

	RequestsPerSecond Number `json:"requests_per_second"` // of all those hosts together; jobs, if it is of jobs
	// Unpriced has a sentence for each part that has a price and yet cannot be counted.
	Unpriced []string `json:"unpriced,omitempty"`
}

// Room is what the candidate would leave under the memory limit of the fullest host, if it ran everywhere.
type Room struct {
	Host  string  `json:"host"`
	More  float64 `json:"more_bytes"` // than the baseline uses, on each host; negative if it is less
	Free  float64 `json:"free_bytes"` // negative if it does not fit
	Limit float64 `json:"limit_bytes"`
	Text  string  `json:"text"` // as Describe gives it
}

// Describe gives the room in words: "200MiB more, which leaves 1.10GiB free".
func (r Room) Describe() string {
	if r.More < 0 {
		return format.Bytes(-r.More) + " less, " + r.Leaves()
	}
	return format.Bytes(r.More) + " more, " + r.Leaves()
}

// Leaves is the end of Describe: "which leaves 1.10GiB free".
func (r Room) Leaves() string {
	if r.Free < 0 {
		return "which is " + format.Bytes(-r.Free) + " over the limit"
	}
	return "which leaves " + format.Bytes(r.Free) + " free"
}

// negligible is the relative change below which a resource is said to be used about the same.
const negligible = 0.01

// DescribeCPU says what a change in CPU per request comes to: "saves 4.20 CPU cores".
func DescribeCPU(c Comparison, cores Number) string {
	return describeUse(c, "CPU", format.Value(math.Abs(float64(cores)), figure.Cores)+" CPU cores")
}

// DescribeMemory says what a change in memory comes to. Without a total, it gives the change in RSS that c has.
func DescribeMemory(c Comparison, total Number) string {
	if !total.Known() {
		each := format.Bytes(math.Abs(float64(c.Candidate - c.Baseline)))
		return describeUse(c, "memory", each+" of "+strings.Replace(c.Label, "/", " per ", 1))
	}
	return describeUse(c, "memory", format.Bytes(math.Abs(float64(total)))+" of memory")
}

// describeUse claims no more than the comparison's outcome supports.
func describeUse(c Comparison, resource, amount string) string {
	verb := "cost"
	if c.Change < 0 {
		verb = "save"
	}
	switch {
	case c.Outcome == Better || c.Outcome == Worse:
		return verb + "s " + amount
	case c.Outcome == NoChange || math.Abs(float64(c.Change)) < negligible:
		return "uses about the same " + resource
	}
	return "may " + verb + " " + amount
}
