package tui

import (
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// notesContent is the verdict in full: every reason, check and note.
func notesContent(s screenData) []line {
	var rows []line
	if s.fault != nil {
		fault := indent(faultLines(s.fault.Summary, s.fault.Detail, s.width-2))
		rows = slices.Concat([]line{rule("Fault", nil, s.width)}, fault, []line{nil})
	}
	rows = append(rows, rule("Why "+s.result.Verdict.State.Headline(), nil, s.width))
	for _, reason := range s.result.Verdict.Reasons {
		rows = append(rows, wrapBeside(muted.text(" · "), plain.text(reason), s.width-1)...)
	}
	rows = slices.Concat(rows, []line{nil, rule("Checks", nil, s.width)}, checkRows(s))
	if len(s.result.Notes) > 0 {
		rows = append(rows, nil, rule("Notes", nil, s.width))
	}
	for _, note := range s.result.Notes {
		rows = append(rows, wrapBeside(concat(space(1), severityMark(note.Standing)), plain.text(note.Text), s.width-1)...)
	}
	rows = append(rows, nil, rule("Experiment", nil, s.width))
	for _, side := range s.sides() {
		role := s.result.Wording().Roles[slices.Index(result.Sides[:], side)]
		rows = append(rows, namedValue(role, describeGroup(s, side), s.width)...)
	}
	design, _ := s.result.DescribeDesign()
	rows = append(rows, namedValue("design", plain.text(design), s.width)...)
	for _, m := range s.result.Milestones() {
		rows = append(rows, namedValue(m.Name, plain.text(s.clock(m.Time)), s.width)...)
	}
	if s.result.Trade != nil {
		rows = append(rows, namedValue("trade-off", plain.text(s.result.Trade.Text), s.width)...)
	}
	source := plain.text(s.source.Name)
	if !s.result.Beside { // the profile is the web's
		source = join(2, source, muted.text("profile "+s.source.Profile))
	}
	return append(rows, namedValue("source", source, s.width)...)
}

// checkRows lists each check that is not ok, the most urgent first, and then names the rest.
func checkRows(s screenData) (rows []line) {
	for _, c := range result.MostUrgentFirst(s.result.Checks) {
		if c.Standing != model.OK {
			rows = append(rows, namedValue(c.Title, join(2, checkStanding(c), plain.text(c.InFull())), s.width)...)
		}
	}
	return append(rows, namedValue("ok", muted.text(strings.Join(s.result.ChecksAt(model.OK), ", ")), s.width)...)
}

func describeGroup(s screenData, side string) line {
	g := s.group(side)
	size := muted.textf("%s, %s requests, %s compared, %s to %s",
		format.Count(g.Hosts, "host", "hosts"), format.Value(float64(g.Requests), figure.Count),
		format.Value(float64(g.Compared), figure.Count), s.clock(g.Window.Start), s.clock(g.Window.End))
	return join(2, sideStyle(side).text(g.Title()), plain.text(g.Selector), size)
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

// remarks lists what the rest of the overview leaves unsaid: the trade, and the notes
// that are no warning. One that explains the design comes first, since the figures depend on it.
func remarks(s screenData) (texts []string) {
	if s.result.Trade != nil && !s.warmingUp() {
		texts = append(texts, s.result.Trade.Text)
	}
	for _, note := range s.result.Notes {
		switch {
		case note.Standing.NeedsAttention() || note.Repeats:
		case note.Topic == result.AboutDesign:
			texts = slices.Insert(texts, 0, note.Text)
		default:
			texts = append(texts, note.Text)
		}
	}
	return texts
}

// noteList fits remarks to some rows, and counts those left for the notes screen.
func noteList(s screenData, width, height int) (rows []line) {
	texts := remarks(s)
	for i, text := range texts {
		full := wrapBeside(severityMark(model.Info), plain.text(text), width)
		if left := height - len(rows); len(full) < left || len(full) == left && i == len(texts)-1 {
			rows = append(rows, full...)
		} else if left > 0 {
			var more line
			if i < len(texts)-1 {
				more = muted.textf("+%d more", len(texts)-1-i)
			}
			last := full[left-1]
			if len(full) > left {
				last = concat(last, muted.text(" …"))
			}
			return append(append(rows, full[:left-1]...), justify(last, more, width))
		}
	}
	return rows
}
