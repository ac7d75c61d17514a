package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// A section is the part of a report about one result.
type section struct {
	out     layout
	result  model.Result
	source  model.Source
	methods []string // those that the tables refer to, by number
}

func (s *section) reasons() {
	s.out.list(s.result.Verdict.Reasons)
	if s.result.Beside {
		s.out.paragraph("This is of the jobs alone. They need not pass: the verdict above heeds any sign of harm to them.")
	}
}

// groups says what was compared.
func (s *section) groups() []fact {
	rows := []fact{
		{"Baseline", s.group(s.result.Baseline)}, {"Candidate", s.group(s.result.Candidate)},
		{"Window", span(s.result.Window)},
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

func (s *section) trade() []fact {
	switch t := s.result.Trade; {
	case t == nil:
		return nil
	case t.Money != nil:
		return []fact{{"Trade-off", t.Text + ", which comes to " + t.Money.Text}}
	}
	return []fact{{"Trade-off", s.result.Trade.Text}}
}

func (s *section) group(g model.Group) string {
	parts := []string{format.Count(g.Hosts, "host", "hosts")}
	if g.Requests.Known() {
		parts = append(parts, value(g.Requests, figure.Count)+" "+s.work())
	}
	if g.Compared.Known() {
		parts = append(parts, value(g.Compared, figure.Count)+" compared")
	}
	if g.Errors.Known() {
		parts = append(parts, value(g.Errors, figure.Count)+" failed")
	}
	return strings.TrimSpace(g.Title()+" "+g.Selector) + ": " + strings.Join(parts, ", ")
}

// work names what the servers do.
func (s *section) work() string {
	if s.result.Workload == "jobs" {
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
	rows := []fact{{"Source", fmt.Sprintf("%s%s, steps of %s", s.source.Kind, profile, step)}}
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
