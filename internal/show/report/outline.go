package report

import (
	"fmt"
	"io"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// A layout sets out the parts of a section. The text that it is given is raw.
type layout interface {
	heading(text string)
	paragraph(text string)
	list(items []string)
	facts(rows []fact)
	table(columns []column, rows [][]string) // a row of one cell heads the rows below it
	command(line string)
	snippet(lines []string) // to be pasted as they are
}

// A page lays out what the outline says.
type page interface {
	layout
	fmt.Stringer
	title(text string)
	verdict(text string)
	lead(sentences ...string)
	// fold hides what write adds behind a label, where the format can.
	fold(label string, write func())
}

type fact struct{ name, value string }

type column struct {
	name    string
	numeric bool
	leading bool // it matters most, so a narrow page keeps it beside the row's name
}

func number(name string) column { return column{name: name, numeric: true} }

func leading(name string) column { return column{name: name, numeric: true, leading: true} }

const (
	simulated = "SIMULATED data: no real servers were measured"
	caveat    = "A change is candidate / baseline - 1. Its confidence interval allows for noise and for " +
		"chance differences between hosts, but not for anything else that sets the groups apart, " +
		"such as zone, hardware or tenants."
)

// writeOutline says what the text and Markdown reports hold, and in what order.
func writeOutline(w io.Writer, p page, report model.Report) error {
	p.title("jitdash report: " + titleOf(report))
	p.lead(periodOf(report))
	if report.Source.Simulated {
		p.verdict(simulated)
	}
	if len(report.Results) == 0 {
		p.verdict(report.State().Headline())
	}
	var sentences []string
	for _, part := range opening(report).parts() {
		sentences = append(sentences, part.value)
	}
	p.lead(sentences...)
	if report.Load != nil {
		p.heading(loadTitle)
		underLoad(p, report.Load)
	}
	if arms := report.Arms(); len(arms) > 0 {
		p.heading("The arms")
		ranking(p, arms)
	}
	all := report.All()
	for _, r := range all {
		headline := r.Verdict.State.Headline()
		if name := r.Name(); name != "" {
			headline += " for " + name
		}
		p.fold(headline+": the figures", func() {
			p.verdict(headline)
			s := &section{out: p, result: r, source: report.Source}
			s.reasons()
			s.out.facts(slices.Concat(s.groups(), s.design(), []fact{s.checks()}, s.trade(report)))
			s.notes()
			s.measures()
			s.routes()
			s.hosts()
			s.events()
			s.out.heading("JIT")
			s.jit()
			s.out.heading("Method")
			s.method()
		})
	}
	if bills := billsOf(report); len(bills) > 0 {
		p.fold("Money", func() {
			p.heading("Money")
			money(p, bills)
		})
	}
	if last, title := report.LastComparison(); title != "" {
		p.fold(title, func() {
			p.verdict(title)
			p.lead(history(last)...)
			for _, r := range last.All() {
				s := &section{out: p, result: r, source: report.Source}
				s.lastFigures(partName(last, r))
			}
		})
	}
	if len(all) > 0 && (!isOneGroup(report) || report.Command != "") {
		p.fold("How to read and repeat this report", func() { closing(p, report) })
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// closing ends a report with what holds for all of its results.
func closing(l layout, report model.Report) {
	if _, last := report.LastComparison(); !isOneGroup(report) || last != "" {
		l.paragraph(caveat)
	}
	if report.Command != "" {
		l.heading("To repeat this report")
		l.command(report.Command)
	}
}

func flagged(severity model.Standing, text string) string {
	switch severity {
	case model.Alarm:
		return "ALARM: " + text
	case model.Warning:
		return "Warning: " + text
	}
	return text
}

func value(n model.Number, unit figure.Unit) string { return format.Value(float64(n), unit) }

func moment(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// clock gives a moment of a window, with its day if the window has several.
func clock(t time.Time, w model.Window) string {
	if !sameDay(w) {
		return t.UTC().Format("Jan 2 15:04 UTC")
	}
	return format.Clock(t, time.UTC)
}

func sameDay(w model.Window) bool {
	return w.Start.UTC().Format(time.DateOnly) == w.End.UTC().Format(time.DateOnly)
}

func span(w model.Window) string {
	if !w.End.After(w.Start) {
		return "no data yet"
	}
	start := w.Start.UTC().Format(time.DateTime)
	return fmt.Sprintf("%s to %s (%s)", start, moment(w.End), format.Duration(w.End.Sub(w.Start)))
}
