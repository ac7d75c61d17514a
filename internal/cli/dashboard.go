package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/tui"
)

func (p *program) dashboardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "jitdash [SOURCE]",
		Short: "A terminal dashboard for Ruby JIT rollouts",
		Long: `jitdash compares a baseline group of Ruby servers with a candidate, and gives one verdict.

SOURCE is a Prometheus URL, one or more metrics pages, an OpenMetrics file (.om or .om.gz),
or simulated data: demo, demo:isucon, demo:akatsuki or demo:bad-rollout. Without one,
jitdash tries JITDASH_URL, PROMETHEUS_URL, the config file, and then ` + defaultSource + `.`,
		Example: `  jitdash demo
  jitdash web-1:3000/metrics web-2:3000/metrics
  jitdash prom:9090
  jitdash prom:9090 --baseline track=stable --candidate track=canary
  jitdash prom:9090 --filter job=shop --deploy auto`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			src, err := p.resolve()
			if err != nil {
				return err
			}
			if !p.canDraw() && p.webhook != "" {
				return errors.New("there is no terminal for the dashboard: to post events without one, run jitdash watch")
			} else if !p.canDraw() {
				return p.report(cmd.Context(), src, "text")
			}
			return p.dashboard(cmd.Context(), src)
		},
	}
	p.addWebhookFlag(cmd)
	return p.readsSource(cmd)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func (s Streams) canDraw() bool {
	return isTerminal(s.In) && isTerminal(s.Out) && s.getenv("TERM") != "dumb"
}

func (s Streams) saveMemory() {
	if s.getenv("GOGC") == "" {
		// The heap is mostly series without pointers, so collecting often is cheap,
		// and halves the memory of a process that stays up for days.
		debug.SetGCPercent(25)
	}
}

func (p *program) dashboard(ctx context.Context, src *setup) error {
	p.saveMemory()
	src.zone = time.Local // as on the axes
	options := tui.Options{Theme: src.settings.Theme, Input: p.In, Output: p.Out, Environ: p.Environ}
	options.ASCII = src.settings.ASCII != nil && *src.settings.ASCII
	show := func(ctx context.Context, f feed.Feed) error { return tui.Run(ctx, f, options) }
	return p.monitor(src).Serve(ctx, p.alerting(src, show))
}
