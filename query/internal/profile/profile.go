package profile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/yamlfile"
	"jitdash/query/internal/promql"
)

// AnyPrefix is the Prefix of an exporter whose users choose their own.
const AnyPrefix = "any"

// Probe names the profile of jitdash's probe, and the advice on how to add that.
const Probe = "probe"

// Profile describes one exporter. One with a workload can be compared. The
// signals of every profile are on offer to every comparison.
// A dotted name of a metric or label also matches its form with underscores.
type Profile struct {
	Name     string `yaml:"name"`
	Title    string `yaml:"title"`
	Prefix   string `yaml:"prefix"`
	Priority Number `yaml:"priority"` // the highest wins when several fit

	Web  *Workload `yaml:"web"`
	Jobs *Workload `yaml:"jobs"`

	// Join is set for an exporter outside the process. Each entry is one way to
	// find a series' host, as a map from its labels to the application's. Ports are ignored.
	Join []map[string]string `yaml:"join"`
	// Parts are the labels to sum over within a host, after repeated series of a part are merged.
	// Each part has its own memory limit.
	Parts []string `yaml:"parts"`
	// Proxy marks an exporter in front of the application. Its process metrics are its own,
	// and it is compared only where no application's own metrics are found.
	Proxy bool `yaml:"proxy"`
	// Fallback keeps the profile's memory for when no other has any.
	Fallback bool `yaml:"fallback"`

	// Working names a gauge that is 0 while the exporter's page answers without the application's metrics.
	// The advice under "working" says what to do then.
	Working string `yaml:"working"`

	Process Process           `yaml:"process"`
	Signals map[Key][]Source  `yaml:"signals"` // the first that exists is used; crashes are added up
	Info    []string          `yaml:"info"`    // metrics whose labels may define the groups
	Advice  map[string]string `yaml:"advice"`  // by missing measure, what to add
}

// Workload describes the request or job metrics. A series that merely lacks a label of Require or Match counts
// as unread, as an overflow series does, unless Match leaves it out with !=.
type Workload struct {
	Route         []string        `yaml:"route"`
	RequestLabels []string        `yaml:"request_labels"` // other labels that vary within a host
	Require       []string        `yaml:"require"`        // labels that must be present; by default the route's
	Match         promql.Matchers `yaml:"match"`
	Host          []string        `yaml:"host"` // the first that is present; by default instance

	// Recognise must match some series of an application for the profile to apply.
	Recognise promql.Matchers `yaml:"recognise"`
	// Foreign series mark a process as another runtime that uses the same names.
	Foreign []promql.Selector `yaml:"foreign"`
	// Setup is shown when the responses are exported and the times are not.
	Setup string `yaml:"setup"`
	// Caveat is a note for every comparison.
	Caveat string `yaml:"caveat"`
	// Advice adds to the profile's, for this workload alone.
	Advice map[string]string `yaml:"advice"`

	TotalTime Timing    `yaml:"total_time"`
	RubyTime  Timing    `yaml:"ruby_time"`
	GCTime    Timing    `yaml:"gc_time"`
	QueueTime Timing    `yaml:"queue_time"`
	Responses Responses `yaml:"responses"`
}

// Timing describes a time. Whether each metric is a summary, a classic histogram
// or a native one is read from the server.
type Timing struct {
	Metrics []string `yaml:"metrics"`
	Unit    Unit     `yaml:"unit"`   // of a name that does not end in one
	Minus   []string `yaml:"minus"`  // derives a mean as total time less these
	Totals  []string `yaml:"totals"` // derives a mean from these counters of each process, over all requests
	Method  string   `yaml:"method"`
	// CPU marks a Ruby time that is measured as CPU time. Any other is taken for total time less the waits.
	CPU bool `yaml:"cpu"`
}

// Process says how the series of a host's processes are told apart.
type Process struct {
	ID     []string        `yaml:"id"`
	Master promql.Matchers `yaml:"master"`
	Web    promql.Matchers `yaml:"web"`  // the processes that serve requests
	Jobs   promql.Matchers `yaml:"jobs"` // those that run jobs
}

// Source is one metric that can supply a signal.
type Source struct {
	Metric string          `yaml:"metric"`
	Match  promql.Matchers `yaml:"match"`
	Scale  Number          `yaml:"scale"`
	Kind   string          `yaml:"kind"`   // what it measures, for people: "container"
	Minus  string          `yaml:"minus"`  // a metric to subtract
	Per    string          `yaml:"per"`    // a metric to divide by
	Prefer string          `yaml:"prefer"` // a metric to use in its place wherever that is above 0
	Rate   bool            `yaml:"rate"`   // a CPU gauge that is already per second

	Label string `yaml:"label"` // holds a fact, or the cause of a crash
	Cause string `yaml:"cause"`
	// When counts a rise as a crash only while this series is present and not 0, or has the value it names.
	When promql.Selector `yaml:"when"`
	// Witness is for a counter that exists only just after an event. It names a
	// metric whose presence shows that the counter would be exported.
	Witness string `yaml:"witness"`
}

// Key names what a Source supplies: a signal, a fact or crashes.
//
// host_memory is the application's own, and is compared if there is no PSS. machine_memory counts all that runs
// under machine_limit, and only shows how much room is left. A rise of oom_kills is a crash, unless a source of
// crashes rose on that host at about the same time. Its zeros do not show that nothing crashed.
type Key string

// Keys lists every Key, in the order in which sources are chosen.
var Keys = []Key{
	Key(fleet.PSS), Key(fleet.RSS), Key(fleet.HostMemory), Key(fleet.MemoryLimit), Key(fleet.CPU), Key(fleet.HostCPU),
	Key(fleet.Age), Key(fleet.Generation), Key(fleet.Up), Key(fleet.Restarts),
	Key(fleet.OOMKills), Key(fleet.MachineMemory), Key(fleet.MachineLimit),
	fleet.CrashesKey, fleet.RubyVersion, fleet.JITName,
	fleet.SplitSetting, fleet.SplitProblem, fleet.FuseBlown, Key(fleet.Switched),
	Key(fleet.JITEnabled), Key(fleet.JITCode), Key(fleet.JITMetadata), Key(fleet.JITLimit), Key(fleet.JITCodeLimit),
	Key(fleet.JITCompiled), Key(fleet.JITCompileTime), Key(fleet.JITFailures), Key(fleet.JITInvalidations),
	Key(fleet.JITCodeGCs), Key(fleet.JITSideExits), Key(fleet.JITRatio), Key(fleet.JITCapExpected),
	Key(fleet.JITTraced), Key(fleet.JITResets), Key(fleet.JITCompiledBlocks), Key(fleet.JITConstantInvalidations),
	fleet.JITTracedBy, fleet.JITInvalidatedBy,
}

// UnmarshalText refuses an unknown key.
func (k *Key) UnmarshalText(text []byte) error {
	*k = Key(text)
	if slices.Contains(Keys, *k) {
		return nil
	}
	return fmt.Errorf("unknown signal %q; the nearest valid key is %q", text, yamlfile.Nearest(string(text), Keys))
}

// Is reports whether the key names one of the signals.
func (k Key) Is(signals ...fleet.Signal) bool { return slices.Contains(signals, fleet.Signal(k)) }

// OfHost reports whether the key describes a whole host and not a process.
func (k Key) OfHost() bool {
	return k.Is(fleet.CrashesKey, fleet.HostMemory, fleet.MemoryLimit, fleet.HostCPU, fleet.Restarts, fleet.Up,
		fleet.CrashesCounted, fleet.OOMKills, fleet.MachineMemory, fleet.MachineLimit)
}

// IsFact reports whether the key is read from a label and not from a value.
func (k Key) IsFact() bool {
	return k.Is(fleet.RubyVersion, fleet.JITName, fleet.JITTracedBy, fleet.JITInvalidatedBy,
		fleet.SplitSetting, fleet.SplitProblem, fleet.FuseBlown)
}

// Number is a number, with or without quotes.
type Number float64

// UnmarshalText reads "1024" or "1e-3".
func (n *Number) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil {
		return fmt.Errorf("%q is not a number: write 1024 or 0.001", text)
	}
	*n = Number(value)
	return nil
}

// Unit is a unit of time, as its length in seconds.
type Unit float64

// UnmarshalText reads "seconds" or "milliseconds".
func (u *Unit) UnmarshalText(text []byte) error {
	*u = map[string]Unit{"seconds": 1, "milliseconds": 1e-3}[string(text)]
	if *u == 0 {
		return fmt.Errorf("unknown unit %q: write seconds or milliseconds", text)
	}
	return nil
}

// Kind is a kind of workload.
type Kind string

// The kinds, as --workload names them.
const Web, Jobs Kind = "web", "jobs"

// Workload returns the description of a workload, or nil.
func (p *Profile) Workload(kind Kind) *Workload {
	if kind == Jobs {
		return p.Jobs
	}
	return p.Web
}

// Processes matches the processes that do a workload.
func (p *Profile) Processes(kind Kind) promql.Matchers {
	if kind == Jobs {
		return p.Process.Jobs
	}
	return p.Process.Web
}

// Timing returns the description of a measure.
func (w *Workload) Timing(m fleet.Measure) Timing {
	return map[fleet.Measure]Timing{
		fleet.TotalTime: w.TotalTime, fleet.RubyTime: w.RubyTime, fleet.GCTime: w.GCTime, fleet.QueueTime: w.QueueTime,
	}[m]
}

// Parse reads and checks a profile. The name is for error messages.
func Parse(name string, text []byte) (*Profile, error) {
	p := &Profile{}
	if err := yamlfile.Decode(name, text, p); err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func (p *Profile) check() error {
	if p.Name == "" {
		return errors.New("the profile needs a name")
	}
	for _, name := range []Kind{Web, Jobs} {
		w := p.Workload(name)
		if w == nil {
			continue
		}
		if len(w.TotalTime.Metrics) == 0 {
			return fmt.Errorf("%s needs total_time.metrics, the name of its latency histogram or summary", name)
		}
		w.Responses.complete()
		if w.Require == nil {
			w.Require = w.Route
		}
		if len(w.Host) == 0 {
			w.Host = []string{"instance"}
		}
	}
	for _, key := range Keys {
		for _, source := range p.Signals[key] {
			switch {
			case source.Metric == "":
				return fmt.Errorf("each source of signals.%s needs a metric", key)
			case key.IsFact() && source.Label == "":
				return fmt.Errorf("signals.%s needs the label that holds it", key)
			case key == fleet.CrashesKey && source.Label+source.Cause == "":
				return errors.New("signals.crashes needs a cause, or the label that holds one")
			}
		}
	}
	if slices.ContainsFunc(p.Join, func(way map[string]string) bool { return len(way) == 0 }) {
		return errors.New("each entry of join needs at least one pair of labels")
	}
	return nil
}
