// Package doctor lists what discovery found and what is missing, with advice on each gap.
package doctor

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
	"jitdash/model"
	"jitdash/query"
)

// Exam is what is known of a source. Report is nil if discovery failed.
type Exam struct {
	Source  model.Source
	Version string
	Plan    query.Plan
	Origins map[string]fleet.Origin
	Report  *model.Report
}

// measure is one line of the list: the origins that could supply it, best first,
// and what to add if none does and the profile has no advice of its own.
type measure struct {
	name, title string
	origins     []string
	advice      string
}

const addProbe = "Add the probe (jitdash probe)"

var measures = []measure{
	{"total_time", "Total time", []string{"total_time"}, ""},
	{"ruby_time", "Ruby-only time", []string{"ruby_time"}, addProbe + ", which times the request thread's CPU."},
	{"percentiles", "Percentiles", []string{fleet.TotalTime.BucketsKey(), fleet.TotalTime.QuantilesKey()},
		"Export latency as a histogram, or add the probe (jitdash probe)."},
	{"ruby_percentiles", "Ruby percentiles", []string{fleet.RubyTime.BucketsKey(), fleet.RubyTime.QuantilesKey()},
		addProbe + ". Percentiles cannot be derived by subtraction."},
	{"gc_time", "GC time", []string{"gc_time"}, "This exporter does not time GC per request. " +
		"If you export such a time, name it as gc_time in a profile of your own."},
	{"queue_time", "Queue time", []string{"queue_time"},
		"Export the time since X-Request-Start, and name it as queue_time in a profile of your own."},
	{"error_rate", "Errors", []string{string(fleet.Responses)},
		"Count requests by status, or add the probe (jitdash probe)."},
	{"memory", "Memory", []string{string(fleet.PSS), string(fleet.HostMemory), string(fleet.RSS)},
		addProbe + ", or label the application's targets with namespace and pod (Kubernetes) " +
			"or alloc_id (Nomad), so that container memory can be joined."},
	{"memory_limit", "Memory limit", []string{string(fleet.MemoryLimit)},
		"Scrape cAdvisor or Nomad, and label the application's targets with namespace and pod, or alloc_id."},
	{"cpu_per_request", "CPU", []string{string(fleet.CPU), string(fleet.HostCPU)},
		addProbe + ", or scrape cAdvisor, Nomad or process-exporter."},
	{"crashes", "Crashes", []string{fleet.CrashesKey},
		addProbe + ", which counts worker deaths by signal, or scrape kube-state-metrics or Nomad."},
	{"start_time", "Start time", []string{string(fleet.Age)},
		addProbe + ". Until then, warm-up counts from counter resets and first samples."},
	{"jit_enabled", "JIT on or off", []string{string(fleet.JITEnabled), fleet.JITName, string(fleet.JITCode)},
		addProbe + "."},
	{"jit_stats", "JIT statistics", []string{string(fleet.JITCode)}, addProbe + "."},
	{"jit_limit", "JIT memory cap", []string{string(fleet.JITLimit), string(fleet.JITCodeLimit)},
		addProbe + ". Until then, Ruby's default is assumed."},
}

// Write prints the findings.
func (e Exam) Write(w io.Writer) {
	row := func(title, status, text string) {
		lead := fmt.Sprintf("%-17s%-9s", title, status)
		for line := range strings.SplitSeq(ansi.Wrap(format.Plain(text), 100-len(lead), ""), "\n") {
			fmt.Fprintln(w, strings.TrimRight(lead+line, " "))
			lead = strings.Repeat(" ", len(lead))
		}
	}
	row("Source", "", e.source())
	if e.Report == nil {
		return
	}
	row("Profile", "found", e.Plan.Profile+": "+e.Plan.Exporter+", "+e.Plan.Workload+" workload")
	row("Application", "found", e.Plan.Application+" {"+e.Plan.Filter+"}")
	for _, r := range e.Report.Results {
		row("Groups", "found", groups(r))
	}
	if e.Source.Kind != "pages" {
		steps := ", for steps of " + format.Duration(e.Plan.Step)
		row("Scrape interval", "found", format.Duration(e.Plan.ScrapeInterval)+steps)
	}
	fmt.Fprintln(w)
	for _, m := range measures {
		if at := slices.IndexFunc(m.origins, func(key string) bool { return e.Origins[key].Method != "" }); at >= 0 {
			row(m.title, "found", e.Origins[m.origins[at]].Method)
		} else {
			row(m.title, "missing", cmp.Or(e.Plan.Advice[m.name], m.advice))
		}
	}
	for _, m := range e.Plan.Measures {
		if c := e.Report.Results[0].Find(m.Name, "mean", ""); c != nil && c.Baseline.Known() && c.Candidate.Known() {
			row(format.Plain(m.Name), "found", "your PromQL")
		} else {
			row(format.Plain(m.Name), "missing", "Its query returns nothing for one of the groups.")
		}
	}
	fmt.Fprintln(w)
	if warning := coarseBuckets(e.Report.Results[0]); warning != "" {
		row("Buckets", "warning", strings.TrimSpace(warning+" "+e.Plan.Advice["buckets"]))
	}
	var shown []string
	for _, r := range e.Report.Results {
		for _, note := range r.Notes {
			if !slices.Contains(shown, note.Text) && note.Code != "jit_stats_missing" {
				shown = append(shown, note.Text)
				row("Note", string(note.Severity), note.Text)
			}
		}
	}
}

func (e Exam) source() string {
	text := e.Source.Kind + " " + e.Source.Name
	if e.Version != "" {
		text += ", which reports version " + e.Version
	}
	if e.Source.Simulated {
		text += " (SIMULATED)"
	}
	return text
}

func groups(r model.Result) string {
	text := format.Split(r.Split)
	if text != "" {
		text += ": "
	}
	side := func(g model.Group) string { return g.Selector + " on " + format.Count(g.Hosts, "host", "hosts") }
	if r.Deploy != nil {
		return text + "before and after " + r.Deploy.Format("2006-01-02T15:04:05Z07:00") + ", " + side(r.Candidate)
	}
	return text + "baseline " + side(r.Baseline) + ", candidate " + side(r.Candidate)
}
