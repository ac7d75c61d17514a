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
	RubyTime, TotalTime, GCTime, QueueTime, CPUPerRequest, CPU, Memory, ErrorRate, Throughput, Crashes, Restarts,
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

// Standing is how a figure stands: its outcome, or its guardrail's standing where that says more.
type Standing string

// The standings.
const (
	Better     Standing = "better"
	Worse      Standing = "worse"
	NoChange   Standing = "no_change"
	Unclear    Standing = "unclear"
	Suspect    Standing = "suspect"
	InBudget   Standing = "in_budget"
	OverBudget Standing = "over_budget"
	NotJudged  Standing = "not_judged"
	NoData     Standing = "no_data"
)
