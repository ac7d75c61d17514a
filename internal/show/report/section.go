package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/model"
)

// A section is the part of a report about one result.
type section struct {
	layout
	model.Result
	source  model.Source
	methods []string // those that the tables refer to, by number
}

// groups says what was compared.
func (s *section) groups() []fact {
	rows := []fact{{"Baseline", s.group(s.Baseline)}, {"Candidate", s.group(s.Candidate)}, {"Window", span(s.Window)}}
	if s.Switched != nil {
		rows = append(rows, fact{"Switched", moment(*s.Switched)})
	}
	if s.Deploy != nil {
		rows = append(rows, fact{"Deploy", moment(*s.Deploy)},
			fact{"Before", span(s.Baseline.Window)}, fact{"After", span(s.Candidate.Window)})
	}
	if s.Coverage.Known() {
		leftOut := slices.DeleteFunc(slices.Clone(s.Routes), func(r model.Route) bool { return r.LeftOut == "" })
		rows = append(rows, fact{"Coverage", present.Coverage(float64(s.Coverage), s.work(), len(leftOut))})
	}
	return rows
}

type namedGuardrail struct {
	name     string
	standing model.Guardrail
}

func guardrailsOf(r model.Result) []namedGuardrail {
	g := r.Guardrails
	return []namedGuardrail{{"errors", g.Errors}, {"crashes", g.Crashes}, {"memory", g.Memory}, {"last 15m", g.Recent}}
}

func (s *section) guardrails() fact {
	var parts []string
	for _, g := range guardrailsOf(s.Result) {
		parts = append(parts, g.name+" "+guardrail(g.standing))
	}
	return fact{"Guardrails", strings.Join(parts, ", ")}
}

func (s *section) trade() []fact {
	switch t := s.Trade; {
	case t == nil:
		return nil
	case t.Money != nil:
		return []fact{{"Trade", t.Text + ", which comes to " + t.Money.Text}}
	}
	return []fact{{"Trade", s.Trade.Text}}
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
	return strings.TrimSpace(g.Name+" "+g.Selector) + ": " + strings.Join(parts, ", ")
}

// work names what the servers do.
func (s *section) work() string {
	if s.source.Workload == "jobs" {
		return "jobs"
	}
	return "requests"
}

func (s *section) notes() {
	var items []string
	for _, note := range s.Notes {
		if note.Code != "jit_stats_missing" { // the JIT section lists those
			items = append(items, flagged(note.Severity, note.Text))
		}
	}
	s.listUnder("Notes", items)
}

func (s *section) method() {
	step := format.Duration(seconds(s.StepSeconds))
	rows := []fact{{"Source", fmt.Sprintf("%s, profile %s, steps of %s", s.source.Kind, s.source.Profile, step)}}
	for i, method := range s.methods {
		rows = append(rows, fact{footnote(i), method})
	}
	s.facts(rows)
}

func (s *section) listUnder(heading string, items []string) {
	if len(items) > 0 {
		s.heading(heading)
		s.list(items)
	}
}

// omitted accounts for what a long table leaves out.
func (s *section) omitted(n int, singular, plural string) {
	if n > 0 {
		s.paragraph("The JSON report has " + format.Count(n, singular, plural) + ".")
	}
}
