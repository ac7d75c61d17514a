package report

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/format"
)

// textWidth is where prose wraps. A table takes the room that it needs.
const textWidth = 80

type textPage struct {
	strings.Builder
	opened bool // the last line was a heading, which sits right above its first block
}

func (p *textPage) title(text string) { p.wrap("", text) }

func (p *textPage) verdict(text string) {
	p.WriteString("\n")
	p.wrap("== ", text+" ==")
	p.opened = true
}

func (p *textPage) lead(sentences ...string) {
	if strings.Join(sentences, "") != "" {
		p.WriteString("\n")
	}
	for _, sentence := range sentences {
		if sentence != "" {
			p.wrap("", sentence)
		}
	}
	p.opened = false
}

func (p *textPage) fold(_ string, write func()) { write() }

// command goes on in the next line as a shell does, between two flags.
func (p *textPage) command(line string) {
	p.block()
	lines := []string{" "}
	for _, part := range flagWithValue.FindAllString(format.Plain(line), -1) {
		if last := len(lines) - 1; ansi.StringWidth(lines[last]+part)+3 < textWidth || lines[last] == " " {
			lines[last] += " " + part
		} else {
			lines = append(lines, "    "+part)
		}
	}
	p.WriteString(strings.Join(lines, " \\\n") + "\n")
}

func (p *textPage) snippet(lines []string) {
	for _, line := range lines {
		p.WriteString("    " + format.Plain(line) + "\n")
	}
}

// flagWithValue matches one word of a shell, with the flag before it if there is one.
var flagWithValue = regexp.MustCompile(`(--\S+ )?('[^']*'|\\'|[^\s'])+`)

func (p *textPage) heading(text string) {
	p.WriteString("\n" + text + "\n")
	p.opened = true
}

func (p *textPage) paragraph(text string) {
	p.block()
	p.wrap("  ", text)
}

func (p *textPage) list(items []string) {
	for i, item := range items {
		if i == 0 {
			p.block()
		}
		p.wrap("  - ", item)
	}
}

func (p *textPage) facts(rows []fact) {
	p.block()
	width := 0
	for _, row := range rows {
		width = max(width, len(row.name))
	}
	for _, row := range rows {
		p.wrap("  "+pad(row.name, width, false)+"  ", row.value)
	}
}

func (p *textPage) table(columns []column, rows [][]string) {
	p.block()
	indent := ""
	if len(rows[0]) == 1 {
		indent = "  "
	}
	lines := [][]string{nil}
	for _, c := range columns {
		lines[0] = append(lines[0], c.name)
	}
	for _, row := range rows {
		if len(row) > 1 {
			row = append([]string{indent + row[0]}, row[1:]...)
		}
		lines = append(lines, row)
	}

	widths := columnWidths(lines)
	for _, row := range lines {
		if len(row) == 1 {
			p.wrap("  ", row[0])
			continue
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = pad(format.Plain(cell), widths[i], columns[i].numeric)
		}
		p.WriteString("  " + strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := 0; len(row) > 1 && i < len(row); i++ {
			widths[i] = max(widths[i], ansi.StringWidth(format.Plain(row[i])))
		}
	}
	return widths
}

// block puts an empty line between two blocks.
func (p *textPage) block() {
	if !p.opened {
		p.WriteString("\n")
	}
	p.opened = false
}

func (p *textPage) wrap(lead, text string) { p.WriteString(format.Wrap(lead, text, textWidth)) }

func pad(text string, width int, right bool) string {
	gap := strings.Repeat(" ", width-ansi.StringWidth(text))
	if right {
		return gap + text
	}
	return text + gap
}
