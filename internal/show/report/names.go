package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// titleOf says what a report compares.
func titleOf(report model.Report) string {
	if len(report.Results) == 0 {
		return "Nothing to compare"
	}
	if isOneGroup(report) {
		return oneGroupTitle(report)
	}
	if report.Results[0].Deploy != nil {
		return "Before and after the deploy"
	}
	var candidates []string
	baseline := "the interpreter"
	for _, r := range report.Results {
		name, jit := r.Wording().Hosts[1], r.JIT
		if jit.Baseline.State != result.JITOff || jit.Candidate.State != result.JITOn {
			baseline = r.Wording().Hosts[0]
		} else if r.Arm == "" {
			name = cmp.Or(jit.Candidate.Name, name)
		}
		if !slices.Contains(candidates, name) {
			candidates = append(candidates, name)
		}
	}
	return format.List(candidates) + " compared with " + baseline
}

const dayAndTime = "2 January 2006, 15:04"

// periodOf gives the time that a report covers: "29 December 2026, 10:46 to 11:12 UTC (26m)". It is "" without data.
func periodOf(report model.Report) string {
	var all model.Window
	for _, r := range report.Results {
		if all.Start.IsZero() || r.Window.Start.Before(all.Start) {
			all.Start = r.Window.Start
		}
		if r.Window.End.After(all.End) {
			all.End = r.Window.End
		}
	}
	if !all.End.After(all.Start) {
		return ""
	}
	end := all.End.UTC().Format(dayAndTime)
	if sameDay(all) {
		end = all.End.UTC().Format("15:04")
	}
	length := format.Duration(all.End.Sub(all.Start))
	return fmt.Sprintf("%s to %s UTC (%s)", all.Start.UTC().Format(dayAndTime), end, length)
}

var plainTimes = map[figure.Measure]string{
	figure.TotalTime: "Response time", figure.ResponseTime: "Response and queue time",
	figure.RubyTime: "Ruby time", figure.GCTime: "GC time", figure.QueueTime: "Queue time",
}

// plainName returns a figure's label without abbreviations: "Response time p90", "CPU per request".
func plainName(c model.Comparison, ofJobs bool) string {
	name, isTime := plainTimes[c.Measure]
	switch {
	case !isTime && slices.Contains(figure.Measures, c.Measure):
		name = strings.Replace(c.Label, "/", " per ", 1)
	case !isTime:
		return c.Label // the user's own
	case c.Stat != figure.Mean:
		name += " " + string(c.Stat)
	}
	if ofJobs {
		return strings.NewReplacer("Response", "Run", "request", "job", "Requests", "Jobs").Replace(name)
	}
	return name
}

// partName tells a result from the others of its report: "cluster=free, zjit". It is "" if there are none.
func partName(report model.Report, r model.Result) string {
	parts := []string{format.Split(r.Split), r.Arm}
	if r.Beside {
		parts = append(parts, "Background jobs")
	} else if len(report.All()) > len(report.Results) {
		parts = append(parts, "Web requests")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
