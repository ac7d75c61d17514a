package tui

import (
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/model"
)

// notesContent is the verdict in full: every reason, guardrail and note.
func notesContent(s scene) []line {
	var rows []line
	if s.fault != nil {
		rows = slices.Concat([]line{rule("Fault", nil, s.width)}, indent(faultLines(s.fault.Summary, s.fault.Detail, s.width-2)), []line{nil})
	}
	rows = append(rows, rule("Why "+s.Verdict.State.Headline(), nil, s.width))
	for _, reason := range s.Verdict.Reasons {
		rows = append(rows, hang(muted.text(" · "), plain.text(reason), s.width-1)...)
	}
	rows = append(rows, nil, rule("Guardrails", nil, s.width))
	for _, g := range guardrailsOf(s) {
		rows = append(rows, fact(g.name, standings[g.standing].line(), s.width)...)
	}
	if len(s.Notes) > 0 {
		rows = append(rows, nil, rule("Notes", nil, s.width))
	}
	for _, note := range s.Notes {
		rows = append(rows, hang(cat(space(1), severityMark(note.Severity)), plain.text(note.Text), s.width-1)...)
	}
	rows = append(rows, nil, rule("Experiment", nil, s.width))
	for _, side := range []string{"baseline", "candidate"} {
		rows = append(rows, fact(side, describeGroup(s, side), s.width)...)
	}
	if s.Deploy != nil {
		rows = append(rows, fact("deploy", plain.text(s.clock(*s.Deploy)), s.width)...)
	}
	if s.Trade != nil {
		rows = append(rows, fact("trade", plain.text(s.Trade.Text), s.width)...)
	}
	return append(rows, fact("source", join(2, plain.text(s.source.Name), muted.text("profile "+s.source.Profile)), s.width)...)
}

func describeGroup(s scene, side string) line {
	g := s.group(side)
	return join(2, sideInk(side).text(g.Name), plain.text(g.Selector), muted.textf("%s, %s requests, %s to %s",
		format.Count(g.Hosts, "host", "hosts"), format.Value(float64(g.Requests), "count"), s.clock(g.Window.Start), s.clock(g.Window.End)))
}

// faultLines wraps a fault's text, and keeps its line breaks and indents.
func faultLines(summary, detail string, width int) []line {
	rows := bold.text(summary).wrap(width)
	if detail != "" {
		rows = append(rows, nil)
	}
	for text := range strings.Lines(detail) {
		body := strings.TrimLeft(text, " \t")
		rows = append(rows, hang(space(min(len(text)-len(body), 8)), plain.text(strings.TrimSpace(body)), width)...)
	}
	return rows
}

type namedGuardrail struct {
	name     string
	standing model.Guardrail
}

func guardrailsOf(s scene) []namedGuardrail {
	g := s.Guardrails
	return []namedGuardrail{{"errors", g.Errors}, {"crashes", g.Crashes}, {"memory", g.Memory}, {"last 15m", g.Recent}}
}

var standings = map[model.Guardrail]judgement{
	model.OK:          {"ok", good},
	model.Suspect:     {"suspect", unsure},
	model.Breached:    {"breached", bad | bold},
	model.NotExported: {"not exported", muted},
}

// guardrails sums the guardrails up in words or, failing room for those, in marks.
func guardrails(s scene, width int) line {
	marks := map[model.Guardrail]string{model.OK: "✓", model.Suspect: "!", model.Breached: "✕", model.NotExported: "?"}
	var long, short []line
	for _, g := range guardrailsOf(s) {
		j := standings[g.standing]
		long = append(long, join(1, muted.text(g.name), j.line()))
		short = append(short, join(1, j.ink.text(marks[g.standing]), muted.text(g.name)))
	}
	return firstFit(width, join(2, long...), join(2, short...))
}

// concerns lists what the verdict line leaves out, the most pressing first.
func concerns(s scene) []model.Note {
	notes := slices.Clone(s.Notes)
	calm := slices.IndexFunc(notes, func(n model.Note) bool { return n.Severity == model.Info })
	if calm < 0 {
		calm = len(notes)
	}
	var more []model.Note
	for _, reason := range s.Verdict.Reasons[min(1, len(s.Verdict.Reasons)):] {
		if !slices.ContainsFunc(notes, func(n model.Note) bool { return n.Text == reason }) {
			more = append(more, model.Note{Text: reason})
		}
	}
	if s.Trade != nil {
		more = append(more, model.Note{Text: s.Trade.Text})
	}
	return slices.Insert(notes, calm, more...)
}

// watchList fits the concerns to a panel: in full if they fit, else a row each,
// with a count of those left for the notes screen.
func watchList(s scene, width, height int) []line {
	notes := concerns(s)
	if len(notes) == 0 {
		return []line{muted.text("nothing stands out")}
	}
	var full, brief []line
	for _, note := range notes {
		mark, text := severityMark(note.Severity), severityInk(note.Severity).text(note.Text)
		full = append(full, hang(mark, text, width)...)
		brief = append(brief, cat(mark, text))
	}
	if len(full) <= height {
		return full
	}
	brief = brief[:min(height, len(brief))]
	if hidden := len(notes) - len(brief); hidden > 0 && height > 0 {
		brief[height-1] = spread(brief[height-1], muted.textf("+%d in notes", hidden), width)
	}
	for y := range brief {
		brief[y] = brief[y].fit(width)
	}
	return brief
}
