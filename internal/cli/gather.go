package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/watch"
)

func (p *program) addDurationFlag(cmd *cobra.Command) {
	cmd.Flags().Var(textFlag{&p.duration, "duration"}, "duration",
		"scrape metrics pages for this long first (default until there is one whole step)")
}

// gather is firstPoll for a command that reads once. Metrics pages have no history,
// so it scrapes them for --duration, or for one whole step, unless waiting ends first.
func (p *program) gather(ctx, waiting context.Context, src *setup) (*watch.Monitor, feed.Update, error) {
	began := time.Now()
	monitor, update, err := p.firstPoll(ctx, src)
	if src.pages == nil || err != nil && p.duration == "" {
		return monitor, update, err
	}
	// The scrape that ends the step needs a moment to arrive.
	length := max(monitor.Session().FirstStepEnd().Add(time.Second).Sub(began), p.duration.Or(0))
	if length <= 0 {
		return monitor, update, err // a recording had the step already
	}
	// A first poll that was slow has left nothing to wait for, but it began too early to see the step.
	wait := length - time.Since(began)
	if wait > 0 && p.duration == "" && !p.brief {
		fmt.Fprintf(p.Err, "Scraping for %s, to have one whole step. A verdict takes several: give --duration 20m.\n",
			format.Duration(wait))
	}
	p.waitOut(waiting, "scraping", wait)
	monitor.Send(feed.Retry{})
	update = monitor.Poll(ctx)
	return monitor, update, cmp.Or(ctx.Err(), faultOf(monitor, update))
}
