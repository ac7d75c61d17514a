package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"
)

// A plot is the drawing area of a chart. Each call draws over what is there.
type plot struct {
	cells   []cellRow // from the top
	yRange  scale     // from the bottom edge to the top edge
	axis    timeAxis
	braille bool
	tints   bool
}

func newPlot(s screenData, yRange scale, axis timeAxis, rows int) *plot {
	p := &plot{yRange: yRange, axis: axis, braille: s.braille, tints: s.tints}
	for range rows {
		p.cells = append(p.cells, newCellRow(axis.columns, ' '))
	}
	return p
}

// smallPlot draws curves with no frame.
func smallPlot(s screenData, yRange scale, width, height int, curves ...curve) (rows []line) {
	p := newPlot(s, yRange, s.axis(max(width, 1)), height)
	for _, c := range curves {
		p.trace(c)
	}
	for _, row := range p.cells {
		rows = append(rows, row.line())
	}
	return rows
}

// depth returns how many parts of a row lie above a value, given so many parts to a row.
func (p *plot) depth(v float64, parts int) int {
	all := len(p.cells) * parts
	return min(int((1-p.yRange.position(v))*float64(all)), all-1)
}

// put draws a cell, and keeps the shading behind it.
func (p *plot) put(x, y int, c cell) {
	if behind := p.cells[y][x]; behind.style&selected != 0 || behind.style&roleBits == tint && mostlyTinted(behind) {
		c.style |= selected
	}
	p.cells[y][x] = c
}

func mostlyTinted(edge cell) bool { return (edge.glyph >= '▄') != (edge.style&inverse != 0) }

// shade fills the space between two curves. With tints, its edges are exact to an eighth of a row.
func (p *plot) shade(low, high []float64) {
	eighths := []rune(" ▁▂▃▄▅▆▇")
	lows, highs := p.axis.sample(low), p.axis.sample(high)
	for x := range lows {
		if !finite(lows[x]) || !finite(highs[x]) {
			continue
		}
		top, bottom := p.depth(highs[x], 8), p.depth(lows[x], 8)
		for y := top / 8; y <= bottom/8; y++ {
			switch above, below := top-8*y, 8*y+7-bottom; {
			case !p.tints:
				p.cells[y][x] = cell{'░', faint}
			case above > 0 && below <= 0:
				p.cells[y][x] = cell{eighths[8-above], tint}
			case below > 0 && above <= 0:
				p.cells[y][x] = cell{eighths[below], tint | inverse}
			default:
				p.cells[y][x] = cell{' ', selected}
			}
		}
	}
}

// level draws a line across the plot, at a value that lies in the middle of a row.
func (p *plot) level(v float64) {
	for x := range p.axis.columns {
		p.put(x, p.depth(v, 1), cell{'┄', muted})
	}
}

func (p *plot) upright(column int, c cell) {
	for y := range p.cells {
		p.put(column, y, c)
	}
}

// label writes beside a column, in the row where that hides least.
func (p *plot) label(column int, words string, color style) {
	text, from := []rune(" "+words+" "), column+1
	if from+len(text) > p.axis.columns {
		from -= len(text) + 1
	}
	if from < 0 {
		return
	}
	hidden := func(row cellRow) (n int) {
		for _, c := range row[from : from+len(text)] {
			if c.glyph != ' ' && c.glyph != '░' {
				n += 2
			} else if c != (cell{' ', faint}) {
				n++
			}
		}
		return n
	}
	best := 0
	for y, row := range p.cells {
		if hidden(row) < hidden(p.cells[best]) {
			best = y
		}
	}
	for i, glyph := range text {
		p.put(from+i, best, cell{glyph, color})
	}
}

// trace draws a curve, and marks the points that are off the scale.
func (p *plot) trace(c curve) {
	if p.axis.Points == 0 {
		return
	}
	if p.braille {
		p.traceDots(c)
	} else {
		p.traceStrokes(c)
	}
	for i := p.axis.first; i < len(c.values); i++ {
		switch v := c.values[i]; {
		case finite(v) && v > p.yRange.high:
			p.put(p.axis.columnOfPoint(i), 0, cell{'▲', c.style})
		case finite(v) && v < p.yRange.low:
			p.put(p.axis.columnOfPoint(i), len(p.cells)-1, cell{'▼', c.style})
		}
	}
}

// styles returns the curve's style in each column of an axis.
func (c curve) styles(axis timeAxis) []style {
	styles := slices.Repeat([]style{c.style}, axis.columns)
	if c.warm != nil {
		for x, v := range axis.sample(c.warm) {
			if !finite(v) {
				styles[x] |= dim
			}
		}
	}
	return styles
}

const blankBraille = '⠀'

// brailleBits holds the bit of each dot of a Braille character, by row and column.
var brailleBits = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

func isBraille(r rune) bool { return blankBraille <= r && r <= blankBraille+0xff }

// traceDots draws in Braille, which has two dots by four to a cell.
func (p *plot) traceDots(c curve) {
	fine := p.axis
	fine.columns *= 2
	values, styles, lowest := fine.sample(c.values), c.styles(fine), 4*len(p.cells)-1
	for x, v := range values {
		if !finite(v) || c.stroke == dotted && x%2 != 0 {
			continue
		}
		// A column reaches halfway to each neighbour, so that a steep line is unbroken.
		own := p.depth(v, 4)
		top, bottom := own, own
		for _, neighbour := range values[max(x-1, 0):min(x+2, len(values))] {
			if finite(neighbour) && c.stroke != dotted {
				halfway := own + (p.depth(neighbour, 4)-own)/2
				top, bottom = min(top, halfway), max(bottom, halfway)
			}
		}
		if c.stroke == heavy && top == bottom {
			top, bottom = min(top, lowest-1), min(bottom+1, lowest)
		}
		for y := top; y <= bottom; y++ {
			p.dot(x, y, styles[x])
		}
	}
}

// dot adds a dot to a cell. Where two lines share cells, their colours take turns,
// but a dimmed or plain line gives way.
func (p *plot) dot(x, y int, color style) {
	dots := cell{blankBraille, color}
	if there := p.cells[y/4][x/2]; isBraille(there.glyph) {
		dots.glyph = there.glyph
		if x/2%2 == 1 && there.style&dim == 0 && there.style&roleBits != plain {
			dots.style = there.style
		}
	}
	dots.glyph |= brailleBits[y%4][x%2]
	p.put(x/2, y/4, dots)
}

var strokeSets = [...]asciigraph.CharSet{
	thin: asciigraph.DefaultCharSet, dotted: asciigraph.CreateCharSet("┄"),
	heavy: {
		Horizontal: "━", VerticalLine: "┃", EndCap: "╸", StartCap: "╺",
		ArcDownRight: "┏", ArcDownLeft: "┓", ArcUpRight: "┗", ArcUpLeft: "┛",
	},
}

// A low plot has too few rows to show a shape with those. Its strokes lie at three heights within a cell.
const lowPlot = 6 // rows

var (
	lowStrokes = asciigraph.CharSet{
		Horizontal: "-", VerticalLine: "|", EndCap: " ", StartCap: "-",
		ArcDownRight: ".", ArcDownLeft: ".", ArcUpRight: "'", ArcUpLeft: "'",
	}
	lowLevels, lowDots = []rune(`"-_`), []rune(`'..`) // from the top
)

// traceStrokes is the only caller of asciigraph, which panics on infinities and empty
// series, loses spikes when it resamples, and picks its own height for a flat
// series. So it is given one whole row number per column, and both bounds.
func (p *plot) traceStrokes(c curve) {
	values, styles, low := p.axis.sample(c.values), c.styles(p.axis), len(p.cells) <= lowPlot
	levels, top, strokes := gaps(len(values)), len(p.cells), strokeSets[c.stroke]
	for x, v := range values {
		if finite(v) {
			levels[x] = float64(top - 1 - p.depth(v, 1))
		}
	}
	if low {
		strokes = lowStrokes
	}
	// A column shows the move from one value to the next, so the first is doubled. The top row is a spare.
	drawn := asciigraph.Plot(slices.Insert(levels, 0, levels[0]),
		asciigraph.Height(top), asciigraph.LowerBound(0), asciigraph.UpperBound(float64(top)),
		asciigraph.SeriesChars(strokes))
	for y, row := range strings.Split(drawn, "\n")[1:] {
		for x, glyph := range []rune(row[strings.IndexAny(row, "┤┼"):])[1:] {
			own := low && finite(values[x]) && p.depth(values[x], 1) == y
			switch {
			case low && c.stroke == dotted && own && x%2 == 0:
				glyph = lowDots[p.depth(values[x], 3)%3]
			case glyph == ' ' || low && c.stroke == dotted:
				continue
			case own:
				glyph = lowLevels[p.depth(values[x], 3)%3]
			case low && math.Abs(p.yRange.position(values[x])-p.yRange.position(values[max(x-1, 0)]))*float64(top) < 1:
				continue // a small move needs no corner
			case glyph == '━' && p.cells[y][x].glyph == '─' && x%2 == 1:
				continue // where two lines coincide they take turns, so that neither is hidden
			}
			p.put(x, y, cell{glyph, styles[x]})
		}
	}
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
		run = append(run, c.glyph)
		if x+1 == len(s) || s[x+1].style != c.style {
			l, run = append(l, c.style.text(string(run))...), run[:0]
		}
	}
	return l
}
