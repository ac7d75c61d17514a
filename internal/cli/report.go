package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"jitdash/internal/read/promapi"
	"jitdash/internal/show/doctor"
	"jitdash/internal/show/report"
	"jitdash/model"
	"jitdash/query"
)

func (p *program) reportCommand() *cobra.Command {
	var asked, output string
	cmd := &cobra.Command{
		Use:   "report [SOURCE]",
		Short: "Print the comparison",
		Long: `Prints the comparison once, with --format text, markdown, json, csv or html, or saves it
with --output. It exits 0 whatever the verdict.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			format, err := formatFor(asked, output)
			if err = cmp.Or(err, oneOf("--format", format, report.Formats)); err != nil {
				return err
			}
			src, err := p.resolve()
			if err != nil {
				return err
			}
			if output == "" || output == "-" {
				return p.report(cmd.Context(), src, format)
			}
			return writeWhole(output, src.settings.Source, func(file io.Writer) error {
				p.Out = file
				return p.report(cmd.Context(), src, format)
			})
		},
	}
	p.addDurationFlag(cmd)
	addFormatFlag(cmd, &asked)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, whose name gives the format: report.html")
	return p.readsSource(cmd)
}

func (p *program) report(ctx context.Context, src *setup, format string) error {
	_, update, err := p.gather(ctx, ctx, src)
	if update.Report == nil || ctx.Err() != nil {
		return err
	}
	return report.Write(p.Out, update.Current(time.Now()), format)
}

func (p *program) doctorCommand() *cobra.Command {
	return p.readsSource(&cobra.Command{
		Use:   "doctor [SOURCE]",
		Short: "List what was found, what is missing, and how to add it",
		Long:  "Lists the applications, groups, measures and faults in the data, with advice on each gap and one next step.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			// It only lists what the pages hold, so it need not wait for steps of a minute.
			p.brief = true
			src, err := p.resolve()
			if err != nil {
				return err
			}
			monitor, update, err := p.gather(cmd.Context(), cmd.Context(), src)
			session := monitor.Session()
			if session == nil {
				return err
			}
			exam := doctor.Exam{Source: update.Source, Err: err}
			if session.Poller() != nil {
				exam.Report = update.Report
			}
			if src.Kind == model.SourceServer && (err == nil || promapi.Answered(err)) {
				exam.Version, _ = session.Client.Version(cmd.Context()) // proxies often lack this call
			}
			exam.Examine(cmd.Context(), session.Client, session.Options, session.Poller())
			exam.Write(p.Out)
			if _, listed := errors.AsType[*query.AmbiguousError](err); listed || err == nil && update.Report.Results[0].Alone() {
				return exit(exitCannotRun)
			}
			return err
		},
	})
}
