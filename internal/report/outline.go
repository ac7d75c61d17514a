package report

import (
	"fmt"
	"strings"
	"time"

	"jitdash/internal/figure"
	"jitdash/internal/format"
	"jitdash/internal/present"
	"jitdash/model"
)

// A page lays out what the outline says. The text that it is given is raw.
type page interface {
	title(text string)
	verdict(text string)
	heading(text string)
	paragraph(text string)
	list(items []string)
	facts(rows []fact)
	table(columns []column, rows [][]string) // a row of one cell heads the rows below it
}

type fact struct{ name, value string }

type column struct {
	name    string
	numeric bool
}

const caveat = "A change is candidate / baseline - 1. Its interval allows for noise and for chance " +
	"differences between hosts, but not for anything else that sets the groups apart, " +
	"such as zone, hardware or tenants."

// outline says what the text and Markdown reports hold, and in what order.
func outline(p page, report model.Report) {
	p.title("jitdash report: " + report.Source.Name)
	if report.Source.Simulated {
		p.verdict("SIMULATED data: no real servers were measured")
	}
	if len(report.Results) == 0 {
		p.verdict(report.State().Headline() + ": there is nothing to compare")
	}
	for _, r := range report.Results {
		s := &section{page: p, Result: r, source: report.Source}
		s.summary()
		s.notes()
		s.measures()
		s.routes()
		s.hosts()
		s.events()
		s.jit()
		s.method()
	}
}

// A section is the part of a report about one result.
type section struct {
	page
	model.Result
	source  model.Source
	methods []string // those that the tables refer to, by number
}

func (s *section) summary() {
	headline := s.Verdict.State.Headline()
	if len(s.Split) > 0 {
		headline += " for " + format.Split(s.Split)
	}
	s.verdict(headline)
	s.list(s.Verdict.Reasons)

	rows := []fact{{"Baseline", s.group(s.Baseline)}, {"Candidate", s.group(s.Candidate)}, {"Window", span(s.Window)}}
	if s.Deploy != nil {
		rows = append(rows, fact{"Deploy", moment(*s.Deploy)},
			fact{"Before", span(s.Baseline.Window)}, fact{"After", span(s.Candidate.Window)})
	}
	g := s.Guardrails
	rows = append(rows, fact{"Guardrails", fmt.Sprintf("errors %s, crashes %s, memory %s, last 15m %s",
		guardrail(g.Errors), guardrail(g.Crashes), guardrail(g.Memory), guardrail(g.Recent))})
	if s.Trade != nil {
		rows = append(rows, fact{"Trade", s.Trade.Text})
	}
	s.facts(rows)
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
	s.heading("Method")
	step := format.Duration(seconds(s.StepSeconds))
	rows := []fact{{"Source", fmt.Sprintf("%s, profile %s, steps of %s", s.source.Kind, s.source.Profile, step)}}
	for i, method := range s.methods {
		rows = append(rows, fact{footnote(i), method})
	}
	s.facts(rows)
	s.paragraph(caveat)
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

// guardrail shouts the standings that call for a look.
func guardrail(standing model.Guardrail) string {
	word, tone := present.CheckWord(standing)
	if tone >= present.Unsure {
		return strings.ToUpper(word)
	}
	return word
}

func flagged(severity model.Severity, text string) string {
	switch severity {
	case model.Alarm:
		return "ALARM: " + text
	case model.Warning:
		return "Warning: " + text
	}
	return text
}

func value(n model.Number, unit figure.Unit) string { return format.Value(float64(n), unit) }

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

func moment(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

func span(w model.Window) string {
	if !w.End.After(w.Start) {
		return "no data yet"
	}
	start := w.Start.UTC().Format(time.DateTime)
	return fmt.Sprintf("%s to %s (%s)", start, moment(w.End), format.Duration(w.End.Sub(w.Start)))
}
