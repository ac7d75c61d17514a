package cli

import (
	"fmt"
	"io"
	"strings"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/model"
)

// progressBar draws on one line of standard error, if that is a terminal.
type progressBar struct {
	out   io.Writer // nil when there is none
	drawn string
}

func (p *program) progressBar() *progressBar {
	if isTerminal(p.Err) && p.getenv("TERM") != "dumb" {
		return &progressBar{out: p.Err}
	}
	return &progressBar{}
}

func (b *progressBar) show(p feed.Progress) {
	const width = 30
	filled := int(min(max(p.Done, 0), 1) * width)
	b.draw(fmt.Sprintf("[%s%s] %3.0f%% %.40s", strings.Repeat("#", filled), strings.Repeat(" ", width-filled), 100*p.Done, format.Plain(p.Label)))
}

func (b *progressBar) history(done float64, _ func() *model.Report) {
	b.show(feed.Progress{Label: "loading history", Done: done})
}

func (b *progressBar) clear() { b.draw("") }

func (b *progressBar) draw(line string) {
	if b.out != nil && line != b.drawn {
		b.drawn = line
		fmt.Fprint(b.out, "\r\x1b[K"+line)
	}
}
