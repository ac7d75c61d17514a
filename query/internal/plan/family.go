package plan

import (
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// Family is a profile's workload under the names that one server gives it.
type Family struct {
	Profile  *profile.Profile
	Kind     profile.Kind
	Workload *profile.Workload
	Prefix   string
	Dotted   bool  // names keep the dots of OpenTelemetry
	Total    Timer // the metric by which it was found
}

// ServerName returns a name from a profile as this server has it.
func (f *Family) ServerName(name string) string {
	if f.Dotted {
		return name
	}
	return strings.ReplaceAll(name, ".", "_")
}

// ServerNames is ServerName for several.
func (f *Family) ServerNames(names ...string) []string {
	renamed := make([]string, len(names))
	for i, name := range names {
		renamed[i] = f.ServerName(name)
	}
	return renamed
}

// Metric returns the full name of one of the profile's metrics.
func (f *Family) Metric(name string) string { return f.Prefix + f.ServerName(name) }

// RouteLabels returns the labels that name a route.
func (f *Family) RouteLabels() []string { return f.ServerNames(f.Workload.Route...) }

// RequestLabels returns the labels that vary within a host.
func (f *Family) RequestLabels() []string {
	return append(f.RouteLabels(), f.ServerNames(f.Workload.RequestLabels...)...)
}

// Own matches this exporter's series, and not those of another with the same name.
func (f *Family) Own() promql.Matchers {
	return slices.Concat(f.Workload.Match, promql.Present(f.Workload.Require...)).Rename(f.ServerName)
}

// ResponseCounter returns what counts the responses: a counter of their own, or else total time.
func (f *Family) ResponseCounter() Timer {
	if name := f.Workload.Responses.Metric; name != "" {
		return Timer{Name: f.Metric(name), Counter: true}
	}
	return f.Total
}

// Route names the route of a series, or returns "" if it has none.
func (f *Family) Route(labels Labels) string { return labels.Join(f.RouteLabels(), "#") }

// MatchRoutes matches the given routes, and other pairings of their labels' values. For none, it matches all.
func (f *Family) MatchRoutes(routes []Labels) promql.Matchers {
	var matchers promql.Matchers
	for _, name := range f.RouteLabels() {
		if len(routes) > 0 {
			matchers = append(matchers, promql.OneOf(name, Values(routes, name)...)...)
		}
	}
	return matchers
}

// Timer is a summary or a histogram. The zero Timer is one that is not exported.
type Timer struct {
	Name    string
	Native  bool
	Scale   float64 // to seconds
	Counter bool    // it is a plain counter, which has only a count
}

// Part is one of a timer's counters.
type Part string

// The parts, as the names of their metrics end.
const Count, Sum, Bucket Part = "count", "sum", "bucket"

// Exists reports whether the timer is exported.
func (t Timer) Exists() bool { return t.Name != "" }

// Metric returns the name of the metric that holds a part.
func (t Timer) Metric(part Part) string {
	if t.Native || t.Counter {
		return t.Name
	}
	return t.Name + "_" + string(part)
}

// Series selects the series of a part.
func (t Timer) Series(part Part, matchers ...promql.Matchers) string {
	return promql.Series(t.Metric(part), matchers...)
}

// Over applies a range function to a part.
func (t Timer) Over(function string, part Part, window time.Duration, matchers ...promql.Matchers) string {
	expr := promql.Over(function, t.Series(part, matchers...), window)
	if t.Native && part != Bucket {
		return "histogram_" + string(part) + "(" + expr + ")"
	}
	return expr
}

// Timing holds the forms in which one time is exported.
type Timing struct {
	Mean, Buckets, Quantiles Timer
	Minus                    []Timer // when it is derived from total time
	Totals                   []Timer // when it is counted by process and not by request
	Example                  Labels  // of one series of the totals
	Match                    promql.Matchers
	Status                   string // a label of all its series that says how a request ended, if there is one
}

// Responses says how the application's responses are counted.
type Responses struct {
	Example     Labels            // of one series of the counter; nil if errors are not exported
	Errors      []promql.Matchers // those of the profile's whose labels exist
	Status      string            // the label of the HTTP status, if there is one
	MustHave    []string          // that label, if a response without it is an error
	RouteErrors string            // a counter of errors by route, if those of Errors have none
	ByRoute     bool              // errors are known by route
}

// Signal is a profile's source with its names as the server has them.
type Signal struct {
	profile.Source
	Key     profile.Key
	Profile *profile.Profile
	Join    Join
	Example Labels // of one of its series
	// FirstValue makes it count the crashes with which a series first appears, in place of its rises.
	FirstValue bool
	WholeHost  bool // its hosts serve both sides, and it does not say which it describes
}

// External reports whether the signal comes from an exporter outside the application, such as cAdvisor.
func (s Signal) External() bool { return len(s.Profile.Join) > 0 }

// NeedsHosts reports whether the signal can be read only once the hosts are known.
func (s Signal) NeedsHosts() bool {
	return s.External() || s.Key.Is(fleet.CrashesKey, fleet.CrashesCounted)
}

// IsEvent reports whether the signal is about crashes or restarts.
func (s Signal) IsEvent() bool {
	return s.Key.Is(fleet.CrashesKey, fleet.CrashesCounted, fleet.Restarts)
}

// ByContainer reports whether the signal is kept for each of a host's containers.
func (s Signal) ByContainer() bool {
	return s.Key.Is(fleet.HostMemory, fleet.MemoryLimit) && len(s.Profile.Parts) > 0
}

// IsCPU reports whether the signal is CPU time.
func (s Signal) IsCPU() bool { return s.Key.Is(fleet.CPU, fleet.HostCPU) }
