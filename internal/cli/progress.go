package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"jitdash/internal/feed"
	"jitdash/internal/format"
)

// progressBar draws on one line of standard error, if that is a terminal.
type progressBar struct {
	out   io.Writer // nil when there is none
	drawn string
}

func (s Streams) progressBar() *progressBar {
	if isTerminal(s.Err) && s.getenv("TERM") != "dumb" {
		return &progressBar{out: s.Err}
	}
	return &progressBar{}
}

// show draws the bar, or clears it for nil.
func (b *progressBar) show(p *feed.Progress) {
	const width = 30
	line := ""
	if p != nil {
		filled := strings.Repeat("#", int(min(max(p.Done, 0), 1)*width))
		line = fmt.Sprintf("[%-*s] %3.0f%% %.40s", width, filled, 100*p.Done, format.Plain(p.Label))
	}
	if b.out != nil && line != b.drawn {
		b.drawn = line
		fmt.Fprint(b.out, "\r\x1b[K"+line)
	}
}

func (b *progressBar) clear() { b.show(nil) }

// waitOut waits for a duration behind a progress bar.
func (s Streams) waitOut(ctx context.Context, label string, duration time.Duration) {
	bar := s.progressBar()
	defer bar.clear()
	for began := time.Now(); time.Since(began) < duration && ctx.Err() == nil; {
		bar.show(&feed.Progress{Label: label, Done: time.Since(began).Seconds() / duration.Seconds()})
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Second, duration-time.Since(began))):
		}
	}
}
