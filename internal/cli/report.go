package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"jitdash/internal/doctor"
	"jitdash/internal/report"
	"jitdash/internal/watch"
	"jitdash/model"
)

func (p *program) reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report [SOURCE]",
		Short: "Print the comparison",
		Long:  "Prints the comparison once, with --format text, markdown, json or csv. It exits 0 whatever the verdict.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := oneOf("--format", format, report.Formats); err != nil {
				return err
			}
			src, err := p.resolve()
			if err != nil {
				return err
			}
			return p.report(cmd.Context(), src, format)
		},
	}
	addFormatFlag(cmd, &format, "text")
	return p.readsSource(cmd)
}

func (p *program) report(ctx context.Context, src *source, format string) error {
	_, result, err := p.lookOnce(ctx, src)
	if result == nil {
		return err
	}
	return report.Write(p.Out, *result, format)
}

// lookOnce opens a source and compares. If polling failed, there is both an error and a report.
func (p *program) lookOnce(ctx context.Context, src *source) (*watch.Session, *model.Report, error) {
	bar := p.progressBar()
	defer bar.clear()
	session, err := src.open(ctx, bar.show)
	if err != nil {
		return nil, nil, err
	}
	result, err := session.Look(ctx, bar.history)
	return session, result, src.named(err)
}

// named says which source an error is about.
func (src *source) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", src.Name, err)
}

func (p *program) doctorCommand() *cobra.Command {
	return p.readsSource(&cobra.Command{
		Use:   "doctor [SOURCE]",
		Short: "List what was found, what is missing, and how to add it",
		Long:  "Lists the server, profile, groups, scrape interval and measures, with advice on each gap.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			src, err := p.resolve()
			if err != nil {
				return err
			}
			session, result, err := p.lookOnce(cmd.Context(), src)
			if session == nil {
				return err
			}
			exam := doctor.Exam{Source: session.Source, Report: result}
			if src.Kind == "prometheus" && (err == nil || answered(err)) {
				exam.Version, _ = session.Client.Version(cmd.Context()) // proxies often lack this call
			}
			if poller := session.Poller(); poller != nil {
				exam.Plan, exam.Origins = poller.Plan(), poller.Snapshots()[0].Origins
			}
			exam.Write(p.Out)
			return err
		},
	})
}
