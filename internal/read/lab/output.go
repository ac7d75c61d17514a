package lab

import (
	"regexp"
	"strings"

	"jitdash/internal/format"
)

const (
	keptOutput  = 256 << 10 // bytes
	shownLines  = 40
	shownFrames = 3 // of each backtrace, which would otherwise push its own message out of sight
)

// output keeps the end of what a host prints.
type output []byte

func (o *output) Write(p []byte) (int, error) {
	*o = append(*o, p...)
	*o = (*o)[max(0, len(*o)-keptOutput):]
	return len(p), nil
}

var (
	frame = regexp.MustCompile("^(from )?\\S.*:\\d+:in [`'][^']*'$")
	color = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// lastLines returns the lines that are most likely to say what went wrong, safe for a terminal.
func (o *output) lastLines() []string {
	var lines []string
	frames := 0
	for line := range strings.Lines(color.ReplaceAllString(string(*o), "")) {
		line = strings.TrimSpace(line)
		if frames++; !frame.MatchString(line) {
			frames = 0
		}
		if frames == shownFrames+1 {
			lines = append(lines, "...")
		} else if frames <= shownFrames && line != "" {
			lines = append(lines, format.Plain(line))
		}
	}
	return lines[max(0, len(lines)-shownLines):]
}
