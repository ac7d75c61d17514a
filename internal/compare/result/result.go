// Package result holds the answer to one comparison. The stages in internal/compare fill
// these types, and the screens, reports and alerts read the same ones.
package result

import (
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Result is one comparison of a baseline with a candidate. It shares no memory with the snapshot that
// it came from. Label values in it are raw: whoever shows them makes them safe for the medium.
type Result struct {
	Workload    string            `json:"workload"` // "web" or "jobs"
	Split       map[string]string `json:"split"`
	Window      Window            `json:"window"`
	StepSeconds float64           `json:"step_seconds"`
	Deploy      *time.Time        `json:"deploy"` // set for before/after
	Baseline    Group             `json:"baseline"`
	Candidate   Group             `json:"candidate"`
	Verdict     Verdict           `json:"verdict"`
	Guardrails  Guardrails        `json:"guardrails"`
	Checks      []Finding         `json:"checks"`      // all that went into the verdict
	Comparisons []Comparison      `json:"comparisons"` // overall ones first, then routes, busiest first
	Notes       Notes             `json:"notes"`       // most urgent first
	Trade       *Trade            `json:"trade"`
	Routes      []Route           `json:"routes"` // busiest first
	Hosts       []Host            `json:"hosts"`  // worst first
	Events      []Event           `json:"events"` // oldest first
	JIT         JIT               `json:"jit"`

	// Design is "groups", "history", "crossover", "workers", "before_after" or "one_group".
	Design string `json:"design"`
	// HowToCompare says in a line how to start a comparison. It is "" unless the result is Alone.
	HowToCompare string `json:"how_to_compare,omitempty"`
	// Ended is set if the result is Alone because a comparison has ended.
	Ended *Ending `json:"ended,omitempty"`
	// Switched is when the candidate's hosts stopped running the same as the baseline's, if that is known.
	Switched *time.Time `json:"switched"`

	// Coverage is the share of the baseline's requests on routes that the candidate served too.
	// Routes that are left out are no part of it.
	Coverage Number `json:"coverage"`

	// Arm is the candidate's name if it is one of the arms of a comparison, and "" otherwise.
	Arm string `json:"arm,omitempty"`
	// Best is set if the arm is Better, and clearly faster than each other arm that may be shipped.
	// It is nil without arms.
	Best *bool `json:"best,omitempty"`
	// Tied is set if the arm is Better and none is clearly faster, and yet it is not Best.
	Tied bool `json:"tied,omitempty"`

	// Jobs compares the jobs of the same groups, or is nil. What they object to is in this result's verdict already.
	// The JSON report lists it after the results of the web.
	Jobs *Result `json:"-"`
	// JobsUnproved says in a clause why a pass does not vouch for the application's jobs, or is "".
	JobsUnproved string `json:"-"`
	// Beside is set in that result. Its verdict is on the jobs alone, and need not pass.
	Beside bool `json:"beside_web,omitempty"`

	// Timeline is the time grid of every Trend in the result.
	Timeline Timeline `json:"-"`
	// Progress is nil unless waiting will bring the verdict nearer.
	Progress *Progress `json:"-"`
}

// Sides names the two sides, in the order of every pair of values.
var Sides = [2]string{"baseline", "candidate"}

// Window is a span of time.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Group describes one side.
type Group struct {
	Name     string `json:"name"`
	Selector string `json:"selector"`
	Hosts    int    `json:"hosts"`
	Window   Window `json:"window"` // differs from the result's in a before/after comparison
	Requests Number `json:"requests"`
	Errors   Number `json:"errors"`
	// Compared is how many of the requests the deciding figure rests on. It leaves out
	// warm-up, and the routes and steps that the other group lacks.
	Compared Number `json:"requests_compared"`
}

// Title returns the group's name for people, who do not call a group jit=none or yjit=true.
func (g Group) Title() string {
	switch label, value, _ := strings.Cut(g.Name, "="); {
	case label != "jit" && label != "yjit" && label != "zjit":
	case slices.Contains([]string{"none", "false", "off", "0"}, value):
		return "interpreter"
	case slices.Contains([]string{"true", "on", "1"}, value):
		return label
	}
	return g.Name
}

// Verdict is the answer and the reasons for it, the most important first.
type Verdict struct {
	State   Standing `json:"state"`
	Reasons []string `json:"reasons"`
	Measure string   `json:"measure"` // the deciding one: "ruby_time" or "total_time"
}

// Why returns the line that stands beside the headline: the first reason, or "".
// A pass that is not FASTER says so first.
func (v Verdict) Why() string {
	switch {
	case len(v.Reasons) == 0:
		return ""
	case v.State == NoChange:
		return "No gain shown. " + v.Reasons[0]
	}
	return v.Reasons[0]
}

// Guardrails repeats the standings of four checks, for the scripts that read them from the JSON report.
// It does not cover the other checks, so no screen or report shows it.
type Guardrails struct {
	Errors  Standing `json:"errors"`
	Crashes Standing `json:"crashes"`
	Memory  Standing `json:"memory"`
	Recent  Standing `json:"recent"`
}

// Progress is how far a wait has come: for warm-up to end, or else for a verdict,
// if the estimate and its noise stay as they are.
type Progress struct {
	WarmingUp  bool
	Past, Left time.Duration
}

// Event is something that happened at one moment.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is "deploy", "refork", "restart", "switch", "crash", "fuse", "warm" or "verdict".
	Kind     string   `json:"kind"`
	Severity Standing `json:"severity"`
	Side     string   `json:"side,omitempty"`
	Host     string   `json:"host,omitempty"`
	Text     string   `json:"text"`
	Verdict  Standing `json:"-"` // what it became, for the kind "verdict"
	// HalfUnknown is set for a crash on a host with split workers that may have been in either half.
	HalfUnknown bool `json:"half_unknown,omitempty"`
}

// Name tells a result from the others of its report: "region=eu", "zjit" or "region=eu zjit jobs".
// It is "" for the first result without a split or arms. Label values in it are raw.
func (r Result) Name() string {
	name := strings.TrimSpace(format.Split(r.Split) + " " + r.Arm)
	if r.Beside {
		return strings.TrimSpace(name + " " + r.Workload)
	}
	return name
}

// Crashes returns the crashes among the events, with those of the jobs, oldest first.
func (r Result) Crashes() (crashes []Event) {
	for _, e := range r.Events {
		if e.Kind == "crash" {
			crashes = append(crashes, e)
		}
	}
	if r.Jobs == nil {
		return crashes
	}
	crashes = append(crashes, slices.DeleteFunc(r.Jobs.Crashes(), func(e Event) bool {
		return slices.ContainsFunc(crashes, func(own Event) bool { return own.Host == e.Host && own.Time.Equal(e.Time) })
	})...)
	slices.SortStableFunc(crashes, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return crashes
}

// Step returns the length of a step.
func (r Result) Step() time.Duration { return time.Duration(r.StepSeconds * float64(time.Second)) }

// IsBest reports whether the result is that of the best arm.
func (r Result) IsBest() bool { return r.Best != nil && *r.Best }

// Find returns a comparison, for all routes if route is "", or nil.
func (r Result) Find(measure, stat, route string) *Comparison {
	return r.Figure(figure.Key{Measure: figure.Measure(measure), Stat: figure.Stat(stat)}, route)
}

// Figure is Find for a typed key.
func (r Result) Figure(key figure.Key, route string) *Comparison {
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Key() == key && c.RouteName() == route {
			return c
		}
	}
	return nil
}

// Mean returns the comparison of a measure's mean over all routes, or nil.
func (r Result) Mean(measure figure.Measure) *Comparison { return r.Figure(measure.Mean(), "") }

// Deciding returns the comparison that decides whether the candidate is faster, or nil.
func (r Result) Deciding() *Comparison { return r.Mean(figure.Measure(r.Verdict.Measure)) }

// Blocking returns the checks that block the rollout, the most urgent first.
// With two groups, it is empty only on a pass.
func (r Result) Blocking() []Finding {
	return MostUrgentFirst(slices.DeleteFunc(slices.Clone(r.Checks), func(c Finding) bool { return !c.Standing.Blocks() }))
}

// ChecksAt returns the titles of the checks that have a standing.
func (r Result) ChecksAt(standing Standing) (titles []string) {
	for _, c := range r.Checks {
		if c.Standing == standing {
			titles = append(titles, c.Title)
		}
	}
	return titles
}

// Unwatched returns the titles of the main checks that lack their metric, so that a pass can say what it did not see.
func (r Result) Unwatched() (titles []string) {
	for _, c := range r.Checks {
		if c.Standing == NotExported && c.Judges {
			titles = append(titles, c.Title)
		}
	}
	return titles
}

// CheckCount returns how many checks are OK, and how many have the metrics to run.
func (r Result) CheckCount() (ok, possible int) {
	return len(r.ChecksAt(OK)), len(r.Checks) - len(r.ChecksAt(NotExported))
}
