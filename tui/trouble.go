package tui

import (
	"slices"
	"strings"

	"jitdash/model"
)

var checkMarks = map[model.Standing]string{
	model.Breached: "✕", model.CannotTell: "?", model.Suspect: "!", model.Waiting: "…", model.OK: "✓",
	model.NotExported: "-",
}

func checkStanding(c model.Finding) line { return styleOf(c.Standing).text(c.Standing.Word()) }

func checkName(c model.Finding) line {
	color, name := styleOf(c.Standing), bold
	if !c.Standing.Blocks() {
		name = plain
	}
	return join(1, (color | bold).text(checkMarks[c.Standing]), name.text(c.Title))
}

// blocking returns the checks that block the rollout, the most urgent first. It leaves
// out those that the top rows stand for: a wait that has a progress bar, and data that is stale or loading.
func blocking(s screenData) []model.Finding {
	return slices.DeleteFunc(s.result.Blocking(), func(c model.Finding) bool {
		waits := c.Standing == model.Waiting
		return waits && s.result.Progress != nil || s.withheld && (waits || c.Standing == model.CannotTell)
	})
}

// A troublePanel holds whatever calls for a person, and that the verdict's line has not said.
// It cuts no sentence: one is shown whole, or counted.
type troublePanel struct {
	width    int
	names    []line   // of the checks
	findings [][]line // of the first so many
	others   [][]line // what would settle the first check, the warnings, and what would settle the others
	always   []line   // for one group
}

func newTroublePanel(s screenData) troublePanel {
	p := troublePanel{width: s.width - 2, always: aloneRows(s, s.width-2)}
	var told, named []model.Finding
	var remedies [][]line
	column, waited := 0, false
	for _, c := range blocking(s) {
		// Of the checks that only wait, the first speaks for all, and only while nothing else has settled the verdict.
		waits := c.Standing == model.Waiting
		merelyNamed := c.Repeats || waits && (waited || s.result.Verdict.State != model.Undecided)
		waited = waited || waits
		if merelyNamed {
			named = append(named, c)
			continue
		}
		if c.Remedy != "" && s.result.Verdict.State != model.Worse {
			remedies = append(remedies, wrapBeside(accent.text("→ "), plain.text(c.Remedy), p.width))
		}
		if len(untold(s, c)) > 0 {
			told, column = append(told, c), max(column, checkName(c).width())
		}
	}
	for _, c := range told {
		p.findings = append(p.findings, wrapBeside(checkName(c).left(column+2), untold(s, c), p.width))
	}
	for _, c := range append(told, named...) {
		p.names = append(p.names, checkName(c))
	}
	first := min(len(remedies), 1)
	p.others = slices.Clone(remedies[:first])
	for _, note := range s.result.Notes {
		if note.Standing.NeedsAttention() && !note.Repeats {
			text := styleOf(note.Standing).text(note.Text)
			p.others = append(p.others, wrapBeside(severityMark(note.Standing), text, p.width))
		}
	}
	p.others = append(p.others, remedies[first:]...)
	return p
}

// untold is what a check found, less what the verdict's line shows.
func untold(s screenData, c model.Finding) line {
	if c.Text != "" && strings.Contains(s.headline, c.Text) {
		return styleOf(c.Standing).text(c.Detail)
	}
	return styleOf(c.Standing).text(c.InFull())
}

// rows gives so many checks their findings and names the rest. Then come so many of the other entries.
func (p troublePanel) rows(checks, others int) []line {
	rows := slices.Concat(slices.Concat(p.findings[:checks]...), packRows(p.width, 3, p.names[checks:]))
	rows = append(rows, slices.Concat(p.others[:others]...)...)
	rows = append(rows, p.always...)
	if hidden := len(p.others) - others; hidden > 0 {
		count, last := muted.textf("+%d in notes", hidden), len(rows)-1
		if last < 0 || rows[last].width()+count.width() >= p.width {
			rows, last = append(rows, nil), last+1
		}
		rows[last] = justify(rows[last], count, p.width)
	}
	return rows
}

// height returns the rows that the checks and so many of the other entries take.
func (p troublePanel) height(others int) int {
	return len(p.rows(len(p.findings), min(others, len(p.others))))
}

// draw shows as much as a height has room for. A check whose finding has no room is still named.
func (p troublePanel) draw(height int) []line {
	checks, others := len(p.findings), len(p.others)
	for others > 0 && len(p.rows(checks, others)) > height {
		others--
	}
	for checks > 0 && len(p.rows(checks, others)) > height {
		checks--
	}
	rows := indent(p.rows(checks, others))
	for y := range rows {
		rows[y] = rows[y].onClick(pressing('v'))
	}
	return rows[:min(len(rows), max(height, 0))]
}
