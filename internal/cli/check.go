package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/config"
	"jitdash/internal/format"
	"jitdash/internal/watch"
	"jitdash/model"
)

func (p *program) checkCommand() *cobra.Command {
	var wait config.Duration
	cmd := &cobra.Command{
		Use:   "check [SOURCE]",
		Short: "Give the verdict as an exit code, for deploy pipelines",
		Long: `Exits 0 for FASTER or NO CHANGE, 1 for ROLL BACK, 3 for KEEP WATCHING or CANNOT TELL,
and 2 if it could not run. With --wait it polls until there is a verdict.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			src, err := p.resolve()
			if err != nil {
				return err
			}
			return p.check(cmd.Context(), src, wait.Or(0))
		},
	}
	cmd.Flags().Var(textFlag{&wait, "duration"}, "wait", "keep polling for this long until there is a verdict")
	return p.readsSource(cmd)
}

func (p *program) check(ctx context.Context, src *source, wait time.Duration) error {
	began := time.Now()
	session, result, err := p.lookOnce(ctx, src)
	if session == nil {
		return err
	}
	waiting := wait > 0 && src.Kind != "file"
	said, failures := "", 0
	for waiting && ctx.Err() == nil && !settled(result, err) && (err != nil || session.Live()) && time.Since(began) < wait {
		pause := session.Refresh
		if failures++; err != nil {
			pause = watch.Backoff(failures, err)
		} else {
			failures = 0
		}
		if status := statusLine(result, err); status != said {
			said = status
			fmt.Fprintf(p.Err, "%s of %s: %s\n", format.Duration(time.Since(began)), format.Duration(wait), status)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pause, wait-time.Since(began))):
			result, err = session.Look(ctx, nil)
			err = src.named(err)
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case result == nil && !waiting && !answered(err):
		return err
	case result == nil:
		p.complain(err)
		return exit(exitNoVerdict)
	}
	for _, r := range result.Results {
		p.explain(r, result.Source, session.Poller().Plan().Application)
	}
	if !settled(result, err) {
		return exit(exitNoVerdict)
	}
	if result.State() == model.Worse {
		return exit(exitWorse)
	}
	return nil
}

// explain leaves in a pipeline's log the verdict, what was judged, and whatever casts doubt on it.
func (p *program) explain(r model.Result, source model.Source, application string) {
	fmt.Fprintln(p.Out, verdictLine(r, source))
	lines := slices.Clone(r.Verdict.Reasons[min(1, len(r.Verdict.Reasons)):])
	judged := r.Candidate.Selector + " against " + r.Baseline.Selector
	if r.Deploy != nil {
		judged = "after against before " + r.Deploy.Format(time.RFC3339)
	}
	lines = append(lines, "Judged "+application+": "+judged)
	for _, note := range r.Notes {
		if note.Severity != model.Info {
			lines = append(lines, string(note.Severity)+": "+note.Text)
		}
	}
	for _, line := range lines {
		fmt.Fprintln(p.Out, "  "+format.Plain(line))
	}
}

// settled reports whether there is a verdict to act on. After a failed poll there is
// none, since even ROLL BACK needs current data.
func settled(result *model.Report, err error) bool {
	return err == nil && result.State() != model.Unknown && result.State() != model.Undecided
}

// answered reports whether an error is a query that a Prometheus API took and failed.
func answered(err error) bool {
	failure, ok := errors.AsType[interface {
		error
		Answered() bool
	}](err)
	return ok && failure.Answered()
}

func statusLine(result *model.Report, err error) string {
	if err != nil {
		summary, _, _ := strings.Cut(err.Error(), "\n")
		return model.Unknown.Headline() + "  " + format.Plain(summary)
	}
	for _, r := range result.Results {
		if r.Verdict.State == result.State() {
			return verdictLine(r, result.Source)
		}
	}
	return result.State().Headline()
}

func verdictLine(r model.Result, source model.Source) string {
	line := r.Verdict.State.Headline() + "  "
	if source.Simulated {
		line += "(SIMULATED) "
	}
	line += format.Split(r.Split)
	if len(r.Verdict.Reasons) > 0 {
		line += r.Verdict.Reasons[0]
	}
	return format.Plain(line)
}
