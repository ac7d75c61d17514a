package tui

import (
	"slices"
	"strings"

	"jitdash/internal/figure"
	"jitdash/internal/format"
	"jitdash/internal/present"
	"jitdash/model"
)

// notesContent is the verdict in full: every reason, check and note.
func notesContent(s screenData) []line {
	var rows []line
	if s.fault != nil {
		fault := indent(faultLines(s.fault.Summary, s.fault.Detail, s.width-2))
		rows = slices.Concat([]line{rule("Fault", nil, s.width)}, fault, []line{nil})
	}
	rows = append(rows, rule("Why "+s.Verdict.State.Headline(), nil, s.width))
	for _, reason := range s.Verdict.Reasons {
		rows = append(rows, wrapBeside(muted.text(" · "), plain.text(reason), s.width-1)...)
	}
	rows = slices.Concat(rows, []line{nil, rule("Checks", nil, s.width)}, checkRows(s))
	if len(s.Notes) > 0 {
		rows = append(rows, nil, rule("Notes", nil, s.width))
	}
	for _, note := range s.Notes {
		rows = append(rows, wrapBeside(concat(space(1), severityMark(note.Severity)), plain.text(note.Text), s.width-1)...)
	}
	rows = append(rows, nil, rule("Experiment", nil, s.width))
	for _, side := range []string{"baseline", "candidate"} {
		rows = append(rows, namedValue(side, describeGroup(s, side), s.width)...)
	}
	if s.Deploy != nil {
		rows = append(rows, namedValue("deploy", plain.text(s.clock(*s.Deploy)), s.width)...)
	}
	if s.Trade != nil {
		rows = append(rows, namedValue("trade", plain.text(s.Trade.Text), s.width)...)
	}
	source := join(2, plain.text(s.source.Name), muted.text("profile "+s.source.Profile))
	return append(rows, namedValue("source", source, s.width)...)
}

// checkRows lists each check that is not ok, the most pressing first, and then names the rest.
func checkRows(s screenData) (rows []line) {
	order := []model.Guardrail{model.Breached, model.CannotTell, model.Suspect, model.Waiting, model.NotExported}
	for _, standing := range order {
		for _, c := range s.Checks {
			if c.Standing == standing {
				finding := join(2, styled(present.CheckWord(standing)).line(), plain.text(c.Text))
				rows = append(rows, namedValue(present.CheckName(c.Code), finding, s.width)...)
			}
		}
	}
	var fine []string
	for _, c := range s.Checks {
		if c.Standing == model.OK {
			fine = append(fine, present.CheckName(c.Code))
		}
	}
	return append(rows, namedValue("ok", muted.text(strings.Join(fine, ", ")), s.width)...)
}

func describeGroup(s screenData, side string) line {
	g := s.group(side)
	return join(2, sideStyle(side).text(g.Name), plain.text(g.Selector), muted.textf("%s, %s requests, %s compared, %s to %s",
		format.Count(g.Hosts, "host", "hosts"), format.Value(float64(g.Requests), figure.Count),
		format.Value(float64(g.Compared), figure.Count), s.clock(g.Window.Start), s.clock(g.Window.End)))
}

// faultLines wraps a fault's text, and keeps its line breaks and indents.
func faultLines(summary, detail string, width int) []line {
	rows := bold.text(summary).wrap(width)
	if detail != "" {
		rows = append(rows, nil)
	}
	for text := range strings.Lines(detail) {
		body := strings.TrimLeft(text, " \t")
		rows = append(rows, wrapBeside(space(min(len(text)-len(body), 8)), plain.text(strings.TrimSpace(body)), width)...)
	}
	return rows
}

type namedGuardrail struct {
	name     string
	standing model.Guardrail
}

func guardrailsOf(s screenData) []namedGuardrail {
	g := s.Guardrails
	return []namedGuardrail{{"errors", g.Errors}, {"crashes", g.Crashes}, {"memory", g.Memory}, {"last 15m", g.Recent}}
}

// guardrails sums the guardrails up in words or, failing room for those, in marks.
func guardrails(s screenData, width int) line {
	marks := map[model.Guardrail]string{
		model.OK: "✓", model.Suspect: "!", model.Breached: "✕", model.NotExported: "?", model.Waiting: "?",
	}
	var long, short []line
	for _, g := range guardrailsOf(s) {
		j := styled(present.CheckWord(g.standing))
		long = append(long, join(1, muted.text(g.name), j.line()))
		short = append(short, join(1, j.style.text(marks[g.standing]), muted.text(g.name)))
	}
	return firstFit(width, join(2, long...), join(2, short...))
}

// concerns lists what the verdict line leaves out. Urgent ones come first, and
// one of each kind before a second of any, so that many crashes cannot hide a leak.
func concerns(s screenData) (urgent, rest []model.Note) {
	var repeats []model.Note
	for _, note := range s.Notes {
		switch {
		case note.Severity == model.Info:
			rest = append(rest, note)
		case slices.ContainsFunc(urgent, func(n model.Note) bool { return n.Code == note.Code }):
			repeats = append(repeats, note)
		default:
			urgent = append(urgent, note)
		}
	}
	var reasons, trade []model.Note
	for _, reason := range s.Verdict.Reasons[min(1, len(s.Verdict.Reasons)):] {
		if !slices.ContainsFunc(s.Notes, func(n model.Note) bool { return n.Text == reason }) {
			reasons = append(reasons, model.Note{Text: reason})
		}
	}
	if s.Trade != nil {
		trade = []model.Note{{Text: s.Trade.Text}}
	}
	if s.Verdict.State == model.Better {
		return append(urgent, repeats...), slices.Concat(trade, reasons, rest)
	}
	return append(urgent, repeats...), slices.Concat(reasons, trade, rest)
}

// watchList fits concerns to a panel, and counts those left for the notes screen.
// One is cut to a row only at the end, or to leave a row for each urgent one.
func watchList(s screenData, width, height int) (rows []line, hidden int) {
	urgent, rest := concerns(s)
	notes := append(urgent, rest...)
	if len(notes) == 0 {
		return []line{muted.text("nothing stands out")}, 0
	}
	for i, note := range notes {
		mark, text := severityMark(note.Severity), severityStyle(note.Severity).text(note.Text)
		full, room := wrapBeside(mark, text, width), height-len(rows)
		switch {
		case len(full) <= room-max(len(urgent)-i-1, 0):
			rows = append(rows, full...)
		case room > 0:
			rows = append(rows, concat(mark, text).fit(width))
		default:
			return rows, len(notes) - i
		}
	}
	return rows, 0
}
