package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// summary is what a report opens with.
type summary struct {
	advice, changed, costs string
	money                  string // "" without prices
	oneGroup               bool   // changed is then what it runs, and costs are its figures
	next                   string // how to start a comparison
}

// parts returns what there is of the summary, under the names that the page gives it.
func (o summary) parts() []fact {
	parts := []fact{
		{"What to do", o.advice}, {"What changed", o.changed}, {"What it costs", o.costs}, {"In money", o.money},
	}
	if o.oneGroup {
		parts = []fact{{"In short", o.advice}, {"What runs", o.changed}, {"How it does", o.costs}, {"Next", o.next}}
	}
	return slices.DeleteFunc(parts, func(part fact) bool { return part.value == "" })
}

// mostNamed is how many results the opening gives figures of.
const mostNamed = 3

func opening(report model.Report) summary {
	results := report.Arms()
	if len(results) == 0 {
		urgent := func(r model.Result) bool { return r.Verdict.State == report.State() }
		results = append(where(report.Results, urgent), slices.DeleteFunc(slices.Clone(report.Results), urgent)...)
	}
	known := where(results, func(r model.Result) bool { return r.Verdict.State != model.Unknown })
	switch {
	case len(results) == 0:
		return summary{
			advice: "Run jitdash doctor to see what is missing.", changed: "There is nothing to compare.",
			costs: "No cost is known.",
		}
	case isOneGroup(report):
		return oneGroupOpening(report, results)
	case len(known) == 0:
		return summary{
			advice: whatToDo(results) + ".", changed: "The data cannot show what changed.", costs: "Nor can it show the cost.",
		}
	}
	// The cost is that of one candidate, in all its splits.
	sameArm := func(r model.Result) bool { return r.Arm == known[0].Arm }
	costed := where(known, sameArm)
	partly := len(costed) < len(where(results, sameArm))
	return summary{
		advice: whatToDo(results) + ".", changed: whatChanged(known) + ".", costs: whatItCosts(costed, partly) + ".",
		money: inMoney(costed),
	}
}

// whatChanged gives the time that users wait, and then the time in Ruby if that is what decides.
func whatChanged(results []model.Result) string {
	first, words := results[0], results[0].Wording()
	work, whole := "request", "the time that users wait for a response"
	if first.Workload == "jobs" {
		work, whole = "job", "the time that a job takes"
	}
	inRuby := "the time that a " + work + " spends in Ruby"
	subject, pick := whole, waited
	if waited(first) == nil && first.Verdict.Measure == string(figure.RubyTime) {
		subject, pick = inRuby, model.Result.Deciding
	}
	text := words.Against + ", "
	if c := pick(first); c != nil && c.Adjusted() {
		text += "and correcting for differences between the hosts, "
	}
	text += subject
	if first.Arm == "" {
		text += words.On
	}
	text += " is " + changes(results, pick, "confidence interval ")
	// The times as measured would contradict a corrected change.
	if c := pick(first); subject == whole && len(results) == 1 && hasInterval(c) && !c.Adjusted() {
		text += fmt.Sprintf(": %s against %s on average", value(c.Candidate, c.Unit), value(c.Baseline, c.Unit))
	}
	decided := slices.ContainsFunc(results, func(r model.Result) bool { return hasInterval(r.Deciding()) })
	if subject == whole && first.Verdict.Measure == string(figure.RubyTime) && decided {
		text += ". " + capitalised(inRuby) + " is " + changes(results, model.Result.Deciding, "")
	}
	return text + ofJobs(results)
}

// waited returns the mean time of a whole request, with its time in the queue if that is known, or nil.
// The server measures both, so the network is left out.
func waited(r model.Result) *model.Comparison {
	if c := r.Mean(figure.ResponseTime); hasInterval(c) && r.Workload != "jobs" {
		return c
	}
	return r.Mean(figure.TotalTime)
}

func hasInterval(c *model.Comparison) bool { return c != nil && c.Low.Known() && c.High.Known() }

// changes puts one figure of each result into words. Only the first interval is named.
func changes(results []model.Result, pick func(model.Result) *model.Comparison, intervalName string) string {
	var parts []string
	for _, r := range results[:min(len(results), mostNamed)] {
		part := "not known yet"
		if c := pick(r); hasInterval(c) {
			size, interval := describeChange(*c)
			part, intervalName = size+" ("+intervalName+interval+")", ""
		}
		if r.Arm != "" {
			part += " on " + r.Arm
		}
		parts = append(parts, part+inSplits(r))
	}
	if rest := len(results) - len(parts); rest > 0 {
		return strings.Join(parts, ", ") + fmt.Sprintf(", with %d more below", rest)
	}
	return format.List(parts)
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

// grouped gathers the results that are alike, in the order of their first appearance.
func grouped(results []model.Result, alike func(a, b model.Result) bool) (groups [][]model.Result) {
	for _, r := range results {
		if i := slices.IndexFunc(groups, func(g []model.Result) bool { return alike(g[0], r) }); i >= 0 {
			groups[i] = append(groups[i], r)
		} else {
			groups = append(groups, []model.Result{r})
		}
	}
	return groups
}
