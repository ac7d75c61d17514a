package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/show/alert"
	"jitdash/internal/show/report"
)

func (p *program) watchCommand() *cobra.Command {
	var style string
	var onRollback rollbackCommand
	cmd := &cobra.Command{
		Use:   "watch [SOURCE]",
		Short: "Print a line for each event, without a terminal",
		Long: `Keeps watching, and prints a line for each change of verdict, crash and breached check, and when
the data goes stale or comes back. With --webhook or JITDASH_WEBHOOK it posts them to a chat.
With --on-rollback it runs your command once, at the first ROLL BACK.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(oneOf("--format", style, []string{"text", "json"}), onRollback.checkFlags()); err != nil {
				return err
			}
			src, err := p.resolve()
			if err != nil {
				return err
			}
			return p.watch(cmd.Context(), src, style, &onRollback)
		},
	}
	cmd.Flags().StringVar(&style, "format", "text", "the `format` of a line: text or json")
	complete(cmd, "format", "text", "json")
	p.addWebhookFlag(cmd)
	onRollback.addFlags(cmd)
	return p.readsSource(cmd)
}

// watch runs until ctx ends. A window that has ended has no more to come, so it gives that one's verdict and returns.
func (p *program) watch(ctx context.Context, src *setup, style string, onRollback *rollbackCommand) error {
	p.saveMemory()
	monitor, _, err := p.firstPoll(ctx, src)
	if err != nil && !monitor.Planned() && ctx.Err() == nil {
		return err
	}
	alerts, err := p.startAlerts(src, p.say)
	if err != nil {
		return err
	}
	onRollback.arm(ctx, alerts, p.Streams, src.settings)
	err = monitor.Serve(ctx, func(ctx context.Context, f feed.Feed) error {
		lastCause := ""
		for u := range everySecond(ctx, f) {
			// An outage is one event, but its cause can change, and the lines after the first say what to do.
			if u.Fault != nil && causeOf(u.Fault) != lastCause {
				lastCause = causeOf(u.Fault)
				p.complain(u.Fault.Err)
			}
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
	for _, e := range alerts.post(alerts.commandEnd(true)) {
		err = cmp.Or(err, printEvent(p.Out, e, style))
	}
	delivered := alerts.stop(ctx)
	if err == nil && !delivered && ctx.Err() == nil {
		return exit(exitCannotRun)
	}
	return err
}

// causeOf leaves the numbers out of a fault's summary, since a time or a port in it may change at every poll.
func causeOf(fault *feed.Fault) string {
	return strings.Join(strings.FieldsFunc(fault.Summary, unicode.IsDigit), "")
}

func printEvent(out io.Writer, e alert.Event, style string) error {
	e.Time = e.Time.UTC().Truncate(time.Second)
	if style == "json" {
		return report.WriteLine(out, e)
	}
	if e.Simulated {
		e.Text = "(SIMULATED) " + e.Text
	}
	_, err := fmt.Fprintf(out, "%s %-7s %s\n", e.Time.Format(time.RFC3339), e.Kind, format.Plain(e.Text))
	return err
}
