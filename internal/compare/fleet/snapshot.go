// Package fleet holds what was observed of two groups of servers, step by step.
// Package query fills a Snapshot, and a View answers plain questions about it:
// who was up, warm and serving.
package fleet

import (
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// Snapshot is everything known about one comparison.
//
// Time is counted in steps since the Unix epoch: step i covers the time from
// i×Step to (i+1)×Step. Series may reach outside the window.
type Snapshot struct {
	Split    map[string]string // nil without a split
	Step     time.Duration
	From, To int64 // the window is the steps [From, To)

	// Warmup is the time after each host's start that Route timings leave out.
	Warmup time.Duration

	// Zone is the one in which sentences give times. If nil, it is UTC.
	Zone *time.Location
	// Source is the kind of place that the data came from, so that advice can fit. It may be "".
	Source result.SourceKind

	// Deploy is set for a before/after comparison. Baseline and Candidate are
	// then the same Group, and the window includes the history before the deploy.
	Deploy              time.Time
	Baseline, Candidate *Group
	PeriodNames         [2]string // what the user calls before and after, if anything

	// Alone is set if there is nothing to compare. Baseline and Candidate are then the same Group too.
	Alone bool
	Ended *Ending // set if that is because a comparison has ended

	// Arms holds every candidate that is compared with this Baseline, Candidate among them. It is nil without arms.
	Arms []*Group

	// Switched is when the candidate's hosts ceased to run as the baseline's do, if that is known.
	// History holds the steps before it, which each Group's Before describes.
	Switched time.Time
	History  Span
	Insisted Design // the user's choice, or ""

	// Jobs is set if the routes are job classes. IgnoredRoutes holds the user's patterns for those that must not decide.
	Jobs          bool
	IgnoredRoutes []string
	// JobsOf names this set of jobs, if the application has several.
	JobsOf string
	// ByWorker is set if the groups are told apart by a label that each worker gives its own requests.
	ByWorker bool
	// RubyTimeDerived is set if Ruby time is total time less the waits, whoever subtracts them, and not CPU time.
	RubyTimeDerived bool

	// Origins says how each exported timing and signal was obtained. One that is
	// not exported has no entry. Keys are a Measure, its BucketsKey or
	// QuantilesKey, a Signal, a Fact's name, CrashesKey, or an Extra's Key.
	Origins map[string]Origin
	Extras  []Extra
	Probe   Probe

	// NeverAnswered lists the metrics pages that are down, and of which nothing tells the group.
	NeverAnswered []string

	// Findings holds what discovery and polling have to say. One that stands at CannotTell is a fault,
	// such as a failed query, and withholds the verdict. The others become notes.
	Findings []result.Finding
}

// Time returns the moment at which a step begins.
func (s *Snapshot) Time(step int64) time.Time { return time.Unix(0, step*int64(s.Step)).UTC() }

// StepAt returns the step that holds a moment.
func (s *Snapshot) StepAt(t time.Time) int64 { return t.UnixNano() / int64(s.Step) }

// Steps returns how many steps it takes to cover a duration.
func (s *Snapshot) Steps(d time.Duration) int64 { return int64((d + s.Step - 1) / s.Step) }

// Ending is how a comparison ended.
type Ending struct {
	Until    time.Time   // the groups were as they had been up to this time
	Since    time.Time   // the one group has run as it does now from this time
	JIT      string      // that was being tried, if that is known: "YJIT"
	Left     string      // the name of the group that is left, if one is
	ByWorker bool        // the groups were workers of the same hosts
	Last     []*Snapshot // of the comparison up to Until, one for each arm; none if that lies before the window
}

// Probe says whether the hosts have jitdash's probe, so that advice can fit.
type Probe struct {
	Installed bool   // on some hosts at least
	Compared  bool   // its timings are the ones in use
	Advice    string // how to add it, if the application's exporter cannot carry its metrics
}

// Origin tells where a figure comes from.
type Origin struct {
	Method  string   // for people: "sum/count", "container (nomad_client_allocs_memory_usage)"
	Queries []string // PromQL that gives the series
}

// These keys are in Origins when something counts crashes, HTTP statuses, and errors by route.
const (
	CrashesKey     = "crashes"
	StatusesKey    = "statuses"
	RouteErrorsKey = "route_errors"
)

// Extra describes a measure that the user gave as PromQL.
type Extra struct {
	Name, Query, Unit string
	HigherIsBetter    bool
}

// Key is the measure's key in Origins, where its bare name could be taken for a signal's.
func (e Extra) Key() string { return "extra/" + e.Name }

// Group is one side of the comparison.
type Group struct {
	Name, Selector string
	ClaimsJIT      bool // the selector says that a JIT is on, as variant="yjit" does
	Starting       bool // it has begun to serve, but too lately for any whole step to show it

	// Routes holds timings with warm-up left out. The key "" is for timings that
	// have no route label; they count towards the overall figure alone.
	Routes map[string]Route
	Hosts  map[string]*Host
	Extras map[string]*Series

	// WarmupRoutes holds the percentiles of all hosts, in the steps in which this group or another had no warm one.
	WarmupRoutes map[string]Route

	// Responses holds those that were no plain success, by route, warm-up included.
	Responses map[string]*RouteResponses

	// Unread counts the requests whose series lack the labels by which requests are read, as an overflow
	// series does. They are in no other figure, and any of them may have failed.
	Unread *Series

	// Revisions counts the requests, warm-up included, by what their hosts' labels say that they run.
	Revisions map[Revision]*Series

	// Jobs compares each set of this group's jobs with the baseline's, if its routes are those of requests.
	Jobs []*Snapshot

	Before *Group // the same hosts in the Snapshot's History, or nil
}

// Revision is one value of a label that names what a host runs.
type Revision struct {
	Label, Value string
	Whole        bool // it covers the settings too, as a pod template's hash does and a version does not
}

// RouteResponses counts how the requests of one route ended, in each step.
type RouteResponses struct {
	Errors       *Series
	FailingHosts *Series            // that had any of those
	ByStatus     map[string]*Series // for each status below 500 but 200
}

// Measure names a per-request time.
type Measure = figure.Measure

// The times that an exporter may report.
const (
	TotalTime = figure.TotalTime
	RubyTime  = figure.RubyTime
	GCTime    = figure.GCTime
	QueueTime = figure.QueueTime
)

// Measures lists every Measure, in the order in which they are shown.
var Measures = []Measure{RubyTime, TotalTime, GCTime, QueueTime}

// Route holds the timings of one route or job class.
type Route map[Measure]*Timing

// Timing is one time of one route, summed over a group's warm hosts.
type Timing struct {
	Count *Series // requests in the step
	Sum   *Series // their seconds

	// ByStatus divides Count and Sum, if the timings say how each request ended.
	ByStatus map[string]*Timing

	// Buckets are cumulative and sorted, and the last is +Inf. Native histograms
	// are stored in the same form. On a large fleet only busy routes have them.
	Buckets []Bucket

	// Quantiles holds a summary's 0.5, 0.9 and 0.99 in seconds, each the
	// request-weighted average of the processes' own values.
	Quantiles map[float64]*Series
}

// Bucket counts the requests of each step that took at most Upper seconds.
type Bucket struct {
	Upper float64
	Count *Series
}

// WithJobs returns the snapshot, and then those of its jobs.
func (s *Snapshot) WithJobs() []*Snapshot { return append([]*Snapshot{s}, s.Candidate.Jobs...) }
