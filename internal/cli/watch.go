package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/show/alert"
	"jitdash/internal/show/report"
)

func (p *program) watchCommand() *cobra.Command {
	var style string
	cmd := &cobra.Command{
		Use:   "watch [SOURCE]",
		Short: "Print a line for each event, without a terminal",
		Long: `Keeps watching, and prints a line for each change of verdict, crash and breached check, and when
the data goes stale or comes back. With --webhook or JITDASH_WEBHOOK it posts them to a chat.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := oneOf("--format", style, []string{"text", "json"}); err != nil {
				return err
			}
			src, err := p.resolve()
			if err != nil {
				return err
			}
			return p.watch(cmd.Context(), src, style)
		},
	}
	cmd.Flags().StringVar(&style, "format", "text", "the `format` of a line: text or json")
	complete(cmd, "format", "text", "json")
	p.addWebhookFlag(cmd)
	return p.readsSource(cmd)
}

// watch runs until ctx ends. A window that has ended has no more to come, so it gives that one's verdict and returns.
func (p *program) watch(ctx context.Context, src *setup, style string) error {
	p.saveMemory()
	monitor, _, err := p.firstPoll(ctx, src)
	if err != nil && ctx.Err() == nil {
		if !monitor.Planned() {
			return err
		}
		p.complain(err) // the event has only its first line, and the rest may say what to do
	}
	alerts, err := p.startAlerts(src, func(text string) { fmt.Fprintln(p.Err, "jitdash: "+text) })
	if err != nil {
		return err
	}
	err = monitor.Serve(ctx, func(ctx context.Context, f feed.Feed) error {
		for u := range everySecond(ctx, f) {
			for _, e := range alerts.see(u) {
				if err := printEvent(p.Out, e, style); err != nil {
					return err
				}
			}
			if !u.View.Live && u.Report != nil && u.Progress == nil && u.Fault == nil && !alerts.tracker.InOutage() {
				break
			}
		}
		return nil
	})
	if delivered := alerts.stop(ctx); err == nil && !delivered && ctx.Err() == nil {
		return exit(exitCannotRun)
	}
	return err
}

func printEvent(out io.Writer, e alert.Event, style string) error {
	if e.Time = e.Time.UTC().Truncate(time.Second); style == "json" {
		return report.WriteLine(out, e)
	}
	if e.Simulated {
		e.Text = "(SIMULATED) " + e.Text
	}
	_, err := fmt.Fprintf(out, "%s %-7s %s\n", e.Time.Format(time.RFC3339), e.Kind, format.Plain(e.Text))
	return err
}
