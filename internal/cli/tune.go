package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/compare/race"
	"jitdash/internal/config"
	"jitdash/internal/format"
	"jitdash/internal/show/report"
	"jitdash/internal/tune"
	"jitdash/tui"
)

// tuneRun is what the tune command was asked for.
type tuneRun struct {
	*program
	appFlags
	memory         config.MemoryBudget
	duration       config.Duration
	format, output string
}

func (p *program) tuneCommand() *cobra.Command {
	run := tuneRun{program: p}
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Find the fastest JIT setting that fits your memory",
		Long: `Races the interpreter, each JIT, memory caps and call thresholds on your application and its
requests, and prints the lines to paste. Without --command it tunes the lab's own application.
ctrl-c gives the result so far. It exits 3 if no setting can be chosen.`,
		Example: "  RAILS_ENV=production jitdash tune --command 'bin/rails server' \\\n" +
			"    --requests log/production.log --memory 250MiB",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.execute(cmd.Context()) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	run.addTo(f)
	f.Var(textFlag{&run.memory, "size"}, "memory",
		"the most that one process may use: 250MiB, or +15% over the interpreter")
	f.Var(textFlag{&run.duration, "duration"}, "duration",
		"the longest that it may take (default 15m; 1m without --command)")
	f.StringVar(&run.format, "format", "", "the `format` of the result: text, markdown, json or html")
	f.StringVarP(&run.output, "output", "o", "", "the `file` to write, whose name gives the format: tune.html")
	complete(cmd, "format", report.RaceFormats...)
	return cmd
}

func (run tuneRun) execute(ctx context.Context) error {
	style, err := formatFor(run.format, run.output)
	if err = cmp.Or(err, oneOf("--format", style, report.RaceFormats)); err != nil {
		return err
	}
	options, err := run.raceOptions()
	if err != nil {
		return err
	}
	var result *race.Result
	var fault error
	write := func(out io.Writer) error {
		result, fault = run.race(ctx, options)
		if result == nil {
			return fault
		}
		return report.WriteRace(out, *result, style)
	}
	if run.output == "" || run.output == "-" {
		err = write(run.Out)
	} else if err = writeWhole(run.output, run.RequestsFile, write); err == nil {
		err = report.WriteRace(run.Out, *result, "text")
	}
	switch {
	case err != nil:
		return err
	case fault != nil:
		run.complain(fault)
		return exit(exitCannotRun)
	case result.Choice == nil:
		return exit(exitNoVerdict)
	}
	return nil
}

func (run tuneRun) raceOptions() (tune.Options, error) {
	const shortest = 5 * time.Second
	options := tune.Options{Options: run.options(), Duration: run.duration.Or(15 * time.Minute)}
	if run.Command == "" {
		options.Duration = run.duration.Or(time.Minute)
	}
	if options.Duration < shortest {
		return options, fmt.Errorf("--duration must be at least %s", shortest)
	}
	if run.memory != "" {
		share, bytes := run.memory.Amount()
		if share == 0 && bytes < 1<<20 {
			return options, errors.New("--memory leaves no room for Ruby: give a size such as 250MiB, or a share such as +15%")
		}
		options.Memory = &race.Limit{Bytes: bytes, Increase: share}
	}
	return options, nil
}

// race runs the race under its picture, or without a terminal under lines of progress.
func (run tuneRun) race(ctx context.Context, options tune.Options) (result *race.Result, err error) {
	if !isTerminal(run.In) || !isTerminal(run.Err) || run.getenv("TERM") == "dumb" {
		options.Update = run.progressLines()
		return tune.Run(ctx, options)
	}
	file, err := config.Load("", run.getenv)
	if err != nil {
		return nil, err
	}
	// The picture goes to stderr, so that the result can go to a file.
	look := tui.Options{Theme: file.Theme, ASCII: file.ASCII != nil && *file.ASCII, Input: run.In, Output: run.Err}
	look.Environ = run.Environ
	screenErr := tui.Race(ctx, look, func(ctx context.Context, show func(race.Progress)) {
		options.Update = show
		result, err = tune.Run(ctx, options)
	})
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return result, cmp.Or(err, screenErr)
}

// progressLines prints a line at each stage, and now and then within one.
func (run tuneRun) progressLines() func(race.Progress) {
	var last race.Progress
	return func(p race.Progress) {
		if p.Stage == last.Stage && p.Elapsed-last.Elapsed < min(p.Length/6, 30*time.Second) {
			return
		}
		last = p
		line := fmt.Sprintf("%s of %s: %s", format.Duration(p.Elapsed), format.Duration(p.Length), p.Stage)
		if leader := p.Result.Choice; leader != nil {
			line += fmt.Sprintf(". So far %s, %s in %s", leader.Name, leader.ChangeText(), leader.MemoryText())
		}
		run.say(format.Plain(line))
	}
}
