package report

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"

	"jitdash/internal/format"
	"jitdash/model"
)

//go:embed html.css
var styleSheet string

// htmlHead's policy keeps a browser from running or fetching anything, whatever the page holds.
const htmlHead = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
`

func writeHTML(w io.Writer, report model.Report) error {
	p := &htmlPage{}
	headline := report.State().Headline()
	fmt.Fprintf(p, htmlHead, escapeHTML(headline+": "+titleOf(report)), styleSheet)
	p.within("header", func() {
		p.element("p", "title", titleOf(report))
		p.element("p", "period", periodOf(report))
		if report.Source.Simulated {
			p.element("p", "simulated", simulated)
		}
		p.element("h1", "verdict "+string(report.State()), headline)
		p.opening(opening(report))
	})
	illustrate(p, report)
	_, err := io.WriteString(w, p.String()+"</body>\n</html>\n")
	return err
}

type htmlPage struct{ strings.Builder }

func escapeHTML(text string) string { return html.EscapeString(format.Plain(text)) }

// tag returns an element that holds text.
func tag(name, class, text string) string {
	if class != "" {
		class = ` class="` + escapeHTML(class) + `"`
	}
	return "<" + name + class + ">" + escapeHTML(text) + "</" + name + ">"
}

func (p *htmlPage) element(name, class, text string) { p.WriteString(tag(name, class, text) + "\n") }

// within puts what write adds between an opening tag, such as `div class="row"`, and its end.
func (p *htmlPage) within(opening string, write func()) {
	name, _, _ := strings.Cut(opening, " ")
	p.WriteString("<" + opening + ">\n")
	write()
	p.WriteString("</" + name + ">\n")
}

func (p *htmlPage) opening(o summary) {
	p.within(`dl class="opening"`, func() {
		for _, part := range o.parts() {
			p.WriteString(tag("dt", "", part.name) + tag("dd", "", part.value) + "\n")
		}
	})
}

func (p *htmlPage) heading(text string)   { p.element("h4", "", text) }
func (p *htmlPage) paragraph(text string) { p.element("p", "", text) }
func (p *htmlPage) command(line string)   { p.element("pre", "", line) }

func (p *htmlPage) snippet(lines []string) {
	for _, line := range lines {
		p.command(line)
	}
}

func (p *htmlPage) list(items []string) {
	if len(items) > 0 {
		p.within("ul", func() {
			for _, item := range items {
				p.element("li", "", item)
			}
		})
	}
}

func (p *htmlPage) facts(rows []fact) {
	if len(rows) == 0 {
		return
	}
	p.within("dl", func() {
		for _, row := range rows {
			p.WriteString(tag("dt", "", row.name) + tag("dd", "", row.value) + "\n")
		}
	})
}

// table gives each cell its column's name, under which a narrow screen shows it.
func (p *htmlPage) table(columns []column, rows [][]string) {
	class := func(c column) string {
		switch {
		case c.leading:
			return "number leading"
		case c.numeric:
			return "number"
		}
		return "words"
	}
	p.WriteString("<table><thead><tr>")
	for _, c := range columns {
		p.WriteString(tag("th", class(c), c.name))
	}
	p.WriteString("</tr></thead>\n")
	for _, row := range rows {
		if len(row) == 1 {
			fmt.Fprintf(p, "<tr><th colspan=\"%d\">%s</th></tr>\n", len(columns), escapeHTML(row[0]))
			continue
		}
		p.WriteString("<tr>" + tag("td", "name", row[0]))
		for i, c := range columns[1:] {
			cell, kind := row[i+1], class(c)
			if cell == "" || cell == format.Missing {
				kind += " blank"
			}
			fmt.Fprintf(p, `<td class="%s" data-column="%s">%s</td>`, kind, escapeHTML(c.name), escapeHTML(cell))
		}
		p.WriteString("</tr>\n")
	}
	p.WriteString("</table>\n")
}
