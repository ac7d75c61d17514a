package query

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
)

const (
	day = 24 * time.Hour
	// maxSteps bounds a window, and with it the memory of a dashboard left running.
	maxSteps = 10080
	// reread is how many finished steps are read again with each new one, whatever their counts of samples.
	reread = 1
	// largeFleet is the size from which reading even a few steps in full takes a server seconds.
	largeFleet = 4000
)

// Poller keeps the finished steps of a comparison and asks only for new ones.
// It is not safe for concurrent use.
type Poller struct {
	client  *Client
	plan    *plan.Plan
	fetcher *fetcher

	history history
	jobs    *jobs   // nil unless they are followed beside these requests
	ending  *ending // nil for a poller that serves another

	wanted, loaded fleet.Span
	hostsFrom      int64      // the host round reaches further back than loaded
	capped         bool       // the window was cut to maxSteps
	failure        error      // of the last poll
	emptied        fleet.Span // loaded steps, by that failure
	lackingDetails fleet.Span // loaded steps that may lack their details

	until       time.Time // the latest of any poll
	late        lateSamples
	rediscovery rediscovery
	future      futureSamples
	junkWindow  time.Duration // how far back discovery looks for junk routes, once there were too many
}

// Poll brings the whole steps between since and until up to date: first the newest,
// then history. While more is to come it calls progress, which may be nil and may
// call Snapshots, with the share loaded. At a share of 1 they carry their verdict, and only
// figures that it does not rest on are to come. It reports whether anything changed.
// After an error, what was loaded is kept and the next Poll carries on from there.
// Late samples are read when they come. When a fleet, a group or a metric appears,
// Poll discovers again with the same options, after which Plan may differ.
func (p *Poller) Poll(
	ctx context.Context, since, until time.Time, progress func(done float64),
) (changed bool, err error) {
	wanted, fetches, failed, ahead := p.wanted, p.fetcher.fetches, p.failure != nil, p.future.ahead
	p.failure = nil
	began := p.plan.Began
	if err = p.lookForChanges(ctx, since, until); err == nil {
		err = p.load(ctx, forVerdict, progress)
	}
	if errors.Is(err, plan.ErrTooManyRoutes) {
		// Some may be junk from before the time that discovery looked at.
		p.junkWindow = until.Sub(since)
		if p.rediscover(ctx, until) == nil {
			p.setWindow(since, until)
			p.reset()
			err = p.load(ctx, forVerdict, progress)
		}
	}
	if err == nil && !p.plan.FirstCounts && p.fetcher.table.LosesFirstCounts(p.window()) {
		p.plan.FirstCounts = true
		p.reset()
		err = p.load(ctx, forVerdict, progress)
	}
	if err == nil {
		err = p.history.load(ctx, p)
	}
	if err == nil && p.wanted != wanted {
		p.rediscovery.lookForSwitch(p.fetcher, p.loaded.To, p.until)
	}
	if err == nil {
		changed, err = p.fetcher.readLatest(ctx, until)
	}
	if err == nil {
		err = p.jobs.poll(ctx, p, since, until)
	}
	if err == nil {
		err = p.ending.poll(ctx, p, since, until)
	}
	if err == nil && p.lacksDetails() {
		// If the experiment began at another time, the caller may want another window.
		if progress != nil && p.plan.Began.Equal(began) && p.fetcher.table.JudgesWithoutDetails() {
			progress(1)
		}
		if err = p.loadDetails(ctx); err == nil {
			err = p.ending.poll(ctx, p, since, until) // they name the JIT that was tried
		}
	}
	p.failure = err
	p.forget()
	changed = changed || p.wanted != wanted || p.fetcher.fetches != fetches || p.future.ahead != ahead
	return changed || failed || err != nil, err
}

// lookForChanges sets the window, and finds what of the plan and the loaded steps no longer holds.
func (p *Poller) lookForChanges(ctx context.Context, since, until time.Time) error {
	// A window that has ended has no new steps, so each of its polls counts as one.
	ended := until.Equal(p.until)
	p.until = later(until, p.until)
	p.setWindow(since, until)
	newStep := ended || p.wanted.To > p.loaded.To
	if p.rediscovery.known == nil {
		if err := p.rediscovery.lookForNewSeries(ctx, p.fetcher, p.plan.Newest); err != nil {
			return err
		}
	}
	if p.canExtend() {
		backfilled, err := p.lookForLateSamples(ctx, newStep)
		if err != nil {
			return err
		}
		if backfilled {
			p.rediscovery.bringForward(until, p.plan.Step)
		}
	}
	if until.Before(later(p.until, p.plan.Newest).Add(-p.plan.Step)) {
		return nil // a look at the past must not change what is compared
	}
	if newStep && until.After(p.plan.Newest) || ended {
		if err := p.rediscovery.lookForNewSeries(ctx, p.fetcher, until); err != nil {
			return err
		}
	}
	if !until.Before(p.rediscovery.due) {
		if err := p.rediscover(ctx, until); err != nil {
			return err
		}
		p.setWindow(since, until)
	}
	return p.lookAhead(ctx, until, newStep || !p.canExtend())
}

// canExtend reports whether the wanted steps touch those that are loaded.
func (p *Poller) canExtend() bool {
	return p.wanted.From <= p.loaded.To && p.wanted.To >= p.loaded.From && p.loaded.Steps() > 0
}

func (p *Poller) setWindow(since, until time.Time) {
	step := int64(p.plan.Step)
	from, to := (since.UnixNano()+step-1)/step, until.UnixNano()/step
	p.wanted, p.capped = fleet.Between(min(from, to), to).Last(maxSteps), to-from > maxSteps
}

// window returns the part of the wanted steps that is loaded.
func (p *Poller) window() fleet.Span {
	both := p.wanted.Within(p.loaded)
	return fleet.Between(both.From, both.From+both.Steps())
}

// reset forgets all data.
func (p *Poller) reset() {
	p.loaded, p.fetcher.table, p.fetcher.incomplete = fleet.Span{}, table.New(p.plan), nil
	p.fetcher.spread, p.lackingDetails = fleet.Series{}, fleet.Span{}
	p.late = lateSamples{exprs: p.fetcher.terms().SampleCounts(), untilSweep: sweepEvery}
}

// load reads the wanted steps. Only the history of a long window is read without its details.
func (p *Poller) load(ctx context.Context, depth depth, progress func(float64)) error {
	report := func() {
		if have := p.window(); progress != nil && have != p.wanted {
			progress(float64(have.Steps()) / float64(p.wanted.Steps()))
		}
	}
	history := depth
	if depth == forVerdict {
		depth = everything
		if p.wanted.Steps() < longWindow {
			history = everything
		}
	}
	var err error
	p.fetcher.old = oldStepsOf(p.plan, p.wanted)
	if !p.canExtend() {
		p.reset()
		if progress != nil && p.fetcher.fleetSize() > largeFleet && p.wanted.Steps() > p.fetcher.slice {
			// Percentiles would more than double the wait for the first numbers.
			err = p.loadNewest(ctx, min(depth, forFirstNumbers), report)
		}
		if err == nil {
			err = p.loadNewest(ctx, depth, report)
		}
	} else if err = p.readAgain(ctx, depth); err == nil {
		err = p.loadNewer(ctx, depth, report)
	}
	for err == nil && p.loaded.From > p.wanted.From {
		err = p.loadOlder(ctx, history, report)
	}
	if again, ok := p.fetcher.incomplete.toRetry(p.loaded.To); ok && err == nil {
		err = p.fetch(ctx, depth, again, fleet.Between(max(again.From, p.loaded.From), again.To))
	}
	return err
}

// fetch reads some steps. Those that were loaded, and that a failure may have emptied, are left to be read again.
func (p *Poller) fetch(ctx context.Context, depth depth, hosts, routes fleet.Span) error {
	err := p.fetcher.fetch(ctx, depth, hosts, routes)
	if err != nil && (hosts.Steps() > heldSteps || p.fetcher.old.blocksOf(routes).Steps() > 0) {
		p.emptied = hosts.Within(p.read())
	}
	return err
}

// loadNewest reads the newest slice again, even of an empty window, so that a dead server shows.
func (p *Poller) loadNewest(ctx context.Context, depth depth, report func()) error {
	p.loaded, p.hostsFrom = p.wanted.Last(0), math.MaxInt64
	return p.loadOlder(ctx, depth, report)
}

// loadOlder reads the slice before those that are loaded.
func (p *Poller) loadOlder(ctx context.Context, depth depth, report func()) error {
	next := fleet.Between(p.wanted.From, p.loaded.From).Last(p.fetcher.slice)
	next.From = p.fetcher.old.align(next.From)
	if next.From-p.wanted.From < p.fetcher.slice/8 {
		next.From = p.wanted.From // the rest is not worth a slice
	}
	// The oldest steps of the host round so far were read without their past, and are read again.
	const overlap = plan.MaxScrapeGap
	hosts := fleet.Between(next.From-p.plan.Lookback(), min(p.hostsFrom, next.To-overlap)+overlap)
	if depth == forVerdict {
		p.lackingDetails = hull(p.lackingDetails, fleet.Between(hosts.From, next.To))
	}
	if depth >= forVerdict {
		// Counted first, so that a sample that arrives in between is read twice and not missed.
		if err := p.count(ctx, hosts); err != nil {
			return err
		}
	}
	if err := p.fetch(ctx, depth, hosts, next); err != nil {
		return err
	}
	p.loaded.From, p.hostsFrom = next.From, hosts.From
	report()
	return nil
}

// loadNewer reads the new steps, and again the last before them.
func (p *Poller) loadNewer(ctx context.Context, depth depth, report func()) error {
	if p.wanted.To < p.loaded.To || p.wanted.To == p.loaded.To && !p.fetcher.incomplete.reach(p.loaded.To) {
		return nil
	}
	for from := max(p.loaded.To-reread, p.loaded.From); from < p.wanted.To; from = p.loaded.To {
		next := fleet.Between(from, min(p.wanted.To, max(from+p.fetcher.slice, p.loaded.To+1)))
		if err := p.fetch(ctx, depth, next, next); err != nil {
			return err
		}
		p.loaded.To = next.To
		report()
	}
	return nil
}

// forget drops what lies before both the window and the last day, which is kept
// so that narrowing the window and widening it again costs nothing.
func (p *Poller) forget() {
	keep, f := min(p.wanted.From, p.loaded.To-min(int64(day/p.plan.Step), maxSteps)), p.fetcher
	if keep <= p.loaded.From {
		return
	}
	p.loaded.From, p.hostsFrom = keep, keep-p.plan.Lookback()
	f.table.Clear(table.HostRound, fleet.Between(math.MinInt64, p.hostsFrom))
	f.table.Clear(table.RouteRound, fleet.Between(math.MinInt64, keep))
	f.spread.Clear(math.MinInt64, keep)
	p.late.counts.Clear(math.MinInt64, p.hostsFrom)
	f.incomplete = slices.DeleteFunc(f.incomplete, func(r incompleteRead) bool { return r.To <= p.hostsFrom })
}
