package model

import "time"

// Report is the whole answer for one source, in the shape of the JSON report.
type Report struct {
	Schema  int      `json:"schema"`
	Source  Source   `json:"source"`
	Results []Result `json:"results"` // one per split, and within a split one per arm

	// Command repeats the report in a shell. It is "" where none would.
	Command string `json:"-"`
}

// Source says where the data came from.
type Source struct {
	Kind      SourceKind `json:"kind"`
	Simulated bool       `json:"simulated"`
	Profile   string     `json:"profile"`
	Name      string     `json:"name"`     // an address without credentials, a file name or a scenario
	Workload  string     `json:"workload"` // "web" or "jobs"
}

// Result is one comparison of a baseline with a candidate. It shares no memory
// with the Snapshot that it came from. Label values in it are raw: whoever shows
// them makes them safe for the medium.
type Result struct {
	Split       map[string]string `json:"split"`
	Window      Window            `json:"window"`
	StepSeconds float64           `json:"step_seconds"`
	Deploy      *time.Time        `json:"deploy"` // set for before/after
	Baseline    Group             `json:"baseline"`
	Candidate   Group             `json:"candidate"`
	Verdict     Verdict           `json:"verdict"`
	Guardrails  Guardrails        `json:"guardrails"`
	Checks      []Check           `json:"checks"`      // all that went into the verdict
	Comparisons []Comparison      `json:"comparisons"` // overall ones first, then routes, busiest first
	Notes       []Note            `json:"notes"`       // most severe first
	Trade       *Trade            `json:"trade"`
	Routes      []Route           `json:"routes"` // busiest first
	Hosts       []Host            `json:"hosts"`  // worst first
	Events      []Event           `json:"events"` // oldest first
	JIT         JIT               `json:"jit"`

	// Design is "groups", "history", "crossover", "workers" or "before_after".
	Design string `json:"design"`
	// Switched is when the candidate's hosts ceased to run as the baseline's do, if that is known.
	Switched *time.Time `json:"switched"`

	// Coverage is the share of the baseline's requests on routes that the candidate served too.
	// Routes that are left out are no part of it.
	Coverage Number `json:"coverage"`

	// Arm is the candidate's name if it is one of the arms of a comparison, and "" otherwise.
	Arm string `json:"arm,omitempty"`
	// Best is set if the arm is Better, and surely faster than each other arm that may be shipped.
	// It is nil without arms.
	Best *bool `json:"best,omitempty"`
	// Tied is set if the arm is Better and none is surely faster, and yet it is not Best.
	Tied bool `json:"tied,omitempty"`

	// Timeline is the time grid of every Trend in the result.
	Timeline Timeline `json:"-"`
	// Progress is nil unless waiting will bring the verdict nearer.
	Progress *Progress `json:"-"`
}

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

// State is a verdict, or the outcome of one comparison.
type State string

// The states, from the most pressing to the least.
const (
	Worse     State = "worse"
	Unknown   State = "unknown"
	Undecided State = "undecided"
	Better    State = "better"
	NoChange  State = "no_change"
)

// Verdict is the answer and the reasons for it, the weightiest first.
type Verdict struct {
	State   State    `json:"state"`
	Reasons []string `json:"reasons"`
	Measure string   `json:"measure"` // the deciding one: "ruby_time" or "total_time"
}

// Guardrail is the standing of a check.
type Guardrail string

// The standings. Those in Guardrails are never Waiting or CannotTell.
const (
	OK          Guardrail = "ok"
	Suspect     Guardrail = "suspect"
	Breached    Guardrail = "breached"
	NotExported Guardrail = "not_exported"
	Waiting     Guardrail = "waiting"
	CannotTell  Guardrail = "cannot_tell"
)

// Check is what one rule of the verdict found. The verdict is the most pressing standing:
// Breached, then CannotTell, then Suspect and Waiting, which both hold a pass back.
type Check struct {
	Code     string    `json:"code"`
	Standing Guardrail `json:"standing"`
	Text     string    `json:"text,omitempty"`   // what was found, unless it is OK
	Remedy   string    `json:"remedy,omitempty"` // what would settle it
	Subjects []string  `json:"-"`                // the hosts or routes that it speaks of
	Lasting  bool      `json:"-"`                // it holds a pass back, and time alone will not settle it
}

// Guardrails holds the standings of four checks that outrank any speed-up.
type Guardrails struct {
	Errors  Guardrail `json:"errors"`
	Crashes Guardrail `json:"crashes"`
	Memory  Guardrail `json:"memory"`
	Recent  Guardrail `json:"recent"`
}

// Comparison is one figure on both sides. Change is candidate ÷ baseline − 1,
// and Low and High bound it. Outcome ignores budgets.
type Comparison struct {
	Measure   string  `json:"measure"`
	Stat      string  `json:"stat"`
	Route     *string `json:"route"` // nil for all routes
	Unit      string  `json:"unit"`
	Baseline  Number  `json:"baseline"`
	Candidate Number  `json:"candidate"`
	Change    Number  `json:"change"`
	Low       Number  `json:"low"`
	High      Number  `json:"high"`
	Outcome   State   `json:"outcome"`
	Method    string  `json:"method"`

	// RawChange is Change before the design took the luck of the hosts out of it.
	RawChange Number `json:"raw_change"`
	// Standing is the outcome, or the guardrail's standing where that says more: "better", "worse",
	// "no_change", "unclear", "suspect", "in_budget", "over_budget", "not_judged" or "no_data".
	Standing string `json:"standing"`
	// Label is a short name for people: "Ruby p50", "Memory/host", "RSS/worker".
	Label string `json:"label"`
	// Remark says why there is no change or no outcome: "under 5ms", "no traffic".
	Remark string `json:"remark,omitempty"`

	Trend        Trend    `json:"-"`
	Distribution []Band   `json:"-"` // nil without buckets
	Queries      []string `json:"-"` // the PromQL behind the figure
	Live         *Live    `json:"-"` // nil unless hosts have been warming up
}

// Timeline divides a window into Points equal parts.
type Timeline struct {
	Start    time.Time
	Interval time.Duration
	Points   int // at most 120
}

// Trend follows a comparison through time, with a value per point of the
// Timeline and NaN for a gap.
type Trend struct {
	// Baseline and Candidate keep spikes: a point that covers several steps
	// takes an outlying step's value where there is one.
	Baseline, Candidate []float64
	// Change, Low and High are the estimate and its interval as they stood then.
	Change, Low, High []float64
}

// Band is the share of each group's requests that took more than Lower and at
// most Upper seconds. The last band's Upper is +Inf.
type Band struct {
	Lower, Upper        float64
	Baseline, Candidate float64
}

// Severity ranks a note or an event.
type Severity string

// The severities.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Alarm   Severity = "alarm"
)

// Note is a caveat, a finding or an alarm. Code is stable; Text is for people.
type Note struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Text     string   `json:"text"`
}

// Trade is what would change if the candidate ran on every host.
type Trade struct {
	CPUCores    Number `json:"cpu_cores"`    // negative when CPU is saved
	MemoryBytes Number `json:"memory_bytes"` // positive when memory is spent
	Text        string `json:"text"`
	Money       *Money `json:"money,omitempty"` // nil without Prices, or without an interval
}

// Money is a Trade at the user's Prices. Low and High bound it, and a saving is negative.
type Money struct {
	PerMonth float64 `json:"per_month"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	Currency string  `json:"currency"`
	Omits    string  `json:"omits,omitempty"` // "cpu" or "memory", if that could not be priced
	Text     string  `json:"text"`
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

// Host is the state of one host at the end of its group's window.
type Host struct {
	Name         string   `json:"name"`
	Side         string   `json:"side"`   // "baseline" or "candidate"
	Status       string   `json:"status"` // "warm", "warming" or "gone"
	Severity     Severity `json:"severity"`
	Problem      string   `json:"problem,omitempty"` // what stands out, in a few words
	Latency      Number   `json:"latency_seconds"`   // mean of the deciding measure
	VersusGroup  Number   `json:"latency_vs_group"`  // 0.2 is 20% above its group's median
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
	Crashes      Number   `json:"crashes"`

	LatencyTrend []float64 `json:"-"` // on the Timeline
	MemoryTrend  []float64 `json:"-"`
	Headroom     *Headroom `json:"-"` // nil without a limit
}

// Event is something that happened at one moment.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is "deploy", "refork", "restart", "crash", "warm" or "verdict".
	Kind     string   `json:"kind"`
	Severity Severity `json:"severity"`
	Side     string   `json:"side,omitempty"`
	Host     string   `json:"host,omitempty"`
	Text     string   `json:"text"`
	Verdict  State    `json:"-"` // what it became, for the kind "verdict"
	// HalfUnknown is set for a crash on a host with split workers that may have been in either half.
	HalfUnknown bool `json:"half_unknown,omitempty"`
}
