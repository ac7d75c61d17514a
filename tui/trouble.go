package tui

import (
	"slices"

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

// A troublePanel holds whatever calls for a person. It cuts no sentence: one is shown whole, or counted.
type troublePanel struct {
	width    int
	checks   []model.Finding
	findings [][]line // of the first so many
	others   [][]line // what would settle the first, the warnings, and what would settle the others
}

func newTroublePanel(s screenData) troublePanel {
	width := s.width - boxWidth
	p := troublePanel{width: width, checks: blocking(s)}
	names := 0
	for _, c := range p.checks {
		names = max(names, checkName(c).width())
	}
	var remedies [][]line
	for _, c := range p.checks {
		// Beside a check that has settled the verdict, one that only waits is merely named.
		if c.Standing == model.Waiting && s.result.Verdict.State != model.Undecided {
			break
		}
		p.findings = append(p.findings, wrapBeside(checkName(c).left(names+2), styleOf(c.Standing).text(c.Text), width))
		if c.Remedy != "" && s.result.Verdict.State != model.Worse {
			remedies = append(remedies, wrapBeside(accent.text("→ "), plain.text(c.Remedy), width))
		}
	}
	first := min(len(remedies), 1)
	p.others = slices.Clone(remedies[:first])
	for _, note := range s.result.Notes {
		if note.Standing.NeedsAttention() && !note.Repeats {
			text := styleOf(note.Standing).text(note.Text)
			p.others = append(p.others, wrapBeside(severityMark(note.Standing), text, width))
		}
	}
	p.others = append(p.others, remedies[first:]...)
	return p
}

// checkRows gives so many checks their findings, and names the rest.
func (p troublePanel) checkRows(whole int) []line {
	var names []line
	for _, c := range p.checks[whole:] {
		names = append(names, checkName(c))
	}
	return append(slices.Concat(p.findings[:whole]...), packRows(p.width, 3, names)...)
}

// height returns the rows that the checks and so many of the other entries take.
func (p troublePanel) height(others int) int {
	return len(p.checkRows(len(p.findings))) + len(slices.Concat(p.others[:min(others, len(p.others))]...))
}

// fit returns the rows for a height, and counts the entries that are left out. A check
// whose finding has no room is still named.
func (p troublePanel) fit(height int) (rows []line, hidden int) {
	for whole := len(p.findings); whole >= 0; whole-- {
		rows = p.checkRows(whole)
		if len(rows) <= height {
			break
		}
	}
	for _, entry := range p.others {
		if len(rows)+len(entry) <= height {
			rows = append(rows, entry...)
		} else {
			hidden++
		}
	}
	return rows, hidden
}

// draw is given the height inside the border, and may take less.
func (p troublePanel) draw(s screenData, height int) []line {
	rows, hidden := p.fit(height)
	frame := box{title: (unsure | bold).text("Watch"), border: faint}
	if len(p.checks) > 0 {
		frame.border = styleOf(s.result.Verdict.State)
		frame.title = (frame.border | bold).text("Why " + s.result.Verdict.State.Headline())
		frame.legend = hint{"v", "evidence"}.line()
	}
	if hidden > 0 {
		frame.status = muted.textf("+%d in notes", hidden)
	}
	return frame.draw(rows, s.width, min(len(rows), height)+boxHeight)
}
