// Package chart draws figures as SVG for an HTML page. Shapes carry class names and no colours, which the page's
// style sheet gives them. Positions are shares of the drawing, so that it fits any width and its text keeps its size.
package chart

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"
)

// Chart is some lines over one grid of times.
type Chart struct {
	Title    string // for a screen reader
	Start    time.Time
	Interval time.Duration // from one value to the next
	Lines    []Line
	Axis     Axis
	Marks    []Mark
	Length   time.Duration // of the time axis; the last value may cover less than an Interval
	Narrow   bool          // it has room for only the first time and the last
}

// Line is a value for each time, and NaN for a gap.
type Line struct {
	Class     string
	Values    []float64
	Low, High []float64 // a band around it, if any; it is cut off at the ends of the axis
}

// Mark is a moment, drawn as an upright line.
type Mark struct {
	Class string
	Time  time.Time
}

// size is the width and the height of the square in which lines are drawn, and which is stretched over the chart.
const size = 1000

// SVG draws the chart, or returns "" if no line has a value. Its labels lie outside it, to the left and below.
func (c Chart) SVG() string {
	if !slices.ContainsFunc(c.Lines, func(l Line) bool { return slices.ContainsFunc(l.Values, finite) }) {
		return ""
	}
	d := newDrawing("chart", c.Title)
	c.Axis.drawGrid(d)
	c.labelTimes(d)
	for _, mark := range c.Marks {
		if x := c.across(mark.Time); x >= 0 && x <= 100 {
			d.add(`<line class="mark %s" x1="%.1f%%" x2="%.1[2]f%%" y2="100%%"/>`, mark.Class, x)
		}
	}
	d.add(`<svg viewBox="0 0 %d %[1]d" preserveAspectRatio="none">`, size)
	for _, line := range c.Lines {
		c.draw(d, line)
	}
	return d.String() + "</svg></svg>"
}

// drawGrid adds a line and a label for each tick of an upright axis.
func (a Axis) drawGrid(d drawing) {
	for _, v := range a.ticks() {
		class, y := "grid", 100-100*a.place(v)
		if v == 0 {
			class = "zero"
		}
		d.add(`<line class="%s" x2="100%%" y1="%.1f%%" y2="%.1[2]f%%"/>`, class, y)
		d.add(`<text class="value" x="-5" y="%.1f%%" dy=".35em">%s</text>`, y, a.label(v))
	}
}

// across returns where a time lies, in percent of the chart's width.
func (c Chart) across(t time.Time) float64 {
	return 100 * float64(t.Sub(c.Start)) / float64(c.Length)
}

func (c Chart) labelTimes(d drawing) {
	times, layout := timeTicks(c.Start, c.Length)
	classes := slices.Repeat([]string{"time"}, len(times))
	if c.Narrow {
		times, classes = []time.Time{c.Start, c.Start.Add(c.Length)}, []string{"time first", "time last"}
		if c.Length >= day {
			layout = "Jan 2"
		}
	}
	for i, t := range times {
		d.add(`<text class="%s" x="%.1f%%" y="100%%" dy="1.6em">%s</text>`,
			classes[i], c.across(t), t.UTC().Format(layout))
	}
}

// draw adds a line and its band. One point alone shows as a dot, given round line ends.
func (c Chart) draw(d drawing, line Line) {
	trace := func(values []float64, run [2]int) (path []string) {
		for i := run[0]; i < run[1]; i++ {
			x := size * min((float64(i)+0.5)*float64(c.Interval)/float64(c.Length), 1)
			path = append(path, fmt.Sprintf("%.0f,%.0f", x, size-size*c.Axis.place(values[i])))
		}
		return path
	}
	for _, run := range runs(line.Low, line.High) {
		back := trace(line.Low, run)
		slices.Reverse(back)
		d.add(`<path class="band %s" d="M%sZ"/>`, line.Class, strings.Join(append(trace(line.High, run), back...), " "))
	}
	for _, run := range runs(line.Values, line.Values) {
		d.add(`<path class="line %s" d="M%sh0"/>`, line.Class, strings.Join(trace(line.Values, run), " "))
	}
}

// runs returns the stretches, from and before an index, in which both lists have values.
func runs(a, b []float64) (found [][2]int) {
	for i := range min(len(a), len(b)) {
		switch {
		case !finite(a[i]) || !finite(b[i]):
		case len(found) > 0 && found[len(found)-1][1] == i:
			found[len(found)-1][1]++
		default:
			found = append(found, [2]int{i, i + 1})
		}
	}
	return found
}

// Bar draws a change as a dot on its interval, beside an upright line at zero. A change
// without an interval is a dot alone, and what lies beyond the axis ends in an arrow.
func Bar(title, class string, axis Axis, change, low, high float64) string {
	x := func(v float64) string { return fmt.Sprintf("%.1f%%", 100*axis.place(v)) }
	d := newDrawing("range", title)
	d.add(`<line class="zero" x1="%s" x2="%[1]s" y2="100%%"/>`, x(0))
	if finite(low) && finite(high) {
		d.add(`<line class="interval %s" x1="%s" x2="%s" y1="50%%" y2="50%%"/>`, class, x(low), x(high))
	}
	for _, v := range []float64{low, change, high} {
		if beyond := v - axis.clamp(v); finite(beyond) && beyond != 0 {
			const arrow = `<svg x="%s" y="50%%"><path class="dot %s" d="M0,-5 %.0f,0 0,5Z"/></svg>`
			d.add(arrow, x(v), class, math.Copysign(8, beyond))
		}
	}
	if change == axis.clamp(change) {
		d.add(`<circle class="dot %s" cx="%s" cy="50%%" r="5"/>`, class, x(change))
	}
	return d.String() + "</svg>"
}

type drawing struct{ *strings.Builder }

func newDrawing(class, title string) drawing {
	d := drawing{&strings.Builder{}}
	d.add(`<svg class="%s" role="img" aria-label="%s">`, class, html.EscapeString(title))
	return d
}

func (d drawing) add(format string, args ...any) { fmt.Fprintf(d, format, args...) }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
