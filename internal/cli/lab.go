package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jitdash/internal/compare/result"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/read/embedded"
	"jitdash/internal/read/lab"
	"jitdash/internal/read/source"
	"jitdash/internal/show/report"
	"jitdash/model"
)

// labRun is what the lab command was asked for.
type labRun struct {
	*program
	appFlags
	duration       config.Duration
	format, record string
	force          bool
}

// appFlags describe the application and its requests, for lab and for tune.
type appFlags struct {
	lab.Options
	bootTimeout config.Duration
}

func (a *appFlags) addTo(f *pflag.FlagSet) {
	f.StringVar(&a.Command, "command", "", "a shell `command` that starts your application on the port in $PORT")
	f.StringVar(&a.RequestsFile, "requests", "", "a `file` of requests: a Rails log, an access log, a list or a HAR")
	f.StringArrayVar(&a.Requests, "request", nil, "or a `path` to GET (default /); may be repeated")
	f.StringArrayVar(&a.Headers, "request-header", nil, "a `header` for each request, 'Name: value'; may be repeated")
	f.BoolVar(&a.AllowWrites, "allow-writes", false, "also send the file's POSTs and the like, which change real data")
	f.Var(textFlag{&a.bootTimeout, "duration"}, "boot-timeout", "how long a server may take to start (default 2m)")
	f.StringArrayVar(&a.Rubies, "ruby", nil, "the `path` of Ruby (default the one on PATH); may be repeated")
	f.StringArrayVar(&a.Tries, "try", nil, "another `setting` to run, such as 'MALLOC_ARENA_MAX=2'; may be repeated")
}

func (a appFlags) options() lab.Options {
	a.BootTimeout = a.bootTimeout.Or(0)
	return a.Options
}

func (p *program) labCommand() *cobra.Command {
	run := labRun{program: p}
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Run real Ruby with and without the JIT",
		Long: `Starts Ruby servers on loopback, loads them, and opens the dashboard, for an hour at most.
With --duration or --format it prints a report instead. With --command it runs your own application.`,
		Example: "  jitdash lab --command 'bin/rails server' --request /products --request '/search?q=a'",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return run.execute(cmd.Context()) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	run.addTo(f)
	f.StringVar(&run.JIT, "jit", "yjit",
		"the candidate's `compiler`, yjit or zjit, or several as arms: 'zjit, yjit, yjit --yjit-mem-size=1'")
	f.StringArrayVar(&run.JITOptions, "jit-option", nil,
		"an `option` for the candidate's Ruby, such as --yjit-mem-size=1; may be repeated")
	f.IntVar(&run.Load, "load", 0, "keep this `number` of requests in flight against one server at a time")
	f.Var(textFlag{&run.duration, "duration"}, "duration",
		"run for this long and print a report (default 90s with --format)")
	addFormatFlag(cmd, &run.format)
	f.StringVar(&run.record, "record", "", "keep the data in this `file`, such as lab.om.gz")
	f.BoolVar(&run.force, "force", false, "overwrite the recording if it exists")
	p.addBudgetFlags(f)
	p.addDisplayFlags(cmd)
	complete(cmd, "jit", "yjit", "zjit", "yjit,zjit")
	return cmd
}

func (run labRun) execute(ctx context.Context) error {
	src, err := run.setup()
	if err != nil {
		return err
	}
	var writer *embedded.Writer
	if run.record != "" {
		if writer, err = embedded.Create(run.record, run.force); err != nil {
			return err
		}
		defer writer.Abort()
	}
	printing := run.duration != "" || run.format != "" || !run.canDraw()
	duration := run.duration.Or(90 * time.Second)
	if printing {
		run.Limit = duration + 5*time.Minute
	}
	store := embedded.New()
	servers, err := run.start(ctx, store)
	if err != nil {
		return err
	}
	defer servers.Stop()
	for _, sentence := range servers.LeftOut() {
		run.say(sentence)
	}
	src.Name, src.settings.Since = "Ruby "+servers.Ruby, config.At(time.Now().Truncate(servers.Step))
	src.settings.Step = config.Duration(servers.Step.String())
	if servers.HasArms() {
		src.settings.Arms, src.settings.Baseline = lab.ArmsLabel, lab.ArmsLabel+"="+lab.BaselineName
	}
	if servers.Development {
		src.Name += ", Rails in development mode"
	}
	src.Open = func(ctx context.Context, progress func(feed.Progress)) (source.API, error) {
		progress(feed.Progress{Label: "waiting for the first scrapes"})
		return source.Embedded(store), servers.Await(ctx)
	}

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if err := servers.Wait(); err != nil {
			stop(err)
		}
	}()
	if printing {
		run.waitOut(running, "running the lab", duration)
		err = servers.Await(running)
	} else {
		err = run.dashboard(running, new(*src))
	}
	if running.Err() != nil && (printing || ctx.Err() == nil) {
		err = context.Cause(running)
	}
	src.settings.Until = config.At(time.Now())
	if printing && err == nil {
		err = servers.Finish()
	}
	servers.Stop()

	switch interrupted := ctx.Err() != nil; {
	case printing && err == nil:
		err = run.print(ctx, src, servers.Load())
	case err == nil || interrupted && cmp.Or(run.format, "text") == "text":
		err = cmp.Or(err, report.WriteLoad(run.Out, servers.Load()))
	}
	for _, crash := range servers.Crashes() {
		run.say(crash)
	}
	if writer != nil {
		// The data is kept however the run ended.
		err = errors.Join(err, run.save(context.WithoutCancel(ctx), src, writer))
	}
	return err
}

// start starts the servers behind a progress bar.
func (run labRun) start(ctx context.Context, store *embedded.Store) (*lab.Lab, error) {
	bar := run.progressBar()
	defer bar.clear()
	run.Progress = func(stage string, done float64) { bar.show(&feed.Progress{Label: stage, Done: done}) }
	return lab.Start(ctx, run.options(), store)
}

func (run labRun) print(ctx context.Context, src *setup, load *result.Load) error {
	_, update, err := run.firstPoll(ctx, src)
	if update.Report == nil || ctx.Err() != nil {
		return err
	}
	r := update.Current(time.Now())
	r.Load = load
	return report.Write(run.Out, r, cmp.Or(run.format, "text"))
}

func (run labRun) save(ctx context.Context, src *setup, writer *embedded.Writer) error {
	monitor, _, err := run.firstPoll(ctx, src)
	if err != nil {
		return fmt.Errorf("nothing was recorded: %w", err)
	}
	return run.program.record(ctx, src, monitor.Session().Poller(), writer, run.record)
}

func (run labRun) setup() (*setup, error) {
	if err := oneOf("--format", cmp.Or(run.format, "text"), report.Formats); err != nil {
		return nil, err
	}
	file, err := config.Load("", run.getenv)
	if err != nil {
		return nil, err
	}
	look := config.Preferences{Theme: file.Theme, ASCII: file.ASCII, Mouse: file.Mouse}
	budgets := config.Budgets{HostSpread: config.Percent(format.Setting(lab.HostSpread))}
	settings := run.flags.Over(config.Settings{Preferences: look, Budgets: budgets})
	settings.Step, settings.Warmup = config.Duration(lab.Step.String()), config.Duration(lab.Warmup.String())
	settings.Refresh = config.Duration(lab.Refresh.String())
	src := &setup{settings: settings}
	src.Kind = model.SourceLab
	return src, checkSettings(settings)
}
