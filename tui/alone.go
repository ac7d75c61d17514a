package tui

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// This file has what the dashboard shows for one group, in place of a comparison.

// sides names the sides that the result has.
func (s screenData) sides() []string {
	if s.result.Alone() {
		return result.Sides[1:]
	}
	return result.Sides[:]
}

// valuePanel boxes a figure over the window, and its latest value or, for memory, the room that is left.
func valuePanel(s screenData, c *model.Comparison, width, height int) []line {
	var frame box
	var below line
	color := plain
	if c.Standing.NeedsAttention() {
		color = comparisonStyle(c)
		frame.border, frame.status = color, comparisonWord(c)
	}
	_, trend := levels(c)
	if h, limited := nearestLimit(s); c.Measure == figure.Memory && limited {
		below = muted.text(format.Bytes(h.Headroom.Free()) + " free")
		if s.result.Candidate.Hosts > 1 && height > leastBand {
			frame.note = muted.text("on the fullest")
		}
	} else if latest := at(trend, len(trend)-1); latest.Known() && c.Measure != figure.Memory && c.Stat != figure.Events {
		below = join(1, muted.text("now"), muted.value(latest, c.Unit))
	}
	return frame.drawFigure(s, color, "", format.Value(float64(c.Candidate), c.Unit), below, below, width, height)
}

// aloneRows says how to see the last result of a comparison that has ended, and how to start one.
func aloneRows(s screenData, width int) (rows []line) {
	if ended := s.result.Ended; ended != nil && len(ended.Last) > 0 {
		rows = append(rows, hint{"H", "shows the last result of the comparison"}.line())
	}
	return append(rows, muted.text(s.result.HowToCompare).wrap(width)...)
}

// lastResult returns the last results of a comparison that has ended, while the user looks at them, and their title.
func (a *app) lastResult() (model.Report, string) {
	if !a.past || a.status.Report == nil {
		return model.Report{}, ""
	}
	return a.status.Report.LastComparison()
}

// report returns the results that the screens show.
func (a *app) report() model.Report {
	if last, title := a.lastResult(); title != "" {
		return last
	}
	return a.status.report()
}
