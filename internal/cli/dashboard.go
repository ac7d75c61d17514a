package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jitdash/internal/feed"
	"jitdash/tui"
)

func (p *program) dashboardCommand() *cobra.Command {
	var speed speedFlag
	cmd := &cobra.Command{
		Use:   "jitdash [SOURCE]",
		Short: "A terminal dashboard for Ruby JIT rollouts",
		Long: `jitdash compares a baseline group of Ruby servers with a candidate, and gives one verdict.

SOURCE is a Prometheus URL, one or more metrics pages, an OpenMetrics file (.om or .om.gz),
or simulated data: demo, demo:isucon, demo:akatsuki, demo:bad-rollout, demo:arms,
demo:lucky-host, demo:one-group or demo:rolled-out. Without one, jitdash tries JITDASH_URL,
PROMETHEUS_URL, the config file, and then ` + defaultSource + `.`,
		Example: `  jitdash demo --speed 30
  jitdash web-1:3000/metrics web-2:3000/metrics
  jitdash prom:9090
  jitdash prom:9090 --baseline track=stable --candidate track=canary
  jitdash prom:9090 --filter job=shop --deploy auto`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			src, err := p.resolve()
			if err != nil {
				return err
			}
			switch {
			case speed != 0 && src.Kind.IsRemote():
				return errors.New("--speed plays demos and recordings; jitdash record makes a recording of this source")
			case speed != 0 && p.webhook != "":
				return errors.New("--speed would post old events to the webhook as news: leave one of them out")
			case !p.canDraw() && p.webhook != "":
				return errors.New("there is no terminal for the dashboard: to post events without one, run jitdash watch")
			case !p.canDraw():
				return p.report(cmd.Context(), src, "text")
			}
			src.speed = float64(speed)
			return p.dashboard(cmd.Context(), src)
		},
	}
	cmd.Flags().Var(textFlag{&speed, "factor"}, "speed",
		"play a demo or a recording from its deploy, at this many times its own pace")
	p.addWebhookFlag(cmd)
	return p.readsSource(cmd)
}

type speedFlag float64

func (f *speedFlag) UnmarshalText(text []byte) error {
	const fastest = 10000
	speed, err := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(string(text)), "xX"), 64)
	*f = speedFlag(speed)
	if err != nil || !(speed >= 1 && speed <= fastest) {
		return fmt.Errorf("%q is not a number from 1 to %d, such as 40", text, fastest)
	}
	return nil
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

// dashboard shows a source's faults on screen and keeps trying, so that only a mistake in the settings ends it early.
func (p *program) dashboard(ctx context.Context, src *setup) error {
	p.saveMemory()
	src.zone = time.Local // as on the axes
	options := tui.Options{Theme: src.settings.Theme, Input: p.In, Output: p.Out, Environ: p.Environ}
	options.ASCII = src.settings.ASCII != nil && *src.settings.ASCII
	options.Mouse = src.settings.Mouse != nil && *src.settings.Mouse
	show := func(ctx context.Context, f feed.Feed) error { return tui.Run(ctx, f, options) }
	return p.monitor(src).Serve(ctx, p.alerting(src, show))
}
