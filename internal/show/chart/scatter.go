package chart

import (
	"fmt"
	"html"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Scatter is some changes, each at the memory that it takes.
type Scatter struct {
	Title  string // for a screen reader
	Points []Point
	Limit  float64 // of memory, drawn as an upright line; NaN for none
}

// Point is a change with its interval.
type Point struct {
	Name, Class       string
	Bytes             float64
	Change, Low, High float64
	Joined            bool // a line joins such points, from left to right
	Labelled          bool // its name is written beside it
}

// SVG draws the points that have figures, or returns "" if there are fewer than two.
func (s Scatter) SVG() string {
	points := slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !finite(p.Bytes + p.Low + p.High) })
	if len(points) < 2 {
		return ""
	}
	slices.SortFunc(points, func(a, b Point) int { return int(a.Bytes - b.Bytes) })
	var sizes, changes []float64
	for _, p := range points {
		sizes, changes = append(sizes, p.Bytes), append(changes, p.Low, p.High)
	}
	across, up := Levels(figure.Bytes, sizes), Changes(changes)
	x := func(v float64) string { return fmt.Sprintf("%.1f%%", 100*across.place(v)) }
	y := func(v float64) string { return fmt.Sprintf("%.1f%%", 100-100*up.place(v)) }

	d := newDrawing("chart", s.Title)
	up.drawGrid(d)
	for i, v := range across.ticks() {
		class := "time"
		if i == len(across.ticks())-1 {
			class = "time last"
		}
		d.add(`<text class="%s" x="%s" y="100%%" dy="1.6em">%s</text>`, class, x(v), across.label(v))
	}
	if s.Limit == across.clamp(s.Limit) {
		d.add(`<line class="mark milestone limit" x1="%s" x2="%[1]s" y2="100%%"/>`, x(s.Limit))
		d.add(`<text class="time" x="%s" dy="-.4em">limit</text>`, x(s.Limit))
	}
	joined := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !p.Joined })
	for i := 1; i < len(joined); i++ {
		a, b := joined[i-1], joined[i]
		d.add(`<line class="zero" x1="%s" y1="%s" x2="%s" y2="%s"/>`, x(a.Bytes), y(a.Change), x(b.Bytes), y(b.Change))
	}
	for _, p := range points {
		name := html.EscapeString(format.Plain(p.Name))
		d.add(`<line class="mark %s" x1="%s" x2="%[2]s" y1="%s" y2="%s"/>`, p.Class, x(p.Bytes), y(p.Low), y(p.High))
		d.add(`<circle class="dot %s" cx="%s" cy="%s" r="5"><title>%s</title></circle>`,
			p.Class, x(p.Bytes), y(p.Change), name)
		if p.Labelled {
			side := [2]string{"first", "last"}[int(min(2*across.place(p.Bytes), 1))]
			d.add(`<text class="%s" x="%s" y="%s" dy="1.3em">%s</text>`, side, x(p.Bytes), y(p.Low), name)
		}
	}
	return d.String() + "</svg>"
}
