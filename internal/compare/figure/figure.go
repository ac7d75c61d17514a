// Package figure names the figures of a result: what is measured, by which
// statistic and in which unit. The values are those of the JSON report.
package figure

import "jitdash/internal/compare/fleet"

// Measure names what is measured. A user's extra measure has the name that they gave it.
type Measure = fleet.Measure

// The measures.
const (
	RubyTime  = fleet.RubyTime
	TotalTime = fleet.TotalTime
	GCTime    = fleet.GCTime
	QueueTime = fleet.QueueTime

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

// Unit says how a figure is spelled.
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
