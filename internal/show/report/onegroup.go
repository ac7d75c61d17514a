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

// This file has the parts that differ when there is one group, and nothing to compare it with.

func isOneGroup(report model.Report) bool {
	return len(report.Results) > 0 && report.Results[0].Alone()
}

func oneGroupTitle(report model.Report) string {
	hosts, name := 0, "Ruby"
	for _, r := range report.Results {
		hosts += r.Candidate.Hosts
	}
	if jit := report.Results[0].JIT.Candidate; len(report.Results) == 1 && jit.State == result.JITOn {
		name = cmp.Or(jit.Name, name)
	}
	return name + " on " + format.Count(hosts, "host", "hosts")
}

// oneGroupOpening is given the most urgent result first.
func oneGroupOpening(report model.Report, results []model.Result) summary {
	first := results[0]
	o := summary{oneGroup: true, next: sentence(first.HowToCompare)}
	switch cause := mainCause(first) + inSplits(first) + "."; first.Verdict.State {
	case model.OneGroup:
		o.advice = "Nothing is being compared, and " + noHarm(first) + "."
	case model.Warning:
		o.advice = "Look into this: " + cause
	case model.Worse:
		o.advice = "Roll back " + first.Wording().Subject + ": " + cause
	default:
		o.advice = "Decide nothing until this is fixed: " + cause
	}
	var runs, figures []string
	known := where(results, func(r model.Result) bool { return r.Verdict.State != model.Unknown })
	for _, r := range known[:min(len(known), mostNamed)] {
		of := strings.TrimPrefix(inSplits(r), " in ")
		if of != "" {
			of += ": "
		}
		if reasons := r.Verdict.Reasons; len(reasons) > 0 { // the last is what the group runs
			runs = append(runs, of+sentence(reasons[len(reasons)-1]))
		}
		if text := levels(r); text != "" {
			figures = append(figures, of+text)
		}
	}
	if last, title := report.LastComparison(); title != "" {
		runs = append(runs, fmt.Sprintf("The comparison's last verdict was %s, on %s.",
			last.State().Headline(), last.Results[0].Window.End.UTC().Format(dayAndTime+" UTC")))
	}
	o.changed, o.costs = strings.Join(runs, " "), strings.Join(figures, " ")
	return o
}

// levels gives one group's time and memory in sentences.
func levels(r model.Result) string {
	var sentences []string
	add := func(text string, key figure.Key) {
		if c := r.Figure(key, ""); c != nil && c.Candidate.Known() {
			text = strings.NewReplacer("NAME", plainName(*c, false), "VALUE", value(c.Candidate, c.Unit)).Replace(text)
			sentences = append(sentences, text)
		}
	}
	if r.Workload == "jobs" {
		add("A job takes VALUE on average.", figure.TotalTime.Mean())
	} else {
		add("Users wait VALUE for a response on average.", figure.TotalTime.Mean())
	}
	add("The slowest 10% take over VALUE.", figure.Key{Measure: figure.TotalTime, Stat: figure.P90})
	add("NAME is VALUE on average.", figure.RubyTime.Mean())
	add("NAME is VALUE.", figure.Memory.Mean())
	limited := slices.DeleteFunc(slices.Clone(r.Hosts), func(h model.Host) bool {
		return h.Headroom == nil || h.Status == result.HostGone
	})
	if len(limited) > 0 {
		fullest := slices.MaxFunc(limited, func(a, b model.Host) int {
			return cmp.Compare(a.Headroom.Share, b.Headroom.Share)
		})
		sentences = append(sentences, "The fullest host is at "+format.Percent(fullest.Headroom.Share)+" of its limit.")
	}
	return strings.Join(sentences, " ")
}

// ownFigures is the table of all figures, without a baseline or a change.
func (s *section) ownFigures() {
	var rows [][]string
	for _, c := range s.result.Comparisons {
		if c.Route == nil {
			rows = append(rows, []string{s.label(c), value(c.Candidate, c.Unit), s.cite(c.Method), ownStanding(c)})
		}
	}
	if len(rows) > 0 {
		s.out.heading("Overall")
		s.out.table([]column{{name: "Measure"}, leading("Value"), {name: "How"}, {name: "Remark"}}, rows)
	}
}

// ownStanding is "" for a figure of one group about which there is nothing to say.
func ownStanding(c model.Comparison) string {
	if c.Standing == model.NotJudged && c.Remark == "" && !c.WarmingUp {
		return ""
	}
	return standing(c)
}

// ownRoutes has a row for each route.
func (s *section) ownRoutes(heading string) {
	routes, hidden := s.notableRoutes()
	if len(routes) == 0 {
		return
	}
	// The columns are those of the busiest route.
	var keys []figure.Key
	columns := []column{{name: "Route"}, number("Share")}
	for _, c := range s.timings(routes[0].Name) {
		keys = append(keys, c.Key())
		columns = append(columns, column{name: s.label(c), numeric: true, leading: len(keys) == 1})
	}
	var rows [][]string
	for _, route := range routes {
		row := []string{route.Name, value(route.Share, figure.Ratio)}
		for _, key := range keys {
			c := cmp.Or(s.result.Figure(key, route.Name), &model.Comparison{Candidate: result.Missing})
			row = append(row, value(c.Candidate, c.Unit))
		}
		rows = append(rows, row)
	}
	if heading != "" {
		s.out.heading(heading)
	}
	s.out.table(columns, rows)
	s.omitted(hidden, "quieter route", "quieter routes")
}

// history opens the last result of a comparison that has ended. It gives no advice, which would be out of date.
func history(last model.Report) []string {
	o := opening(last)
	return slices.DeleteFunc([]string{
		fmt.Sprintf("%s, %s. The verdict was %s.", titleOf(last), periodOf(last), last.State().Headline()),
		o.changed, o.costs, o.money,
	}, func(text string) bool { return text == "" })
}

// lastFigures gives one of those last results in full.
func (s *section) lastFigures(name string) {
	if name != "" {
		s.out.heading(name + ": was " + s.result.Verdict.State.Headline())
	}
	var causes []string
	for _, c := range s.result.Causes() {
		causes = append(causes, c.Text)
	}
	s.out.list(causes)
	s.past = true
	s.measures()
}
