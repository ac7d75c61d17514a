package present

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
)

var timeLabels = map[figure.Measure]string{
	figure.RubyTime: "Ruby", figure.TotalTime: "Total", figure.GCTime: "GC", figure.QueueTime: "Queue",
}

var labels = map[figure.Measure]string{
	figure.CPUPerRequest: "CPU/request", figure.CPU: "CPU/host", figure.Memory: "Memory/host",
	figure.ErrorRate: "Error rate", figure.Throughput: "Requests/host",
	figure.Crashes: "Crashes", figure.Restarts: "Restarts",
}

// Label is a comparison's short name.
func (w Words) Label(c estimate.Comparison) string {
	switch {
	case timeLabels[c.Measure] != "":
		return timeLabels[c.Measure] + " " + string(c.Stat)
	case c.Measure == figure.Memory && w.SummedRSS:
		return "RSS/host"
	case c.Measure == figure.Memory && w.Memory == fleet.RSS:
		return "RSS/worker"
	}
	return cmp.Or(labels[c.Measure], string(c.Measure))
}

// Method says how a figure was obtained.
func (w Words) Method(c estimate.Comparison) string {
	origin := w.Origins[c.Origins[0]].Method
	switch {
	case c.Basis == estimate.Buckets && c.Pooled > 1:
		return fmt.Sprintf("probit in %s, summed over %d routes", cmp.Or(origin, "buckets"), c.Pooled)
	case c.Basis == estimate.Buckets:
		return "probit in " + cmp.Or(origin, "buckets")
	case c.Basis == estimate.Summary && c.Pooled > 1:
		return "summary: request-weighted average of the routes' " + string(c.Stat)
	case c.Basis == estimate.Summary:
		return "summary: average of per-process " + string(c.Stat) + " in a typical step"
	case c.Measure == figure.Throughput:
		return "requests per warm host"
	case c.Measure == figure.Restarts:
		return "inferred; crashes, deploys and reforks are left out"
	}
	if c.ByStatus {
		return origin + ", status by status"
	}
	return origin
}

// WarmingUp is the remark on a comparison that has no warm step yet.
const WarmingUp = "warming up"

var remarks = map[estimate.Remark]string{
	estimate.StillWarming: WarmingUp, estimate.NoTraffic: "no traffic", estimate.ZeroBaseline: "baseline is zero",
	estimate.TooLittleData: "too little data", estimate.TooLittleHistory: "too little history",
	estimate.BaselineOnly: "baseline only", estimate.CandidateOnly: "candidate only",
	estimate.MixedBuckets: "mixed buckets", estimate.NoEvents: "none", estimate.AgesDiffer: "ages differ",
}

// Remark says why a comparison has no change or no outcome, or returns "".
func Remark(c estimate.Comparison) string {
	switch {
	case c.Remark == estimate.NoEvents && c.Measure == figure.ErrorRate:
		return "no errors"
	case c.Remark == estimate.FewErrors:
		return count(c.Events[candidate]) + " against " + count(c.Events[baseline])
	case c.Remark == estimate.WideBucket:
		return Bucket(c.Bucket[0], c.Bucket[1])
	}
	return remarks[c.Remark]
}

// Bucket says where the requests of a bucket lie.
func Bucket(lower, upper float64) string {
	switch {
	case lower <= 0:
		return "under " + seconds(upper)
	case math.IsInf(upper, 0):
		return "over " + seconds(lower)
	}
	return "between " + seconds(lower) + " and " + seconds(upper)
}

// Trade says what would change if the candidate ran on every host, or returns "" if nothing is known.
func (w Words) Trade() string {
	var parts []string
	t := w.Figures.Trade
	if c := w.Figures.Find(figure.CPUPerRequest, figure.Mean); c != nil && !math.IsNaN(c.LogRatio) {
		parts = append(parts, tradePart(changeOf(c), "CPU", cores(t.CPUCores)))
	}
	if c := w.Figures.Find(figure.Memory, figure.Mean); c != nil && !math.IsNaN(c.LogRatio) {
		amount := memory(t.MemoryBytes, c.Value[candidate]-c.Value[baseline], w.Label(*c))
		parts = append(parts, tradePart(changeOf(c), "memory", amount))
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("On %s, the candidate %s", format.Count(t.Hosts, "host", "hosts"), strings.Join(parts, " and "))
}

func changeOf(c *estimate.Comparison) Change {
	size, low, high := c.Relative()
	return Change{c.Outcome, size, low, high}
}

// tradePart claims no more than the comparison's outcome supports.
func tradePart(c Change, resource, amount string) string {
	verb := "spend"
	if c.Size < 0 {
		verb = "save"
	}
	switch {
	case c.Outcome == estimate.Better || c.Outcome == estimate.Worse:
		return verb + "s " + amount
	case c.Outcome == estimate.NoChange || math.Abs(c.Size) < estimate.LeastChange:
		return "uses about the same " + resource
	}
	return "may " + verb + " " + amount
}
