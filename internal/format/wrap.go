package format

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap sets text after a lead, with a hanging indent. It breaks only at spaces,
// so that flags, host names and negative numbers stay whole.
func Wrap(lead, text string, width int) string {
	var done strings.Builder
	line, empty := lead, true
	for word := range strings.SplitSeq(Plain(text), " ") {
		if !empty && ansi.StringWidth(line+" "+word) > width {
			done.WriteString(line + "\n")
			line, empty = strings.Repeat(" ", len(lead)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	return done.String() + strings.TrimRight(line, " ") + "\n"
}
