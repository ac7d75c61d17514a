package watch

import (
	"context"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// serverClock follows the clock by which a server stamps its samples, which is the one that windows go by.
type serverClock struct {
	ahead time.Duration // of this machine's
	read  time.Time
}

func (c serverClock) now() time.Time { return now().Add(c.ahead) }

// set asks the server for its time, at most once a minute.
func (c *serverClock) set(ctx context.Context, ask func(context.Context) (time.Time, error)) error {
	asked := now()
	if asked.Sub(c.read).Abs() < time.Minute {
		return nil
	}
	there, err := ask(ctx)
	if err != nil {
		return err
	}
	// The server read its clock at some moment between the question and the answer.
	c.read = now()
	least, most := there.Sub(c.read)-time.Second, there.Sub(asked)+time.Second
	switch {
	case least <= 0 && 0 <= most:
		c.ahead = 0
	case c.ahead < least || c.ahead > most:
		c.ahead = there.Sub(c.read)
	}
	return nil
}

func (c serverClock) notes() []result.Finding {
	if c.ahead.Abs() < 30*time.Second {
		return nil
	}
	way := "behind"
	if c.ahead < 0 {
		way = "ahead of"
	}
	text := "This machine's clock is " + format.Duration(c.ahead.Abs().Round(time.Second)) + " " + way +
		" the server's. The window follows the server's, so allow for that in any time of day that you give."
	return []result.Finding{{Code: "clock_skew", Standing: result.Warning, Text: text}}
}
