package tui

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// A band follows one figure through time, in lanes that stand side by side on one scale.
type band struct {
	figure *model.Comparison
	lanes  []lane
	first  bool // it carries the legends
	chosen bool
	click  clickHandler
}

// A lane is one plot of a band.
type lane struct {
	name, value line
	legend      line // for the dotted line
	curves      []curve
	events      []model.Event
}

// Rows of a band, with its heading.
const leastBand, usualBand, tallBand = 3, 4, 6

// bandOf gives each group its lane, or sets before and after in one.
func bandOf(s screenData, c *model.Comparison) band {
	b := band{figure: c}
	for _, l := range s.result.Wording().Lanes {
		b.lanes = append(b.lanes, laneOf(s.result, c, l.Sides...))
	}
	return b
}

// laneOf draws some sides of a comparison. Behind the candidate is the baseline again, dotted.
func laneOf(r *model.Result, c *model.Comparison, sides ...int) (l lane) {
	groups, values := []model.Group{r.Baseline, r.Candidate}, []model.Number{c.Baseline, c.Candidate}
	for i, side := range sides {
		name := sideStyle(result.Sides[side]).text(groups[side].Title())
		value := (figureStyle(c) | bold).value(values[side], c.Unit)
		if i == 0 {
			l.name, l.value = name, value
		} else {
			l.value = join(3, l.value, join(1, name.elide(titleWidth), value))
		}
		l.curves = append(l.curves, sideCurve(c, side))
	}
	if r.Alone() {
		l.name, l.value = nil, nil // the panel has them
	} else if slices.Contains(sides, 1) {
		l.curves = slices.Insert(l.curves, 0, curve{"", reference(c, len(sides) > 1), baseline | dim, dotted, nil})
		l.legend = (baseline | dim).text("┄ " + r.Baseline.Title())
		if c.Adjusted() {
			l.legend = (baseline | dim).text("┄ if unchanged")
		}
	}
	l.events = slices.DeleteFunc(slices.Clone(r.Events), func(e model.Event) bool {
		return e.Kind == "verdict" || e.Side != "" && !slices.Contains(sides, slices.Index(result.Sides[:], e.Side))
	})
	return l
}

// reference returns where the candidate's line would be if nothing had changed: the baseline's, corrected
// for differences between the hosts. A baseline that lies in the past is carried on at its level.
func reference(c *model.Comparison, past bool) []float64 {
	before, after := levels(c)
	values := gaps(len(after))
	for i := range values {
		if !past {
			values[i] = float64(at(before, i)) * c.HostRatio()
		} else if finite(after[i]) && c.Stat != figure.Events {
			values[i] = float64(c.Baseline)
		}
	}
	return values
}

// fitted returns a band's lines as they are drawn, their scale, and the value at a place on it. Times and sizes
// have a logarithmic scale, on which a gain of a fifth looks the same in a busy hour and in a quiet one.
func (b band) fitted(s screenData) (lanes [][]curve, yRange scale, valueAt func(float64) float64) {
	unit := b.figure.Unit
	logarithmic := unit == figure.Seconds || unit == figure.Bytes
	var series [][]float64
	for _, l := range b.lanes {
		curves := smoothedCurves(l.curves, unit)
		for i := range curves {
			if logarithmic {
				curves[i].values = logarithms(curves[i].values)
			}
			series = append(series, curves[i].values)
		}
		lanes = append(lanes, curves)
	}
	if logarithmic {
		return lanes, logScale(series...), math.Exp
	}
	return lanes, levelScale(unit, rareLevel(s, b.figure), series...), func(v float64) float64 { return v }
}

// rareLevel returns the level that a handful of errors or crashes would reach. The scale of
// such a figure goes up to it, so that a single one does not fill the picture.
func rareLevel(s screenData, c *model.Comparison) float64 {
	const handful = 5
	switch points := float64(len(known(c.Trend.Levels[1]))); {
	case c.Stat == figure.Events:
		return handful
	case c.Measure == figure.ErrorRate && s.result.Candidate.Requests > 0:
		return math.Min(handful*points/float64(s.result.Candidate.Requests), 1)
	}
	return 0
}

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
