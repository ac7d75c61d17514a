package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/race"
	"jitdash/internal/show/chart"
)

// RaceFormats lists the formats that WriteRace knows, the default first.
var RaceFormats = []string{"text", "markdown", "json", "html"}

const raceTitle = "jitdash tune"

// WriteRace prints the result of jitdash tune in one of the RaceFormats.
func WriteRace(w io.Writer, r race.Result, format string) error {
	var out fmt.Stringer
	switch format {
	case "json":
		return encode(w, r, "  ")
	case "html":
		p := &htmlPage{}
		fmt.Fprintf(p, htmlHead, raceTitle, styleSheet)
		p.within("header", func() {
			p.element("h1", "title", raceTitle)
			p.element("p", "finding", r.Summary[0])
			for _, sentence := range r.Summary[1:] {
				p.paragraph(sentence)
			}
		})
		p.frontier(r)
		raceDetails(p, r)
		p.WriteString("</body>\n</html>\n")
		out = p
	default:
		var p page = &textPage{}
		if format == "markdown" {
			p = &markdownPage{}
		}
		p.title(raceTitle)
		p.lead(r.Summary...)
		raceDetails(p, r)
		out = p
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// raceDetails ends with the lines to paste, so that a terminal leaves them in sight.
func raceDetails(l layout, r race.Result) {
	l.heading("Settings")
	var rows [][]string
	for i, o := range r.Settings {
		change, interval, status := o.ChangeText(), o.IntervalText(), string(o.Status)
		if i == 0 {
			change, interval = "", ""
		}
		name := o.Name
		if o.Frontier {
			name += " *"
		}
		rows = append(rows, []string{
			name, change, interval, o.MemoryText(), value(o.RepaidAfter, figure.Count), strconv.Itoa(o.Processes), status,
		})
	}
	l.table([]column{
		{name: "Setting"}, leading("Time"), number("Interval"), number("Memory"), number("Repaid"), number("Runs"),
		{name: "Result"},
	}, rows)
	l.paragraph("Time is the change in mean Ruby time from the first row. Memory is the most that one process held. " +
		"Repaid is the number of requests that make up for compiling. " +
		"The frontier has a *: no setting was both faster and smaller.")
	if len(r.Notes)+len(r.LeftOut) > 0 {
		l.heading("Notes")
		l.list(slices.Concat(r.Notes, r.LeftOut))
	}
	advise := func(title string, advice race.Advice) {
		if advice.Text != "" {
			l.heading(title)
			l.paragraph(advice.Text)
			l.snippet(advice.Lines)
		}
	}
	advise("To use it", r.Use)
	advise("To confirm it in production", r.Confirm)
}

// frontier draws each setting's time against its memory.
func (p *htmlPage) frontier(r race.Result) {
	plot := chart.Scatter{Title: "Ruby time against memory", Limit: float64(r.MemoryLimit)}
	for i, o := range r.Settings {
		point := chart.Point{
			Name: o.Name, Class: "baseline", Bytes: float64(o.Memory), Joined: o.Frontier,
			Change: float64(o.Change), Low: float64(o.Low), High: float64(o.High),
		}
		switch o.Status {
		case race.Chosen:
			point.Class = "better"
		case race.Tied:
			point.Class = "arm0"
		}
		point.Labelled = i == 0 || o.Status == race.Chosen
		plot.Points = append(plot.Points, point)
	}
	if svg := plot.SVG(); svg != "" {
		p.within(`figure class="race"`, func() {
			p.WriteString(svg + "\n")
			p.element("figcaption", "detail", "Ruby time against memory, with confidence intervals. The choice is green, "+
				"settings that are tied with it are blue, and the line joins the frontier.")
		})
	}
}
