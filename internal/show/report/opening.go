package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// opening returns the three sentences with which a report opens: what changed, what it costs and what to do.
func opening(report model.Report) [3]string {
	results := report.Arms()
	if len(results) == 0 {
		urgent := func(r model.Result) bool { return r.Verdict.State == report.State() }
		results = append(where(report.Results, urgent), slices.DeleteFunc(slices.Clone(report.Results), urgent)...)
	}
	known := where(results, func(r model.Result) bool { return r.Verdict.State != model.Unknown })
	switch {
	case len(results) == 0:
		return [3]string{"There is nothing to compare.", "No cost is known.", "Run jitdash doctor to see what is missing."}
	case len(known) == 0:
		return [3]string{"The data cannot show what changed.", "Nor can it show the cost.", whatToDo(results) + "."}
	}
	// The cost is that of one candidate, in all its splits.
	sameArm := func(r model.Result) bool { return r.Arm == known[0].Arm }
	costed := where(known, sameArm)
	partly := len(costed) < len(where(results, sameArm))
	return [3]string{whatChanged(known) + ".", whatItCosts(costed, partly) + ".", whatToDo(results) + "."}
}

func whatChanged(results []model.Result) string {
	const mostNamed = 3
	first, words := results[0], results[0].Wording()
	work := "request"
	if first.Workload == "jobs" {
		work = "job"
	}
	subject := "the average time of a " + work
	if first.Verdict.Measure == string(figure.RubyTime) {
		subject = "the time that a " + work + " spends in Ruby"
	}
	if first.Arm == "" {
		subject += words.On
	}
	if c := first.Deciding(); c != nil && c.Adjusted() {
		subject = "and correcting for differences between the hosts, " + subject
	}
	var parts []string
	intervalName := "confidence interval " // once is enough
	for _, r := range results[:min(len(results), mostNamed)] {
		part := "not known yet"
		if c := r.Deciding(); c != nil && c.Low.Known() && c.High.Known() {
			size, interval := describeChange(*c)
			part, intervalName = size+" ("+intervalName+interval+")", ""
		}
		if r.Arm != "" {
			part += " on " + r.Arm
		}
		parts = append(parts, part+inSplits(r))
	}
	lead := words.Against + ", " + subject + " is "
	if rest := len(results) - len(parts); rest > 0 {
		return lead + strings.Join(parts, ", ") + fmt.Sprintf(", with %d more below", rest)
	}
	return lead + format.List(parts) + ofJobs(results)
}

// ofJobs adds the change in the jobs' time, if there is one comparison and that change is sure.
func ofJobs(results []model.Result) string {
	if len(results) > 1 || results[0].Jobs == nil || results[0].Jobs.Verdict.State == model.Unknown {
		return ""
	}
	c := results[0].Jobs.Deciding()
	if c == nil || c.Outcome != model.Better && c.Outcome != model.Worse {
		return ""
	}
	size, interval := describeChange(*c)
	return "; for jobs it is " + size + " (" + interval + ")"
}

// describeChange puts a change and its confidence interval into words, and claims no more than its outcome.
func describeChange(c model.Comparison) (size, interval string) {
	unsigned := func(n model.Number) string { return format.Percent(float64(n)) }
	signed := func(n model.Number) string {
		if n < 0 {
			return unsigned(n) + " lower"
		}
		return unsigned(n) + " higher"
	}
	switch c.Outcome {
	case model.Better:
		return signed(c.Change), unsigned(c.High) + " to " + unsigned(c.Low)
	case model.Worse:
		return signed(c.Change), unsigned(c.Low) + " to " + unsigned(c.High)
	}
	return "not shown to be lower or higher", signed(c.Low) + " to " + signed(c.High)
}

// where returns the results that pass a test.
func where(results []model.Result, test func(model.Result) bool) []model.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r model.Result) bool { return !test(r) })
}

// inSplits names the splits of some results: " in cluster=free". It is "" if they have none.
func inSplits(results ...model.Result) string {
	var names []string
	for _, r := range results {
		if len(r.Split) > 0 {
			names = append(names, format.Split(r.Split))
		}
	}
	if names == nil {
		return ""
	}
	return " in " + format.Some(names)
}
