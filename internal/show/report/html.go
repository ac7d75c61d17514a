package report

import (
	_ "embed"
	"errors"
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
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
`

func writeHTML(w io.Writer, report model.Report) error {
	p := &htmlPage{}
	fmt.Fprintf(p, htmlHead, escapeHTML(report.State().Headline()+" - "+titleOf(report)), styleSheet)
	p.element("p", "source", titleOf(report))
	if report.Source.Simulated {
		p.element("p", "simulated", simulated)
	}
	p.element("h1", string(report.State()), report.State().Headline())
	p.opening(opening(report))
	illustrate(p, report)
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.String()+"</body>\n</html>\n")
	return err
}

type htmlPage struct {
	strings.Builder
	err error // from drawing
}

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

func (p *htmlPage) drawing(svg string, err error) {
	p.err = errors.Join(p.err, err)
	p.WriteString(svg + "\n")
}

func (p *htmlPage) opening(sentences [3]string) {
	p.within(`dl class="opening"`, func() {
		for i, question := range []string{"What changed", "What it costs", "What to do"} {
			p.WriteString(tag("dt", "", question) + tag("dd", "", sentences[i]) + "\n")
		}
	})
}

func (p *htmlPage) heading(text string)   { p.element("h4", "", text) }
func (p *htmlPage) paragraph(text string) { p.element("p", "", text) }
func (p *htmlPage) command(line string)   { p.element("pre", "", line) }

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
	p.within("dl", func() {
		for _, row := range rows {
			p.WriteString(tag("dt", "", row.name) + tag("dd", "", row.value) + "\n")
		}
	})
}

// table scrolls sideways by itself on a narrow screen.
func (p *htmlPage) table(columns []column, rows [][]string) {
	classes := map[bool]string{true: "number"}
	p.WriteString(`<div class="table"><table><thead><tr>`)
	for _, c := range columns {
		p.WriteString(tag("th", classes[c.numeric], c.name))
	}
	p.WriteString("</tr></thead>\n")
	for _, row := range rows {
		p.WriteString("<tr>")
		for i, cell := range row {
			if len(row) == 1 {
				fmt.Fprintf(p, `<th colspan="%d">%s</th>`, len(columns), escapeHTML(cell))
			} else {
				p.WriteString(tag("td", classes[columns[i].numeric], cell))
			}
		}
		p.WriteString("</tr>\n")
	}
	p.WriteString("</table></div>\n")
}
