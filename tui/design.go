package tui

import (
	"math"

	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/model"
)

// rawGap spells the change as it was measured, if the design has taken the luck of the hosts out of it.
func rawGap(c *model.Comparison) line {
	const visible = 0.0005
	if !(math.Abs(float64(c.RawChange-c.Change)) >= visible) {
		return nil
	}
	return plain.text(format.Change(float64(c.RawChange), float64(c.Low), float64(c.High)))
}

// namedRawGap is rawGap for a place that has no heading.
func namedRawGap(c *model.Comparison, width int) line {
	gap := rawGap(c)
	if gap == nil {
		return nil
	}
	return firstFit(width, join(1, muted.text("raw gap"), gap), join(1, muted.text("raw"), gap))
}

// designNames returns a long and a short form. The short is nil where the groups' names say as much.
func designNames(r *model.Result) (long, short line) {
	if r.Design == "" {
		return nil, nil
	}
	name := accent.text(present.DesignName(r.Design))
	if r.Deploy == nil && r.Design != "groups" {
		short = name
	}
	return join(1, muted.text("design"), name), short
}
