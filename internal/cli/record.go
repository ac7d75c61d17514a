package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/spf13/cobra"

	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query"
)

func (p *program) recordCommand() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "record [SOURCE]",
		Short: "Save the series behind the comparison",
		Long: `Saves the series behind the comparison to --output, as gzipped OpenMetrics
that jitdash replays and promtool imports.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output == "" {
				return errors.New("name the file to write, as in --output rollout.om.gz")
			}
			src, err := p.resolve()
			if err != nil {
				return err
			}
			writer, err := embedded.Create(output, force)
			if err != nil {
				return err
			}
			defer writer.Abort()
			ctx := cmd.Context()
			if src.Kind == model.SourcePages {
				ctx = context.WithoutCancel(ctx) // an interrupt ends the scraping, and what there is is saved
			}
			monitor, _, err := p.gather(ctx, cmd.Context(), src)
			if err != nil {
				return err
			}
			return p.record(ctx, src, monitor.Session().Poller(), writer, output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, such as rollout.om.gz")
	cmd.Flags().BoolVar(&force, "force", false, "overwrite the file if it exists")
	p.addDurationFlag(cmd)
	return p.readsSource(cmd)
}

// record saves what a poller last read.
func (p *program) record(ctx context.Context, src *setup, poller *query.Poller, w *embedded.Writer, path string) error {
	bar := p.progressBar()
	defer bar.clear()
	err := poller.Record(ctx, w.Add, func(done float64) { bar.show(&feed.Progress{Label: "recording", Done: done}) })
	if err != nil {
		return fmt.Errorf("%s: %w", src.Name, err)
	}
	options, polled := poller.Plan().Options, poller.Snapshots()[0]
	options.Since, options.Until = polled.Time(polled.From), polled.Time(polled.To)
	if polled.Ended != nil && len(polled.Ended.Last) > 0 {
		options.Since = polled.Time(polled.Ended.Last[0].From)
	}
	options.Workload = src.settings.Workload // or a replay would leave the jobs out
	if !options.Since.Before(options.Until) {
		return errors.New("there is nothing to record: the window holds no whole step")
	}
	settings, err := config.RecordingLabels(src.settings, options)
	if err != nil {
		return err
	}
	samples := w.Samples
	if err := w.Add(labels.FromMap(settings), options.Until.UnixMilli(), 1); err != nil {
		return err
	}
	if err := w.Commit(); err != nil {
		return err
	}
	bar.clear()
	fmt.Fprintf(p.Err, "Saved %d samples to %s\n", samples, path)
	if w.NeedsPrometheus3 {
		fmt.Fprintln(p.Err, "It has dotted names, which promtool imports only from version 3.")
	}
	return nil
}
