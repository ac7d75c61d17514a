package tui

import (
	"slices"

	"jitdash/model"
)

// A bandGrid is the columns that the bands of one screen share, in cells.
type bandGrid struct {
	lanes         int
	lane          int
	change, panel int // 0 for none
}

const (
	scaleWidth  = len(" 1.86GiB|")
	changeScale = len(" -100%|")
	laneGap     = 2
	leastLane   = 14
)

// newBandGrid shares a width out among so many lanes, and what stands to their right.
func newBandGrid(width, lanes, change, panel int) bandGrid {
	room := width - scaleWidth - change - panel - 1
	return bandGrid{lanes, (room - laneGap*(lanes-1)) / lanes, change, panel}
}

// row sets a part in each column.
func (g bandGrid) row(width int, left line, lanes []line, change, panel line) line {
	row := left.left(scaleWidth)
	for i, l := range lanes {
		row = concat(row, space(min(i, 1)*laneGap), l.left(g.lane))
	}
	return concat(row.left(width-g.change-g.panel), change.left(g.change), panel)
}

// draw draws a band in so many rows.
func (g bandGrid) draw(s screenData, b band, height int) []line {
	lanes, yRange, valueAt := b.fitted(s)
	var plots [][]line
	edges := yRange
	if height > usualBand { // it can spare half a row at each end, which keeps its lines clear of the next band
		edges = yRange.toEdges(height - 1)
	}
	for _, curves := range lanes {
		plots = append(plots, smallPlot(s, edges, g.lane, height-1, curves...))
	}
	ends := scaleEnds(s, yRange, height-1, scaleWidth, func(v float64) line {
		return muted.value(model.Number(valueAt(v)), b.figure.Unit)
	})
	change, panel := make([]line, height), make([]line, height)
	if g.change > 0 {
		copy(change[1:], changeLane(s, b.figure, g.change-1, height-1))
		if b.first {
			change[0] = muted.text("change so far ").right(g.change)
		}
	}
	if g.panel > 0 && s.result.Alone() {
		panel = valuePanel(s, b.figure, g.panel, height)
	} else if g.panel > 0 {
		panel = changePanel(s, b.figure, g.panel, height)
	}
	rows := []line{concat(g.heading(s, b), change[0].left(g.change), panel[0]).onClick(b.click)}
	for y := range height - 1 {
		var lanes []line
		for _, plot := range plots {
			lanes = append(lanes, plot[y])
		}
		rows = append(rows, g.row(s.width, ends[y], lanes, change[y+1], panel[y+1]).onClick(b.click))
	}
	return rows
}

// heading names the figure, and ends each lane with its group and value.
func (g bandGrid) heading(s screenData, b band) line {
	name := concat(space(1), bold.text(rowName(b.figure).String()))
	if b.chosen {
		name = concat(accent.text("▌"), name[1:].with(accent|selected))
	}
	var row line
	for i, l := range b.lanes {
		width, left := g.lane, line(nil)
		if i == 0 {
			width += scaleWidth
			left = concat(name.elide(width-l.value.width()-2), space(1))
		}
		room := width - left.width() - l.value.width() - 1
		right := firstFit(width-left.width(), join(1, l.name.elide(max(room, 3)), l.value), l.value)
		if b.first && i == 1 {
			left = firstFit(width-right.width()-1, l.legend)
		}
		row = concat(row, space(min(i, 1)*laneGap), left, right.right(width-left.width()))
	}
	return row.left(s.width - g.change - g.panel)
}

// axis is one row of times and events under each lane, and a text at the right.
func (g bandGrid) axis(s screenData, b band, right line) line {
	var lanes []line
	var events []model.Event
	for _, l := range b.lanes {
		lanes, events = append(lanes, s.axis(g.lane).drawInOneRow(l.events)), append(events, l.events...)
	}
	var change line
	if g.change > 0 {
		change = concat(space(changeScale), s.axis(g.change-changeScale-1).drawInOneRow(nil))
	}
	legend := eventLegend(s.axis(g.lane).shown(events), g.panel-right.width()-3)
	return g.row(s.width, nil, lanes, change, justify(concat(space(1), legend), right, g.panel))
}

// scaleEnds returns the y-axis of a small plot, with the ends of its scale.
func scaleEnds(s screenData, yRange scale, rows, width int, label func(float64) line) []line {
	ends, top, bottom := slices.Repeat([]line{faint.text("│").right(width)}, rows), "╮", "╯"
	if s.ascii {
		top, bottom = "│", "│" // a corner would read as a plus sign
	}
	if finite(yRange.high - yRange.low) {
		ends[0] = concat(firstFit(width-1, label(yRange.high)), faint.text(top)).right(width)
		ends[rows-1] = concat(firstFit(width-1, label(yRange.low)), faint.text(bottom)).right(width)
	}
	return ends
}

// changeLane shows the change and its confidence interval as they stood through time.
func changeLane(s screenData, c *model.Comparison, width, height int) (rows []line) {
	drawn := changeChart(s, c, noCursor)
	if drawn.empty() {
		return nil
	}
	drawn.milestone = milestone{}
	for i := range drawn.curves {
		drawn.curves[i].stroke = thin
	}
	middles := drawn.yRange.round(height, false)
	p := newPlot(s, middles.toEdges(height), s.axis(width-changeScale), height)
	drawn.drawOn(p)
	ends := scaleEnds(s, middles, height, changeScale, func(v float64) line { return muted.text(drawn.label(v)) })
	for y, row := range p.cells {
		rows = append(rows, concat(ends[y], row.line()))
	}
	return rows
}
