package lab

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jitdash/internal/format"
)

const (
	keptOutput  = 256 << 10 // bytes
	keptCrash   = 64 << 10
	shownLines  = 40
	shownFrames = 3 // of each backtrace, which would otherwise push its own message out of sight
)

// output keeps the end of what a host prints, and the beginning of its first crash report.
// A report ends in a memory map, which is longer than all that is kept of the end.
type output struct {
	mu      sync.Mutex
	end     []byte
	crash   []byte
	private bool // the host has been sent secrets
}

// crashStart matches the first line of Ruby's report. A log's line that quotes a visitor does not begin so.
var crashStart = regexp.MustCompile(`(?m)^(\S+:(\d+:)? )?\[BUG\] `)

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	lineStart := bytes.LastIndexByte(o.end, '\n') + 1
	o.end = append(o.end, p...)
	if fresh := o.end[lineStart:]; o.crash == nil && bytes.Contains(fresh, []byte("[BUG]")) {
		if at := crashStart.FindIndex(fresh); at != nil {
			o.crash = bytes.Clone(fresh[at[0]:])
		}
	} else if o.crash != nil && len(o.crash) < keptCrash {
		o.crash = append(o.crash, p...)
	}
	o.end = o.end[max(0, len(o.end)-keptOutput):]
	return len(p), nil
}

// hide keeps all but a crash's place from being shown from now on.
func (o *output) hide() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.private = true
}

var (
	frame = regexp.MustCompile("^(from )?\\S.*:\\d+:in [`'][^']*'$")
	color = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// telling returns the lines that are most likely to say what went wrong, safe for a terminal.
func (o *output) telling() []string {
	if lines := o.crashLines(); lines != nil {
		return lines
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.private {
		return []string{"Its output is not shown, since it may quote the requests."}
	}
	var lines []string
	frames := 0
	for line := range strings.Lines(color.ReplaceAllString(string(o.end), "")) {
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

// crashLines returns the [BUG] line and the innermost Ruby frames, or nil if there was no crash.
func (o *output) crashLines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.crash == nil {
		return nil
	}
	first, rest, _ := strings.Cut(string(o.crash), "\n")
	_, backtrace, _ := strings.Cut(rest, "-- Ruby level backtrace information")
	backtrace, _, _ = strings.Cut(backtrace, "\n\n")
	frames := slices.DeleteFunc(strings.Split(backtrace, "\n"), func(line string) bool { return !frame.MatchString(line) })
	slices.Reverse(frames)
	lines := []string{format.Plain(first)}
	for _, line := range frames[:min(len(frames), shownFrames)] {
		lines = append(lines, "from "+format.Plain(line))
	}
	return lines
}
