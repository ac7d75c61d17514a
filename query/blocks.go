package query

import (
	"context"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
)

// recent is the end of a window, which is read step by step since some checks judge its last minutes alone.
const recent = 20 * time.Minute

// blockLengths are for windows of so many steps or more. Longer blocks would smooth a window's charts and
// narrow its intervals.
var blockLengths = []struct{ window, block int64 }{{1200, 12}, {640, 4}, {longWindow, 2}}

// oldSteps are those of a long window that are read in clock-aligned blocks where that changes no figure.
// Most of a fleet's series are buckets, so reading these once a block spares a server most of its work.
type oldSteps struct {
	fleet.Span
	block int64 // steps
}

// oldStepsOf returns none for a before/after comparison, which sets single hours against each other.
func oldStepsOf(p *plan.Plan, window fleet.Span) oldSteps {
	for _, l := range blockLengths {
		if window.Steps() >= l.window && !p.BeforeAfter() {
			return oldSteps{fleet.Between(window.From, window.To-max(int64(recent/p.Step), l.block)), l.block}
		}
	}
	return oldSteps{}
}

// blocksOf returns the whole blocks among some steps.
func (o oldSteps) blocksOf(steps fleet.Span) fleet.Span {
	steps = steps.Within(o.Span)
	if steps.Steps() == 0 {
		return fleet.Span{}
	}
	return fleet.Between((steps.From+o.block-1)/o.block*o.block, steps.To/o.block*o.block)
}

// align moves an old step back to the start of its block, so that no figure depends on where slices end.
func (o oldSteps) align(step int64) int64 {
	if !o.Holds(step) {
		return step
	}
	return max(step/o.block*o.block, o.From)
}

// checkOldSums looks for counts without sums once a block, and in every step only if there is a sign of any.
func (f *fetcher) checkOldSums(ctx context.Context, steps, blocks fleet.Span, out *outcome) error {
	checks := f.terms().SumChecks()
	lastSteps := request{terms: checks, steps: fleet.Between(blocks.From+f.old.block-1, blocks.To), every: f.old.block}
	if err := f.send(ctx, lastSteps, out); err != nil {
		return err
	}
	rest := []fleet.Span{fleet.Between(steps.From, blocks.From), fleet.Between(blocks.To, steps.To)}
	if f.table.MayLackSums(steps) {
		rest = []fleet.Span{steps}
	}
	for _, part := range rest {
		if err := f.send(ctx, request{terms: checks, steps: part}, out); err != nil {
			return err
		}
	}
	return nil
}

// readOldBuckets reads the buckets of some times in steps whose counts are stored: once for each
// of their blocks that was steady, and step by step for the rest.
func (f *fetcher) readOldBuckets(ctx context.Context, measures []fleet.Measure, steps fleet.Span, out *outcome) error {
	if len(measures) == 0 {
		return nil
	}
	steady, err := f.readBlocks(ctx, measures, f.old.blocksOf(steps), out)
	for _, block := range append(steady, steps.Last(0)) {
		if err == nil {
			err = f.readBuckets(ctx, measures, fleet.Between(steps.From, block.From), out)
		}
		steps.From = block.To
	}
	return err
}

// readBlocks returns the blocks that it stored.
func (f *fetcher) readBlocks(
	ctx context.Context, measures []fleet.Measure, blocks fleet.Span, out *outcome,
) ([]fleet.Span, error) {
	if blocks.Steps() == 0 {
		return nil, nil
	}
	readings := f.table.NewBlocks(measures, blocks, f.old.block)
	ends := request{steps: fleet.Between(blocks.From-1, blocks.To), every: f.old.block}
	ends.terms = f.terms().BucketReadings(measures, readings)
	var took outcome
	if err := f.send(ctx, ends, &took); err != nil || len(took.incomplete) > 0 {
		return nil, err
	}
	out.elapsed = max(out.elapsed, took.elapsed)
	steady := readings.Spread()
	f.spread.Reserve(blocks.From, blocks.To)
	for _, block := range steady {
		for step := block.From; step < block.To; step++ {
			f.spread.Set(step, float64(f.old.block))
		}
	}
	return steady, nil
}

// readBuckets reads the buckets of some times in each of some steps.
func (f *fetcher) readBuckets(ctx context.Context, measures []fleet.Measure, steps fleet.Span, out *outcome) error {
	for steps.Steps() > 0 {
		next := steps.Last(f.bucketSlice)
		var took outcome
		for _, part := range f.withFewWarmups(next) {
			if err := f.send(ctx, request{terms: f.terms().Buckets(measures, part), steps: part}, &took); err != nil {
				return err
			}
		}
		if next.Steps() == f.bucketSlice {
			f.bucketSlice = f.nextSlice(f.bucketSlice, took.bucketsPerStep, took.elapsed)
		}
		out.incomplete, steps.To = append(out.incomplete, took.incomplete...), next.From
	}
	return nil
}

// tooCoarse returns the steps of a window that were read in longer blocks than it allows, as after a zoom.
func (f *fetcher) tooCoarse(window fleet.Span) (found fleet.Span) {
	for step := window.From; step < window.To; step++ {
		if block := f.spread.At(step); block > 0 && (!f.old.Holds(step) || block > float64(f.old.block)) {
			found.To = step + 1
			if found.From == 0 {
				found.From = step
			}
		}
	}
	return found
}
