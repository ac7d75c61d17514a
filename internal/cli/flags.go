package cli

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jitdash/internal/read/demo"
	"jitdash/internal/read/source"
	"jitdash/internal/show/report"
	"jitdash/themes"
)

// textFlag lets a setting's own parser check a flag.
type textFlag struct {
	encoding.TextUnmarshaler
	kind string
}

func (f textFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
func (f textFlag) String() string        { return "" }
func (f textFlag) Type() string          { return f.kind }

// A selector adds up when its flag is repeated. It refuses an empty value, which in a
// pipeline is an unset variable, and would leave discovery to choose.
type selector struct{ into *string }

func (f selector) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if text == "" {
		return errors.New(`it is empty: write label="value", or leave the flag out`)
	}
	if *f.into != "" {
		inner := func(text string) string {
			if rest, braced := strings.CutPrefix(text, "{"); braced {
				return strings.TrimSuffix(rest, "}")
			}
			return text
		}
		text = inner(*f.into) + "," + inner(text)
	}
	*f.into = text
	return nil
}

// readsSource gives a command the SOURCE argument and the flags that go with it.
func (p *program) readsSource(cmd *cobra.Command) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		p.flags.Source = strings.Join(args, " ")
		if err := mistypedCommand(cmd, args); err != nil {
			return err
		}
		if len(args) > 1 && source.Pages(p.flags.Source) == nil {
			return fmt.Errorf("expected one SOURCE at most, and got %d arguments\n"+
				"Several metrics pages each need their path, as in web-1:3000/metrics. "+
				"See jitdash --help for the commands; quote a selector that has spaces", len(args))
		}
		return nil
	}
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		var sources []string
		for _, name := range demo.Names() {
			sources = append(sources, "demo:"+name)
		}
		return sources, cobra.ShellCompDirectiveDefault
	}
	s, f := &p.flags, cmd.Flags()
	f.SortFlags = false
	f.Var(textFlag{selector{&s.Baseline}, "selector"}, "baseline",
		"the selector of the baseline, such as variant=interp (found if left out)")
	f.Var(textFlag{selector{&s.Candidate}, "selector"}, "candidate",
		"the selector of the candidate, such as variant=yjit (found if left out)")
	f.StringVar(&s.Arms, "arms", "", "compare every value of this `label` with the baseline, and name the best")
	f.StringVar(&s.BaselineName, "baseline-name", "", "the baseline's `name` on screen and in reports")
	f.StringVar(&s.CandidateName, "candidate-name", "", "the candidate's `name` on screen and in reports")
	f.Var(textFlag{selector{&s.Filter}, "selector"}, "filter",
		"a selector for both groups, which also picks the application")
	f.StringVar(&s.Split, "split", "", "one comparison per value of this `label`, or none")
	f.Var(textFlag{&s.Deploy, "time"}, "deploy", "compare before with after this time, or auto for the latest deploy")
	f.StringVar(&s.Design, "design", "",
		"insist on a `design`: groups, history, crossover, workers or one_group (default auto)")
	f.Var(textFlag{&s.Switched, "time"}, "switched",
		"when the candidate's hosts were switched, if no label or gauge shows it")
	f.Var(textFlag{&s.Since, "time"}, "since",
		"start of the window: 14:05, 2h, RFC 3339 or Unix seconds (default the experiment's start)")
	f.Var(textFlag{&s.Until, "time"}, "until", "end of the window (default now, or a file's last sample)")
	f.Var(textFlag{&s.Warmup, "duration"}, "warmup", "time left out after a host starts (default 10m)")
	f.Var(textFlag{&s.Step, "duration"}, "step", "length of a step (default 60s, or the scrape interval if longer)")
	f.Var(textFlag{&s.Refresh, "duration"}, "refresh", "time between polls (default 15s, or 5s for pages)")
	f.Var(textFlag{&s.Timeout, "duration"}, "timeout", "deadline of each request (default 10s)")
	f.StringVar(&s.Profile, "profile", "", "the exporter's profile, by `name` or as a YAML file (found if left out)")
	f.StringVar(&s.Workload, "workload", "", "`kind` of work to judge alone: web or jobs (default both)")
	f.StringArrayVar(&s.IgnoreRoutes, "ignore-route", nil,
		"a `route` to show and leave out of the verdict, with * for any text; may be repeated")
	p.addBudgetFlags(f)
	f.StringVar(&s.Targets, "targets", "", "metrics pages to scrape, as a `file` in Prometheus's file_sd format")
	f.Var(textFlag{&s.ScrapeInterval, "duration"}, "scrape-interval", "time between scrapes of pages (default 15s)")
	f.StringVar(&s.Record, "record", "", "save the scrapes of pages to this `file` as they come, or continue it")
	f.StringVar(&s.HTTPConfigFile, "http.config.file", "", "authentication and TLS, as a `file` in promtool's format")
	f.StringArrayVar(&s.Headers, "header", nil, "an HTTP `header` to send, as 'Name: value'; may be repeated")
	f.StringVar(&p.configPath, "config", "", "the config `file` (default ~/.config/jitdash/config.yaml)")
	f.StringVar(&p.experiment, "experiment", "", "the `name` of an experiment in the config file")
	f.Uint64Var(&p.seed, "seed", 1, "the `number` that seeds a demo")
	complete(cmd, "workload", "web", "jobs")
	p.addDisplayFlags(cmd)
	return cmd
}

func (p *program) addBudgetFlags(f *pflag.FlagSet) {
	f.Var(textFlag{&p.flags.MaxMemoryIncrease, "amount"}, "max-memory-increase",
		"the memory budget, as a percentage or a size such as 300MiB (default: the room under the limit, or 25%)")
	f.Var(textFlag{&p.flags.MaxCrashes, "count"}, "max-crashes", "crashes tolerated beyond the baseline's (default 0)")
	f.Var(textFlag{&p.flags.Require, "list"}, "require",
		"guardrails that must be exported: errors, crashes, memory (check adds errors, unless the list has none)")
	f.Var(textFlag{&p.flags.HostSpread, "percent"}, "host-spread",
		"assumed spread of latency between similar hosts, if you have measured it")
	f.Var(textFlag{&p.flags.CorePrice, "price"}, "core-price", "what a CPU core costs a month, such as '$30' or '$0.04/h'")
	f.Var(textFlag{&p.flags.GiBPrice, "price"}, "gib-price", "what a GiB of memory costs, likewise")
}

func (p *program) addDisplayFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&p.flags.Theme, "theme", "", "the `name` of the dashboard's theme: "+strings.Join(themes.Names(), ", "))
	toggle := func(into **bool) func(string) error {
		return func(text string) error {
			on, err := strconv.ParseBool(text)
			*into = &on
			return err
		}
	}
	f.BoolFunc("ascii", "draw the dashboard with ASCII alone", toggle(&p.flags.ASCII))
	f.BoolFunc("mouse", "let clicks choose rows and tabs, in place of selecting text", toggle(&p.flags.Mouse))
	complete(cmd, "theme", themes.Names()...)
}

func addFormatFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "format", "", "the `format` of the report: "+strings.Join(report.Formats, ", "))
	complete(cmd, "format", report.Formats...)
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func oneOf(flag, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, and must be one of %s", flag, value, strings.Join(allowed, ", "))
}
