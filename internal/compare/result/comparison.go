package result

import (
	"math"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Comparison is one figure on both sides. Change is candidate ÷ baseline − 1, and Low and High are
// the ends of its confidence interval. Outcome says where that lies, and ignores budgets.
type Comparison struct {
	Measure   figure.Measure `json:"measure"`
	Stat      figure.Stat    `json:"stat"`
	Route     *string        `json:"route"` // nil for all routes
	Unit      figure.Unit    `json:"unit"`
	Baseline  Number         `json:"baseline"`
	Candidate Number         `json:"candidate"`
	Change    Number         `json:"change"`
	Low       Number         `json:"low"`
	High      Number         `json:"high"`
	Outcome   Standing       `json:"outcome"`
	Method    string         `json:"method"`

	// RawChange is Change before the design corrected it for differences between the hosts.
	RawChange Number `json:"raw_change"`
	// Standing is the outcome, unless a check has more to say: Better, Worse, NoChange,
	// Unclear, Suspect, InBudget, OverBudget, NotJudged or NoData.
	Standing Standing `json:"standing"`
	// Label is a short name for people: "Ruby p50", "Memory/host", "RSS/worker".
	Label string `json:"label"`
	// Remark says in a few words why there is no change or no outcome: "under 5ms", "no traffic".
	Remark string `json:"remark,omitempty"`

	WarmingUp    bool     `json:"-"` // it is too early to judge the figure
	ByStatus     bool     `json:"-"` // its requests were compared status by status
	MixedBuckets bool     `json:"-"` // the hosts of one side have different buckets, so there is no percentile
	Trend        Trend    `json:"-"`
	Distribution []Band   `json:"-"` // nil without buckets
	Queries      []string `json:"-"` // the PromQL behind the figure
	Live         *Live    `json:"-"` // nil unless hosts have been warming up
}

// Key names the figure.
func (c Comparison) Key() figure.Key { return figure.Key{Measure: c.Measure, Stat: c.Stat} }

// RouteName returns the route, or "" for all routes.
func (c Comparison) RouteName() string {
	if c.Route == nil {
		return ""
	}
	return *c.Route
}

// Visible is the least difference between two changes that shows in a percentage.
const Visible = 0.0005

// Adjusted reports whether the design visibly corrected the change for differences between the hosts.
func (c Comparison) Adjusted() bool { return math.Abs(float64(c.RawChange-c.Change)) >= Visible }

// HostRatio is the ratio of the two sides that the design puts down to their hosts. It is 1 if there is none.
func (c Comparison) HostRatio() float64 {
	if !c.Adjusted() {
		return 1
	}
	return float64((1 + c.RawChange) / (1 + c.Change))
}

// MayBeNoise reports whether the change is not established yet.
func (c Comparison) MayBeNoise() bool { return c.Outcome == Undecided || c.WarmingUp }

// ChangeText formats the change, with no more digits than its confidence interval supports.
func (c Comparison) ChangeText() string {
	return format.Change(float64(c.Change), float64(c.Low), float64(c.High))
}

// RawChangeText is ChangeText for the change as it was measured.
func (c Comparison) RawChangeText() string {
	return format.Change(float64(c.RawChange), float64(c.Low), float64(c.High))
}

// IntervalText formats the confidence interval.
func (c Comparison) IntervalText() string { return format.Interval(float64(c.Low), float64(c.High)) }

// WordWidth is the length of the longest word for a figure.
const WordWidth = len("over budget")

// Word returns the word that every screen and report prints beside the figure, and the standing to colour it by.
// Where the standing says only that little is known, a short remark says more.
func (c Comparison) Word() (string, Standing) {
	littleKnown := c.Standing == Unclear || c.Standing == NotJudged || c.Standing == NoData
	switch {
	case c.WarmingUp && !c.Standing.NeedsAttention():
		return "warming up", NotJudged
	case c.Measure == figure.Throughput && c.Standing == Better: // it may only have been sent more
		return "higher", NotJudged
	case c.Measure == figure.Throughput && c.Standing == Worse:
		return "lower", NotJudged
	case littleKnown && c.Remark != "" && len(c.Remark) <= WordWidth:
		return c.Remark, c.Standing
	}
	return c.Standing.Word(), c.Standing
}

// Timeline divides a window into Points equal parts.
type Timeline struct {
	Start    time.Time
	Interval time.Duration
	Points   int // at most 120
}

// Trend follows a comparison through time, with a value per point of the Timeline and NaN for a gap.
type Trend struct {
	// Levels are the baseline's and the candidate's. They keep spikes: a point that
	// covers several steps takes an outlying step's value where there is one.
	Levels [2][]float64
	// Change, Low and High are the estimate and its confidence interval as they stood then.
	Change, Low, High []float64
}

// Live is a figure over all hosts, including those that are warming up. It decides nothing.
type Live struct {
	Baseline, Candidate, Change Number       // over the latest steps
	Levels                      [2][]float64 // as in Trend
}

// Band is the share of each group's requests that took more than Lower and at
// most Upper seconds. The last band's Upper is +Inf.
type Band struct {
	Lower, Upper        float64
	Baseline, Candidate float64
}

// Route is a route's place in the traffic.
type Route struct {
	Name  string `json:"name"`
	Share Number `json:"share"` // of both groups' requests, 0 to 1
	// Impact is the route's part in the change of the deciding measure: the
	// impacts of all routes add up to the overall change.
	Impact Number `json:"impact"`
	OnlyIn string `json:"only_in,omitempty"` // "baseline" or "candidate" if one side never served it
	// LeftOut says why the route does not decide: "health_check", "stream" or "ignored".
	LeftOut string `json:"left_out,omitempty"`
}
