package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// A section is the part of a report about one result.
type section struct {
	out     layout
	result  model.Result
	source  model.Source
	plain   bool     // it names groups and figures for a reader who does not know the dashboard
	past    bool     // it is the last result of a comparison, whose methods have been given already
	methods []string // those that the tables refer to, by number
}

// reasons gives each cause of the verdict once, or else the line that sums up a pass.
func (s *section) reasons() {
	var items []string
	for _, c := range s.result.Causes() {
		text := c.Text
		if c.Detail != "" {
			text += "; " + c.Detail
		}
		items = append(items, strings.Join(slices.Insert(s.about(c), 0, sentence(text)), " "))
	}
	if reasons := s.result.Verdict.Reasons; items == nil && !s.result.Alone() {
		items = reasons[:min(len(reasons), 1)]
	}
	s.out.list(items)
	if s.result.Beside && !s.result.Alone() {
		s.out.paragraph("This is of the jobs alone. They need not pass: " +
			"the verdict on the web heeds any sign of harm to them.")
	}
}

// about returns the sentences that follow a cause: when it began, and what to do.
func (s *section) about(c result.Cause) (sentences []string) {
	once := c.Evidence != nil && c.Evidence.Stat == figure.Events && c.Evidence.Candidate == 1
	if !c.Began.IsZero() && (!once || c.Detail == "") { // the detail of one event has its time
		sentences = append(sentences, "It began at "+clock(c.Began, s.result.Window)+".")
	}
	if c.Remedy != "" {
		sentences = append(sentences, sentence(c.Remedy))
	}
	return sentences
}

// sideName heads the figures of the baseline or of the candidate.
func (s *section) sideName(side int) string {
	name := []model.Group{s.result.Baseline, s.result.Candidate}[side].Title()
	if s.plain && name != "" && !s.result.Alone() {
		return name
	}
	return capitalised(s.result.Wording().Roles[side])
}

func (s *section) label(c model.Comparison) string {
	if s.plain {
		return plainName(c, s.result.Workload == "jobs")
	}
	return c.Label
}

// groups says what was compared.
func (s *section) groups() []fact {
	rows := []fact{
		{"Baseline", s.group(s.result.Baseline)}, {"Candidate", s.group(s.result.Candidate)},
		{"Window", span(s.result.Window)},
	}
	if s.result.Alone() {
		return []fact{{"Fleet", s.group(s.result.Candidate)}, rows[2]}
	}
	for _, m := range s.result.Milestones() {
		rows = append(rows, fact{capitalised(m.Name), moment(m.Time)})
	}
	if s.result.Baseline.Window != s.result.Candidate.Window {
		rows = append(rows, fact{"Before", span(s.result.Baseline.Window)}, fact{"After", span(s.result.Candidate.Window)})
	}
	if s.result.Coverage.Known() {
		rows = append(rows, fact{"Coverage", s.coverage()})
	}
	return rows
}

func (s *section) coverage() string {
	text := format.PercentCovered(float64(s.result.Coverage)) + " of the baseline's " + s.work()
	leftOut := slices.DeleteFunc(slices.Clone(s.result.Routes), func(r model.Route) bool { return r.LeftOut == "" })
	if len(leftOut) > 0 {
		text += ", besides " + format.Count(len(leftOut), "route that is", "routes that are") + " left out"
	}
	return text
}

// checks accounts for every check. It names those that block the rollout and those that could not run.
func (s *section) checks() fact {
	var parts []string
	if blocking := blockingChecks(s.result); blocking != nil {
		parts = append(parts, strings.Join(blocking, ", "))
	}
	ok, possible := s.result.CheckCount()
	parts = append(parts, fmt.Sprintf("%d of %d ok", ok, possible))
	if missing := s.result.ChecksAt(model.NotExported); missing != nil {
		parts = append(parts, "not exported: "+strings.Join(missing, ", "))
	}
	return fact{"Checks", strings.Join(parts, "; ")}
}

// blockingChecks gives each check that blocks the rollout with its standing, in capitals if it needs attention.
func blockingChecks(r model.Result) (texts []string) {
	for _, c := range r.Blocking() {
		word := c.Standing.Word()
		if c.Standing.NeedsAttention() {
			word = strings.ToUpper(word)
		}
		texts = append(texts, c.Title+" "+word)
	}
	return texts
}

// trade gives the result's own share of the cost, unless the opening gives just that.
func (s *section) trade(report model.Report) []fact {
	if s.result.Trade == nil || len(report.Results) == 1 && !s.result.Beside || s.result.Verdict.State == model.Unknown {
		return nil
	}
	return []fact{{"Trade-off", s.result.Trade.Text}}
}

func (s *section) group(g model.Group) string {
	parts := []string{format.Count(g.Hosts, "host", "hosts")}
	if g.Requests.Known() {
		parts = append(parts, value(g.Requests, figure.Count)+" "+s.work())
	}
	if g.Compared.Known() && !s.result.Alone() {
		parts = append(parts, value(g.Compared, figure.Count)+" compared")
	}
	if g.Errors.Known() {
		parts = append(parts, value(g.Errors, figure.Count)+" failed")
	}
	name := g.Title()
	if !s.plain {
		name = strings.TrimSpace(name + " " + g.Selector)
	}
	return name + ": " + strings.Join(parts, ", ")
}

// work names what the servers do.
func (s *section) work() string { return workOf(s.result) }

func workOf(r model.Result) string {
	if r.Workload == "jobs" {
		return "jobs"
	}
	return "requests"
}

func (s *section) notes() {
	var items []string
	for _, note := range s.result.Notes {
		if !note.Repeats {
			items = append(items, flagged(note.Standing, note.Text))
		}
	}
	s.listUnder("Notes", items)
}

func (s *section) method() {
	step := format.Duration(s.result.Step())
	profile := ", profile " + s.source.Profile
	if s.result.Beside {
		profile = "" // it is the web's
	}
	rows := []fact{{"Source", fmt.Sprintf("%s (%s)%s, steps of %s", s.source.Name, s.source.Kind, profile, step)}}
	for i, method := range s.methods {
		rows = append(rows, fact{footnote(i), method})
	}
	s.out.facts(rows)
}

func (s *section) listUnder(heading string, items []string) {
	if len(items) > 0 {
		s.out.heading(heading)
		s.out.list(items)
	}
}

// omitted accounts for what a long table leaves out.
func (s *section) omitted(n int, singular, plural string) {
	if n > 0 {
		s.out.paragraph("The JSON report has " + format.Count(n, singular, plural) + ".")
	}
}
