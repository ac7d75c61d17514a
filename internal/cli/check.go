package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/model"
	"jitdash/query"
)

func (p *program) checkCommand() *cobra.Command {
	var wait config.Duration
	var style string
	cmd := &cobra.Command{
		Use:   "check [SOURCE]",
		Short: "Give the verdict as an exit code, for deploy pipelines",
		Long: `Exits 0 for FASTER or NOT SLOWER, 1 for ROLL BACK, 3 for KEEP WATCHING or CANNOT TELL,
and 2 if it could not run or there is nothing to compare.
With --wait it polls until there is a verdict.
It does not pass without error counts, unless you give --require none.
With --split or --arms the most pressing verdict counts, so 0 means that all pass.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := oneOf("--format", style, checkFormats); err != nil {
				return err
			}
			var found outcome
			p.flags.Gate = true
			src, err := p.resolve()
			if err == nil {
				found, err = p.check(cmd.Context(), src, wait.Or(0))
			}
			if err != nil {
				found = outcome{code: exitCannotRun, fault: err}
			} else if found.code == 0 && src.Close != nil && src.Close() != nil {
				found.code, found.fault = exitCannotRun, src.Close() // so that the JSON has the exit code of the process
			}
			return cmp.Or(found.print(p.Out, style), err, error(found.code))
		},
	}
	cmd.Flags().Var(textFlag{&wait, "duration"}, "wait", "keep polling for this long until there is a verdict")
	cmd.Flags().StringVar(&style, "format", "text", "the `format` of the verdict: "+strings.Join(checkFormats, ", "))
	complete(cmd, "format", checkFormats...)
	return p.readsSource(cmd)
}

// check polls until there is a verdict or the wait is over. It goes on even when a pass is out of reach, since the
// verdict may yet be ROLL BACK.
func (p *program) check(ctx context.Context, src *setup, wait time.Duration) (outcome, error) {
	log := waitLog{out: p.Err, began: time.Now(), wait: wait}
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	monitor, update, _ := p.firstPoll(ctx, src)
	retried := wait > 0 && monitor.Planned()
	// The last poll begins after the wait has ended, so that it sees all that happened until then.
	for again := wait > 0; again && monitor.Planned() && worthWaiting(update, monitor.Session().Options); {
		log.note(update)
		monitor.Wait(waiting)
		again = waiting.Err() == nil
		compared := update.Report != nil && !nothingToCompare(*update.Report)
		update = monitor.Poll(ctx)
		// In the middle of a crossover's swap, all hosts may run the same.
		swaps := monitor.Session().Options.RequiredDesign() == fleet.Crossover
		if compared && !swaps && update.Fault == nil && update.Report.Results[0].Ended != nil {
			again = false // what was being waited for is over
		}
		if exitOf(update.Current(time.Now()).State()) != exitNoVerdict {
			update = monitor.Confirm(ctx)
		}
	}
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	// The text and the exit code come from this one report, so they cannot disagree.
	found := outcome{report: update.Current(time.Now()), fault: faultOf(monitor, update)}
	found.report.Source, found.code = update.Source, exitOf(found.report.State())
	if update.Report == nil {
		if !retried && !promapi.Answered(found.fault) {
			return outcome{}, found.fault
		}
		found.status = statusLine(update)
		p.complain(found.fault)
		return found, nil
	}
	found.application = monitor.Session().Plan().Application
	if nothingToCompare(found.report) && found.code != exitWorse {
		found.code = exitCannotRun
		found.fault = cmp.Or(found.fault, fmt.Errorf("%s has only one group, so nothing is compared\n%s",
			found.application, found.report.Results[0].HowToCompare))
	}
	if update.Source.Kind == model.SourcePages && wait == 0 && found.code == exitNoVerdict {
		fmt.Fprintln(p.Err, "Metrics pages have no history: give --wait 30m, to scrape them until there is a verdict.")
	}
	return found, nil
}

func exitOf(state model.Standing) exit {
	switch state {
	case model.Better, model.NoChange:
		return 0
	case model.Worse:
		return exitWorse
	}
	return exitNoVerdict
}

func nothingToCompare(report model.Report) bool {
	return slices.ContainsFunc(report.Results, model.Result.Alone)
}

// worthWaiting reports whether there is no verdict yet, and a later poll could bring one.
// A candidate may yet come up beside one group, though not in a demo, nor if one group was asked for.
func worthWaiting(u feed.Update, o query.Options) bool {
	if u.Report != nil && nothingToCompare(*u.Report) && u.Fault == nil &&
		(u.Source.Kind == model.SourceDemo || o.RequiredDesign() == fleet.OneGroup) {
		return false
	}
	return exitOf(u.Current(time.Now()).State()) == exitNoVerdict && (u.View.Live || u.Fault != nil)
}

// mostPressingFirst returns the results, led by the one that gives the report its verdict.
func mostPressingFirst(report model.Report) []model.Result {
	all, state := report.Results, report.State()
	at := slices.IndexFunc(all, func(r model.Result) bool { return r.Verdict.State == state })
	return slices.Concat(all[at:at+1], all[:at], all[at+1:])
}

func statusLine(u feed.Update) string {
	if u.Fault != nil {
		return model.Unknown.Headline() + "  " + format.Plain(u.Fault.Summary)
	}
	return verdictLine(mostPressingFirst(u.Current(time.Now()))[0], u.Source)
}

func verdictLine(r model.Result, source model.Source) string {
	line := r.Verdict.State.Headline() + "  "
	if source.Simulated {
		line += "(SIMULATED) "
	}
	switch name := r.Name(); {
	case r.IsBest():
		line += name + " (best): "
	case r.Tied:
		line += name + " (not surely best): "
	case name != "":
		line += name + ": "
	}
	return format.Plain(line + r.Verdict.Why())
}
