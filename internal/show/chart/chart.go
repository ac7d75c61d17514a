// Package chart draws figures as SVG for an HTML page. Shapes carry class names and no colours,
// which the page's style sheet gives them.
package chart

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"time"

	"github.com/go-analyze/charts/chartdraw"
)

// Chart is some lines over one grid of times.
type Chart struct {
	Title    string // for a screen reader
	Start    time.Time
	Interval time.Duration // from one value to the next
	Lines    []Line
	Axis     Axis
	Mark     time.Time // drawn as an upright line, unless it is zero
}

// Line is a value for each time, and NaN for a gap.
type Line struct {
	Class     string
	Values    []float64
	Low, High []float64 // a band around it, if any; it is cut off at the ends of the axis
}

// A chart is about as wide as a phone, so that its text is readable there.
const width, height = 420, 200

// SVG draws the chart, or returns "" if no line has a value.
func (c Chart) SVG() (string, error) {
	if !slices.ContainsFunc(c.Lines, func(l Line) bool { return slices.ContainsFunc(l.Values, finite) }) {
		return "", nil
	}
	end := c.Start.Add(c.Interval * time.Duration(len(c.Lines[0].Values)))
	axis := chartdraw.Style{ClassName: "axis", FontStyle: chartdraw.FontStyle{FontSize: 10}}
	plot := chartdraw.Chart{
		Width: width, Height: height,
		Background: chartdraw.Style{ClassName: "blank", Padding: chartdraw.NewBox(2, 8, 18, 4)},
		Canvas:     chartdraw.Style{ClassName: "blank"},
		XAxis:      chartdraw.XAxis{Style: axis, Ticks: timeTicks(c.Start, end)},
		YAxis:      chartdraw.YAxis{Style: axis, Ticks: c.Axis.ticks(), AxisType: chartdraw.YAxisSecondary},
		Series:     []chartdraw.Series{series{Chart: c}},
	}
	plot.YAxisSecondary.Style, plot.YAxis.Zero.Style = chartdraw.Hidden(), chartdraw.Hidden()
	plot.XAxis.GridMajorStyle, plot.XAxis.GridMinorStyle = chartdraw.Hidden(), chartdraw.Hidden()
	plot.YAxis.GridMajorStyle, plot.YAxis.GridMinorStyle = chartdraw.Hidden(), chartdraw.Hidden()
	return inline(c.Title, width, height, func(w io.Writer) error { return plot.Render(chartdraw.SVG, w) })
}

// series draws a Chart's lines. The library's own series would join up across a gap.
type series struct {
	chartdraw.AnnotationSeries // for the methods that say nothing
	Chart
}

func (s series) Render(r chartdraw.Renderer, box chartdraw.Box, times, values chartdraw.Range, _ chartdraw.Style) {
	x := func(t time.Time) int { return box.Left + times.Translate(float64(t.UnixMilli())) }
	y := func(v float64) int { return box.Bottom - values.Translate(s.Axis.clamp(v)) }
	points := func(values []float64, run [2]int) (path []point) {
		for i := run[0]; i < run[1]; i++ {
			path = append(path, point{x(s.Start.Add(s.Interval*time.Duration(i) + s.Interval/2)), y(values[i])})
		}
		return path
	}
	for _, tick := range s.Axis.ticks() {
		class := "grid"
		if tick.Value == 0 {
			class = "zero"
		}
		draw(r, class, point{box.Left, y(tick.Value)}, point{box.Right, y(tick.Value)})
	}
	if at := x(s.Mark); !s.Mark.IsZero() && at >= box.Left && at <= box.Right {
		draw(r, "mark", point{at, box.Top}, point{at, box.Bottom})
	}
	for _, line := range s.Lines {
		for _, run := range runs(line.Low, line.High) {
			back := points(line.Low, run)
			slices.Reverse(back)
			draw(r, "band "+line.Class, append(points(line.High, run), back...)...)
		}
		for _, run := range runs(line.Values, line.Values) {
			draw(r, "line "+line.Class, points(line.Values, run)...)
		}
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
func Bar(title, class string, axis Axis, change, low, high float64) (string, error) {
	const width, height, margin, middle = 300, 24, 8, 12
	r := chartdraw.SVG(width, height)
	scale := chartdraw.ContinuousRange{Min: axis.Low, Max: axis.High, Domain: width - 2*margin}
	x := func(v float64) int { return margin + scale.Translate(axis.clamp(v)) }
	draw(r, "zero", point{x(0), 0}, point{x(0), height})
	if finite(low) && finite(high) {
		draw(r, "interval "+class, point{x(low), middle}, point{x(high), middle})
	}
	for _, v := range []float64{low, change, high} {
		if beyond := v - axis.clamp(v); finite(beyond) && beyond != 0 {
			tip := x(v) + int(math.Copysign(margin, beyond))
			draw(r, "dot "+class, point{x(v), middle - 5}, point{tip, middle}, point{x(v), middle + 5})
		}
	}
	if change == axis.clamp(change) {
		r.SetClassName("dot " + class)
		r.Circle(5, x(change), middle)
		r.Fill()
	}
	return inline(title, width, height, r.Save)
}

type point struct{ x, y int }

// draw joins up some points. One point alone shows as a dot, given round line ends.
func draw(r chartdraw.Renderer, class string, path ...point) {
	r.ResetStyle()
	r.SetClassName(class)
	r.MoveTo(path[0].x, path[0].y)
	for _, p := range path[min(1, len(path)-1):] {
		r.LineTo(p.x, p.y)
	}
	r.Stroke()
}

// inline gives a drawing the opening tag that suits an HTML page.
func inline(title string, width, height int, write func(io.Writer) error) (string, error) {
	var out bytes.Buffer
	if err := write(&out); err != nil {
		return "", fmt.Errorf("drawing a chart: %w", err)
	}
	_, shapes, _ := bytes.Cut(bytes.ReplaceAll(out.Bytes(), []byte("\n"), nil), []byte(">"))
	const tag = `<svg role="img" aria-label="%s" viewBox="0 0 %d %d">%s`
	return fmt.Sprintf(tag, html.EscapeString(title), width, height, shapes), nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
