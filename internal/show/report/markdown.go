package report

import (
	"regexp"
	"strings"

	"jitdash/internal/format"
)

// A markdownPage writes GitHub's dialect.
type markdownPage struct{ blocks []string }

func (p *markdownPage) String() string { return strings.Join(p.blocks, "\n\n") + "\n" }

func (p *markdownPage) title(text string)     { p.add("# " + escape(text)) }
func (p *markdownPage) verdict(text string)   { p.add("## " + escape(text)) }
func (p *markdownPage) heading(text string)   { p.add("### " + escape(text)) }
func (p *markdownPage) paragraph(text string) { p.add(escape(text)) }

func (p *markdownPage) lead(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" {
			p.paragraph(sentence)
		}
	}
}

// fold's label is HTML, in which GitHub looks for mentions and references unless it is code.
func (p *markdownPage) fold(label string, write func()) {
	p.add("<details>", "<summary>"+tag("code", "", label)+"</summary>")
	write()
	p.add("</details>")
}

// command is indented, since a label could close a fence.
func (p *markdownPage) command(line string) { p.add("    " + format.Plain(line)) }

func (p *markdownPage) snippet(lines []string) {
	var indented []string
	for _, line := range lines {
		indented = append(indented, "    "+format.Plain(line))
	}
	p.add(indented...)
}

func (p *markdownPage) list(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+blockMarker.ReplaceAllString(escape(item), `$1\$2$3`))
	}
	p.add(lines...)
}

// facts have a bullet of their own, so that they do not run on from a list above.
func (p *markdownPage) facts(rows []fact) {
	var lines []string
	for _, row := range rows {
		lines = append(lines, "* **"+row.name+"** "+escape(row.value))
	}
	p.add(lines...)
}

func (p *markdownPage) table(columns []column, rows [][]string) {
	var names, rules []string
	for _, c := range columns {
		rule := "---"
		if c.numeric {
			rule = "--:"
		}
		names, rules = append(names, c.name), append(rules, rule)
	}
	lines := []string{tableRow(names), tableRow(rules)}
	for _, row := range rows {
		cells := make([]string, len(columns))
		for i, cell := range row {
			cells[i] = escape(cell)
		}
		if len(row) == 1 {
			cells[0] = "**" + cells[0] + "**"
		}
		lines = append(lines, tableRow(cells))
	}
	p.add(lines...)
}

func (p *markdownPage) add(lines ...string) {
	if len(lines) > 0 {
		p.blocks = append(p.blocks, strings.Join(lines, "\n"))
	}
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

var (
	// Inside a word, as in task_group and topics#show, _ and # are not markup. The
	// first branch matches those, to leave them as they are for whoever reads the source.
	inlineMarker = regexp.MustCompile(`[[:alnum:]]+([_#][[:alnum:]]+)+|[\\\x60*\[\]<>|~&$_#]`)
	// blockMarker would start a nested list or a rule.
	blockMarker = regexp.MustCompile(`^(\d*)([-+.)])( |-|$)`)
	// mention would notify a person or a channel. A zero-width space defuses it.
	mention = regexp.MustCompile(`\B@`)
	// address would become a link.
	address = regexp.MustCompile(`(?i)(\bwww)(\.)|(:)(//)`)
)

func escape(text string) string {
	text = inlineMarker.ReplaceAllStringFunc(strings.TrimSpace(format.Plain(text)), func(match string) string {
		if len(match) > 1 {
			return match
		}
		return `\` + match
	})
	text = address.ReplaceAllString(text, `$1\$2$3$4`)
	return mention.ReplaceAllString(text, "@&#8203;")
}
