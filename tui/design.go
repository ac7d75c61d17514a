package tui

import (
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/model"
)

// rawChange formats the change as it was measured, if the design has visibly corrected it.
func rawChange(c *model.Comparison) line {
	if !c.Adjusted() {
		return nil
	}
	return plain.text(c.RawChangeText())
}

// namedRawChange is rawChange for a place that has no heading.
func namedRawChange(c *model.Comparison, width int) line {
	raw := rawChange(c)
	if raw == nil {
		return nil
	}
	return firstFit(width, join(1, muted.text("raw change"), raw), join(1, muted.text("raw"), raw))
}

// designNames returns a long and a short form. The short is nil for a design that needs no explaining.
func designNames(r *model.Result) (long, short line) {
	if r.Design == "" || r.Alone() {
		return nil, nil
	}
	name, _ := r.DescribeDesign()
	if slices.ContainsFunc(r.Notes, func(note model.Finding) bool { return note.Topic == result.AboutDesign }) {
		short = accent.text(name)
	}
	return join(1, muted.text("design"), accent.text(name)), short
}
