package query

import (
	"context"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
)

// Samples can reach a server at any delay. To notice them without reading everything
// again, a poller counts the samples of a few series of each host, step by step, and
// reads a step again when its count has changed. These bound what that costs.
const (
	countedEachPoll = 2  // the newest steps
	countedEachStep = 10 // the newest steps
	countedInTurn   = 30 // older steps, once a step
	// Late samples in the series that are not counted are left to a slow sweep.
	sweptSteps, sweepEvery = 12, 20
)

// lateSamples finds the loaded steps that the server now knows more of.
type lateSamples struct {
	exprs   []string
	counts  fleet.Series // by step, as they were before the step was last read
	changed fleet.Span   // still to be read again

	countFrom, sweepFrom int64 // where the next turn of each begins
	untilSweep           int64 // steps
}

// count notes how many samples some steps have. Those that are loaded and had another number become changed.
func (p *Poller) count(ctx context.Context, steps fleet.Span) error {
	late := &p.late
	if steps.Steps() == 0 {
		return nil
	}
	a, err := batch.Query(ctx, p.client, late.exprs, p.plan.Times(steps))
	if err != nil {
		return err
	}
	counts := fleet.Blank(steps)
	for _, series := range slices.Concat(a.Series...) {
		p.fetcher.dropUnwanted(&series, steps)
		p.fetcher.table.Add(counts, series, 1)
	}
	late.counts.Reserve(steps.From, steps.To)
	for step := steps.From; step < steps.To; step++ {
		count := counts.At(step)
		if math.IsNaN(count) {
			count = 0
		}
		if count != late.counts.At(step) && p.read().Holds(step) {
			// Later steps depend on this one, for warm-ups and for the rises of counters.
			late.markChanged(fleet.Between(step, step+1+p.plan.Lookback()))
		}
		late.counts.Set(step, count)
	}
	if a.Partial != "" && steps.To == p.loaded.To {
		late.markChanged(steps) // reading them again records the fault
	}
	return nil
}

func (l *lateSamples) markChanged(steps fleet.Span) { l.changed = hull(l.changed, steps) }

// hull returns the shortest span that holds the steps of two.
func hull(a, b fleet.Span) fleet.Span {
	switch {
	case a.Steps() == 0:
		return b
	case b.Steps() == 0:
		return a
	}
	return fleet.Between(min(a.From, b.From), max(a.To, b.To))
}

// read returns the steps of which anything is loaded.
func (p *Poller) read() fleet.Span { return fleet.Between(p.hostsFrom, p.loaded.To) }

// lookForLateSamples counts the newest steps, those about to be loaded among them,
// and once a step some older ones. It reports whether older ones have changed, as
// after a backfill, which may also have changed what there is to compare.
func (p *Poller) lookForLateSamples(ctx context.Context, newStep bool) (backfilled bool, err error) {
	late, newest := &p.late, min(p.loaded.To, p.wanted.To)
	if !newStep {
		return false, p.count(ctx, fleet.Between(newest-countedEachPoll, p.wanted.To))
	}
	older := fleet.Between(p.wanted.From-p.plan.Lookback(), newest-countedEachStep).Within(p.read())
	if err := p.count(ctx, fleet.Between(newest-countedEachStep, p.wanted.To)); err != nil {
		return false, err
	}
	if err := p.count(ctx, nextTurn(&late.countFrom, older, countedInTurn)); err != nil {
		return false, err
	}
	late.untilSweep--
	if late.changed.Steps() == 0 || late.changed.From > older.To {
		return false, nil
	}
	return true, p.count(ctx, older) // to find all of it at once
}

// nextTurn returns the next few steps of a span, going round and round it.
func nextTurn(from *int64, all fleet.Span, steps int64) fleet.Span {
	if !all.Holds(*from) {
		*from = all.From
	}
	turn := fleet.Between(*from, *from+steps).Within(all)
	*from = turn.To
	if turn.To == all.To { // the span grows, and would keep the turn at its end
		*from = all.From
	}
	return turn
}

// nextSweep returns the steps whose turn it is, as whole blocks where the window has those.
func (p *Poller) nextSweep() fleet.Span {
	window, from := p.window(), &p.late.sweepFrom
	window.From = max(window.From, p.fetcher.old.blocksOf(window).From)
	if *from != 0 && *from < window.From {
		*from = window.To - sweepEvery - sweptSteps // a window slides faster than the sweep, which would stay at its start
	}
	*from = max(p.fetcher.old.align(*from), window.From)
	turn := nextTurn(from, window, sweptSteps)
	if *from == window.From {
		*from = 0 // it has gone round
	}
	turn.To += plan.MaxScrapeGap / 2 // a counter's rise may have moved here from a later step
	return turn
}

// readAgain reads the steps that changed or are too coarse, oldest first, or else the sweep's if they are due.
func (p *Poller) readAgain(ctx context.Context, depth depth) error {
	late := &p.late
	late.markChanged(p.fetcher.tooCoarse(p.window()))
	late.markChanged(p.emptied)
	p.emptied = fleet.Span{}
	// A sweep waits for a poll that has no new step to read, if there are such.
	due := late.untilSweep < 0 || late.untilSweep == 0 && p.wanted.To <= p.loaded.To
	if late.changed.Steps() == 0 && due {
		late.untilSweep = sweepEvery
		late.changed = p.nextSweep()
	}
	for late.changed = late.changed.Within(p.read()); late.changed.Steps() > 0; {
		next := fleet.Between(late.changed.From, min(late.changed.To, late.changed.From+p.fetcher.slice))
		if err := p.fetcher.fetch(ctx, depth, next, next.Within(p.loaded)); err != nil {
			return err
		}
		late.changed.From = next.To
	}
	return nil
}
