package query

import (
	"context"

	"jitdash/internal/compare/fleet"
)

// mostWarmups bounds the queries for a group that restarts again and again. The latest warm-ups are read.
const mostWarmups = 3

// readWarmups reads the percentiles of the steps in which a whole group was warming up, so that the screen
// can draw them. They decide nothing, so an answer that is missing or incomplete blocks no verdict.
func (f *fetcher) readWarmups(ctx context.Context, steps fleet.Span) error {
	runs := f.table.AllCold(steps)
	for _, run := range runs[max(len(runs)-mostWarmups, 0):] {
		r := request{terms: f.terms().WarmupPercentiles(), steps: run}
		if len(r.terms) == 0 {
			break
		}
		if err := f.send(ctx, r, &outcome{}); err != nil {
			return err
		}
		f.table.Unmasked().AlignNative()
	}
	return nil
}
