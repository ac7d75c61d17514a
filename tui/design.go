package tui

import (
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// rawChange formats the change as it was measured, if the design has visibly corrected it.
func rawChange(c *model.Comparison) line {
	if !c.Adjusted() {
		return nil
	}
	return plain.text(format.Change(float64(c.RawChange), float64(c.Low), float64(c.High)))
}

// namedRawChange is rawChange for a place that has no heading.
func namedRawChange(c *model.Comparison, width int) line {
	gap := rawChange(c)
	if gap == nil {
		return nil
	}
	return firstFit(width, join(1, muted.text("raw change"), gap), join(1, muted.text("raw"), gap))
}

// designNames returns a long and a short form. The short is nil for a design that needs no explaining.
func designNames(r *model.Result) (long, short line) {
	if r.Design == "" {
		return nil, nil
	}
	name, _ := r.DescribeDesign()
	if slices.ContainsFunc(r.Notes, explainsDesign) {
		short = accent.text(name)
	}
	return join(1, muted.text("design"), accent.text(name)), short
}

func explainsDesign(note model.Finding) bool { return note.Topic == result.AboutDesign }
