package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"jitdash/internal/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// A curve is one line of a chart, with a value per point of the timeline.
// A heavy one can be told from a thin one without colour.
type curve struct {
	name   string
	values []float64
	style  style
	heavy  bool
}

// A chart is a boxed line chart over the result's timeline.
type chart struct {
	title     string
	curves    []curve
	low, high []float64 // a shaded band
	relative  bool      // the values are changes, drawn around a zero line
	unit      figure.Unit
	events    []model.Event
	cursor    int // a point of the timeline, or noCursor
}

const (
	noCursor    = -1
	axisRows    = 2
	widestLabel = 12 // a wider one is left out
)

// groupsChart overlays both groups.
func groupsChart(s screenData, c *model.Comparison, cursor int) chart {
	return chart{title: c.Label, unit: unitOf(c), events: s.Events, cursor: cursor, curves: []curve{
		{s.Baseline.Name, c.Trend.Baseline, baseline, false},
		{s.Candidate.Name, c.Trend.Candidate, candidate, true},
	}}
}

// changeChart shows the estimate and its interval as they stood through time.
func changeChart(s screenData, c *model.Comparison, cursor int) chart {
	return chart{
		title: "Change", relative: true, events: s.Events, cursor: cursor,
		curves: []curve{{"estimate", c.Trend.Change, standingOf(c).style, true}},
		low:    c.Trend.Low, high: c.Trend.High,
	}
}

func (c chart) draw(s screenData, width, height int) []line {
	frame := box{title: (accent | bold).text(c.title), legend: c.legend(width / 4)}
	inner, rows := width-boxWidth, height-boxHeight-axisRows
	yRange, ok := c.scale(rows)
	if !ok || rows < 3 || s.Timeline.Points == 0 {
		return frame.draw(centered([]line{muted.text("no data")}, inner, height-boxHeight), width, height)
	}
	labels := c.labels(yRange, rows)
	margin := 0
	for _, label := range labels {
		margin = max(margin, len(label))
	}
	axis := timeAxis{s.Timeline, s.zone, inner - margin - 2}
	var content []line
	for y, row := range c.plot(yRange, axis, rows) {
		tick := " │"
		if labels[y] != "" {
			tick = " ┤"
		}
		content = append(content, concat(muted.text(labels[y]).right(margin), faint.text(tick), row.line()))
	}
	ticks, times := axis.draw(c.events)
	content = append(content, concat(space(margin), faint.text(" └"), ticks), concat(space(margin+2), times))
	frame.status = eventLegend(c.events, inner-2)
	return frame.draw(content, width, height)
}

// block is the chart at a height, for beside to give it a width.
func (c chart) block(s screenData, height int) func(width int) []line {
	return func(width int) []line { return c.draw(s, width, height) }
}

func (c chart) legend(nameWidth int) line {
	var entries []line
	for _, curve := range c.curves {
		stroke := "── "
		if curve.heavy {
			stroke = "━━ "
		}
		entries = append(entries, concat(curve.style.text(stroke), muted.text(curve.name).elide(nameWidth)))
	}
	if c.low != nil {
		entries = append(entries, concat(faint.text("░░ "), muted.text("interval")))
	}
	return join(2, entries...)
}

// scale returns the range of the y-axis, on which every row stands for a round figure.
func (c chart) scale(rows int) (scale, bool) {
	var series [][]float64
	for _, curve := range c.curves {
		series = append(series, curve.values)
	}
	yRange, ok := scaleOf(series...)
	if !c.relative {
		return yRange.widened(0.1).round(rows, c.unit == figure.Bytes), ok
	}
	// Early intervals are wide enough to flatten the rest, so they are clipped.
	yRange, _ = scaleOf(append(series, []float64{0}, laterHalf(c.low), laterHalf(c.high))...)
	if yRange.high-yRange.low < 0.04 {
		yRange = scale{min(yRange.low, -0.02), max(yRange.high, 0.02)}
	}
	return yRange.round(rows, false), ok
}

func laterHalf(values []float64) []float64 {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return known[len(known)/2:]
}

// labels returns the y-axis from the top, with a figure on every other row.
func (c chart) labels(yRange scale, rows int) []string {
	labels := make([]string, rows)
	step, last := (yRange.high-yRange.low)/float64(rows-1), ""
	for level := range rows {
		multiple := math.Round(yRange.low/step) + float64(level)
		label := format.Value(multiple*step, c.unit)
		if c.relative {
			label = strings.Replace(format.Change(multiple*step, 0, 0), ".0%", "%", 1)
		}
		if (rows < 5 || math.Mod(multiple, 2) == 0) && label != last && len(label) <= widestLabel {
			labels[rows-1-level], last = label, label
		}
	}
	return labels
}

// plot returns the plotting area from the top.
func (c chart) plot(yRange scale, axis timeAxis, rows int) []cellRow {
	area := make([]cellRow, rows)
	for y := range area {
		area[y] = newCellRow(axis.columns, ' ')
	}
	rowOf := func(v float64) int { return rows - 1 - yRange.level(v, rows) }
	low, high := resample(c.low, axis.columns), resample(c.high, axis.columns)
	for x := range low {
		if finite(low[x]) && finite(high[x]) {
			for y := rowOf(high[x]); y <= rowOf(low[x]); y++ {
				area[y][x] = cell{'░', faint}
			}
		}
		if c.relative {
			area[rowOf(0)][x] = cell{'┄', muted}
		}
	}
	if c.cursor != noCursor {
		for y := range area {
			area[y][axis.columnOfPoint(c.cursor)] = cell{'┊', accent}
		}
	}
	for _, curve := range c.curves {
		for y, row := range curve.trace(yRange, axis.columns, rows) {
			for x, glyph := range row {
				// Where two lines coincide they take turns, so that neither is hidden.
				if glyph != ' ' && (glyph != '━' || area[y][x].glyph != '─' || x%2 == 0) {
					area[y][x] = cell{glyph, curve.style}
				}
			}
		}
	}
	return area
}

var heavyStrokes = asciigraph.CharSet{
	Horizontal: "━", VerticalLine: "┃", EndCap: "╸", StartCap: "╺",
	ArcDownRight: "┏", ArcDownLeft: "┓", ArcUpRight: "┗", ArcUpLeft: "┛",
}

// trace is the only caller of asciigraph, which panics on infinities and empty
// series, loses spikes when it resamples, and picks its own height for a flat
// series. So it is given one whole row number per column, and both bounds.
func (c curve) trace(yRange scale, columns, rows int) [][]rune {
	levels := resample(c.values, columns)
	for x, v := range levels {
		if finite(v) {
			levels[x] = float64(yRange.level(v, rows))
		}
	}
	strokes := asciigraph.DefaultCharSet
	if c.heavy {
		strokes = heavyStrokes
	}
	// A column shows the move from one value to the next, so the first is doubled.
	drawn := asciigraph.Plot(slices.Insert(levels, 0, levels[0]),
		asciigraph.Height(rows-1), asciigraph.LowerBound(0), asciigraph.UpperBound(float64(rows-1)),
		asciigraph.SeriesChars(strokes))
	var traced [][]rune
	for row := range strings.SplitSeq(drawn, "\n") {
		traced = append(traced, []rune(row[strings.IndexAny(row, "┤┼"):])[1:])
	}
	return traced
}

// A cellRow is a row that is drawn cell by cell.
type cellRow []cell

type cell struct {
	glyph rune
	style style
}

func newCellRow(width int, glyph rune) cellRow { return slices.Repeat(cellRow{{glyph, faint}}, width) }

func (s cellRow) line() line {
	var l line
	var run []rune
	for x, c := range s {
		if run = append(run, c.glyph); x+1 == len(s) || s[x+1].style != c.style {
			l, run = append(l, c.style.text(string(run))...), run[:0]
		}
	}
	return l
}
