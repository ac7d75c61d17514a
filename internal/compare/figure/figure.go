// Package figure names the figures of a result: what is measured, by which
// statistic and in which unit. The values are those of the JSON report.
package figure

// Measure names what is measured. A user's own measure has the name that they gave it.
type Measure string

// The measures. The first four are the times that an exporter may report for a request.
const (
	RubyTime  Measure = "ruby_time"
	TotalTime Measure = "total_time"
	GCTime    Measure = "gc_time"
	QueueTime Measure = "queue_time"

	ResponseTime  Measure = "total_and_queue_time"
	CPUPerRequest Measure = "cpu_per_request"
	CPU           Measure = "cpu"
	Memory        Measure = "memory"
	ErrorRate     Measure = "error_rate"
	Throughput    Measure = "throughput"
	Crashes       Measure = "crashes"
	Restarts      Measure = "restarts"
)

// Measures lists the measures that jitdash itself gives.
var Measures = []Measure{
	RubyTime, TotalTime, GCTime, QueueTime, ResponseTime,
	CPUPerRequest, CPU, Memory, ErrorRate, Throughput, Crashes, Restarts,
}

// BucketsKey is the key of the measure's buckets in a snapshot's Origins. Their Method is
// "buckets" or "native histogram".
func (m Measure) BucketsKey() string { return string(m) + "/buckets" }

// QuantilesKey is the key of the measure's summary quantiles in a snapshot's Origins.
func (m Measure) QuantilesKey() string { return string(m) + "/quantiles" }

// Key names one figure, such as the mean of Ruby time.
type Key struct {
	Measure Measure
	Stat    Stat
}

// Mean names the measure's mean.
func (m Measure) Mean() Key { return Key{m, Mean} }

// Name returns a measure's name for people. That of a time leaves out the word "time": "Ruby", "Total".
func (m Measure) Name() string {
	if name, ok := names[m]; ok {
		return name
	}
	return string(m)
}

var names = map[Measure]string{
	RubyTime: "Ruby", TotalTime: "Total", GCTime: "GC", QueueTime: "Queue", ResponseTime: "Response",
	CPUPerRequest: "CPU/request", CPU: "CPU/host", Memory: "Memory/host", ErrorRate: "Error rate",
	Throughput: "Requests/host", Crashes: "Crashes", Restarts: "Restarts",
}

// Stat says how a measure is summed up.
type Stat string

// The statistics.
const (
	Mean   Stat = "mean"
	P50    Stat = "p50"
	P90    Stat = "p90"
	P99    Stat = "p99"
	Events Stat = "count"
)

// Unit says how a number is formatted.
type Unit string

// The units.
const (
	Seconds   Unit = "seconds"
	Bytes     Unit = "bytes"
	Ratio     Unit = "ratio"
	PerSecond Unit = "per_second"
	Count     Unit = "count"
	Cores     Unit = "cores"
)
