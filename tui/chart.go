package tui

import (
	"math"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// A curve is one line of a chart, with a value per point of the timeline.
// One without a name is left out of the legend.
type curve struct {
	name   string
	values []float64
	style  style
	stroke stroke
	warm   []float64 // if there are any, the line is dimmed at their gaps
}

// A stroke tells curves apart without colour.
type stroke int

const (
	thin stroke = iota
	heavy
	dotted
)

// A chart is a boxed line chart over the result's timeline, and beyond it if a curve is longer.
type chart struct {
	title     string
	note      line // in the bottom border
	curves    []curve
	low, high []float64 // the space between them is shaded
	unit      figure.Unit
	yRange    scale // the least that the y-axis spans
	relative  bool  // the values are changes, drawn around a zero line
	first     int   // the first point on show
	stretched bool  // early time gets more room
	events    []model.Event
	milestone milestone
	cursor    int // a point of the timeline, or noCursor
}

// A milestone is an upright line with a text, at one moment.
type milestone struct {
	time  time.Time
	text  string
	style style
}

const (
	noCursor    = -1
	axisRows    = 2
	leastChart  = 10 // rows
	widestLabel = 12 // a wider one is left out
)

// stretch gives early time more room, if the chart has so many points that an even axis would squeeze it.
func (c *chart) stretch(points int) {
	const leastToStretch = 24
	c.stretched = points-c.first >= leastToStretch
	if c.stretched {
		c.note = muted.text("early time stretched")
	}
}

func (c chart) series() (all [][]float64) {
	for _, curve := range c.curves {
		all = append(all, curve.values)
	}
	return all
}

func (c chart) empty() bool { return scaleOf(c.series()...).empty() }

func (c chart) draw(s screenData, width, height int) []line {
	frame := box{title: (accent | bold).text(c.title)}
	inner, rows := width-boxWidth, height-boxHeight-axisRows
	if c.empty() || rows < 3 || s.result.Timeline.Points == 0 {
		return frame.draw(centered([]line{muted.text("no data")}, inner, height-boxHeight), width, height)
	}
	yRange := c.yRange.round(rows, c.unit == figure.Bytes)
	labels, margin := c.labels(yRange, rows), 0
	for _, label := range labels {
		margin = max(margin, len(label))
	}
	p := newPlot(s, yRange.toEdges(rows), c.axis(s, inner-margin-2), rows)
	c.drawOn(p)
	var content []line
	for y, row := range p.cells {
		tick := " │"
		if labels[y] != "" {
			tick = " ┤"
		}
		content = append(content, concat(muted.text(labels[y]).right(margin), faint.text(tick), row.line()))
	}
	ticks, times := p.axis.draw(c.events)
	content = append(content, concat(space(margin), faint.text(" └"), ticks), concat(space(margin+2), times))
	frame.legend = c.legend(inner - frame.title.width() - 4)
	frame.note = joinFit(inner, 2, c.note, c.offScale(p.yRange))
	frame.status = eventLegend(p.axis.shown(c.events), inner-frame.note.width()-4)
	return frame.draw(content, width, height)
}

// block is the chart at a height, for beside to give it a width.
func (c chart) block(s screenData, height int) func(width int) []line {
	return func(width int) []line { return c.draw(s, width, height) }
}

func (c chart) axis(s screenData, columns int) timeAxis {
	axis := s.axis(columns)
	axis.stretched = c.stretched
	for _, curve := range c.curves {
		axis.Points = max(axis.Points, len(curve.values))
	}
	axis.first = min(c.first, axis.Points-1)
	return axis
}

func (c chart) drawOn(p *plot) {
	p.shade(c.low, c.high)
	if c.relative {
		p.level(0)
	}
	column, marked := p.axis.column(c.milestone.time)
	if marked {
		p.upright(column, cell{'┊', c.milestone.style})
	}
	if c.cursor >= p.axis.first {
		p.upright(p.axis.columnOfPoint(c.cursor), cell{'┊', accent})
	}
	for _, curve := range c.curves {
		p.trace(curve)
	}
	if marked {
		p.label(column, c.milestone.text, c.milestone.style)
	}
}

// offScale says how far the values reach that the plot only marks.
func (c chart) offScale(shown scale) line {
	switch whole := scaleOf(c.series()...); {
	case whole.high > shown.high:
		return muted.text("▲ up to " + c.label(whole.high))
	case whole.low < shown.low:
		return muted.text("▼ down to " + c.label(whole.low))
	}
	return nil
}

func (c chart) label(v float64) string {
	if c.relative {
		return strings.Replace(format.Change(v, 0, 0), ".0%", "%", 1)
	}
	return format.Value(v, c.unit)
}

func (c chart) legend(width int) line {
	var entries []line
	for _, curve := range c.curves {
		if curve.name != "" {
			sample := [...]string{thin: "── ", heavy: "━━ ", dotted: "┄┄ "}[curve.stroke]
			entries = append(entries, concat(curve.style.text(sample), muted.text(curve.name).elide(max(width/3, 12))))
		}
	}
	if c.low != nil {
		entries = append(entries, concat(faint.text("░░ "), muted.text("interval")))
	}
	return joinFit(width, 2, entries...)
}

// labels returns the y-axis from the top, with a figure on every other row.
func (c chart) labels(yRange scale, rows int) []string {
	labels := make([]string, rows)
	step, last := (yRange.high-yRange.low)/float64(rows-1), ""
	for level := range rows {
		multiple := math.Round(yRange.low/step) + float64(level)
		value := multiple * step
		fraction := c.unit == figure.Count && math.Abs(value-math.Round(value)) > 1e-9
		spaced := rows < 5 || math.Mod(multiple, 2) == 0
		if label := c.label(value); spaced && !fraction && label != last && len(label) <= widestLabel {
			labels[rows-1-level], last = label, label
		}
	}
	return labels
}
