package query

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
)

const (
	day = 24 * time.Hour
	// maxSteps bounds a window, and with it the memory of a dashboard left running.
	maxSteps = 10080
	// reread is how many finished steps are read again for late samples.
	reread = 2
	// largeFleet is the size from which reading even a few steps in full takes a server seconds.
	largeFleet = 4000
)

// Poller keeps the finished steps of a comparison and asks only for new ones.
// It is not safe for concurrent use.
type Poller struct {
	client  *Client
	options Options
	plan    *plan.Plan
	choices []Choice
	fetcher *fetcher

	wanted, loaded fleet.Span
	hostsFrom      int64 // the host round reaches further back than loaded
	capped         bool  // the window was cut to maxSteps
	failure        error // of the last poll

	metrics       discovery.Catalog
	nextNameCheck time.Time
}

// Poll brings the whole steps between since and until up to date: first the newest,
// then history. While more is to come it calls progress, which may be nil and may
// call Snapshots, with the share loaded. It reports whether anything changed.
// After an error, what was loaded is kept and the next Poll carries on from there.
func (p *Poller) Poll(
	ctx context.Context, since, until time.Time, progress func(done float64),
) (changed bool, err error) {
	wanted, fetches, failed := p.wanted, p.fetcher.fetches, p.failure != nil
	p.setWindow(since, until)
	p.failure = nil
	if until.After(p.nextNameCheck) {
		p.nextNameCheck = until.Add(10 * p.plan.Step)
		p.bindNewMetrics(ctx, until)
	}
	p.failure = p.load(ctx, everything, progress)
	if errors.Is(p.failure, plan.ErrTooManyRoutes) && p.foldJunk(ctx, since, until) {
		p.failure = p.load(ctx, everything, progress)
	}
	p.forget()
	return p.wanted != wanted || p.fetcher.fetches != fetches || failed || p.failure != nil, p.failure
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
}

func (p *Poller) load(ctx context.Context, depth depth, progress func(float64)) error {
	report := func() {
		if have := p.window(); progress != nil && have != p.wanted {
			progress(float64(have.Steps()) / float64(p.wanted.Steps()))
		}
	}
	var err error
	if p.wanted.From > p.loaded.To || p.wanted.To < p.loaded.From || p.loaded.Steps() == 0 {
		p.reset()
		if progress != nil && p.fetcher.fleetSize() > largeFleet && p.wanted.Steps() > p.fetcher.slice {
			// Percentiles would more than double the wait for the first numbers.
			err = p.loadNewest(ctx, min(depth, essentials), report)
		}
		if err == nil {
			err = p.loadNewest(ctx, depth, report)
		}
	} else if p.wanted.To >= p.loaded.To {
		err = p.loadNewer(ctx, depth, report)
	}
	for err == nil && p.loaded.From > p.wanted.From {
		err = p.loadOlder(ctx, depth, report)
	}
	if again, ok := p.fetcher.incomplete.toRetry(p.loaded.To); ok && err == nil {
		err = p.fetcher.fetch(ctx, depth, again, fleet.Between(max(again.From, p.loaded.From), again.To))
	}
	return err
}

// loadNewest reads the newest slice afresh, even of an empty window, so that a dead server shows.
func (p *Poller) loadNewest(ctx context.Context, depth depth, report func()) error {
	p.loaded, p.hostsFrom = p.wanted.Last(0), math.MaxInt64
	return p.loadOlder(ctx, depth, report)
}

// loadOlder reads the slice before those that are loaded.
func (p *Poller) loadOlder(ctx context.Context, depth depth, report func()) error {
	next := fleet.Between(p.wanted.From, p.loaded.From).Last(p.fetcher.slice)
	// The oldest steps of the host round so far were read without their past, and are read again.
	const overlap = plan.MaxScrapeGap
	hosts := fleet.Between(next.From-p.plan.Lookback(), min(p.hostsFrom, next.To-overlap)+overlap)
	if err := p.fetcher.fetch(ctx, depth, hosts, next); err != nil {
		return err
	}
	p.loaded.From, p.hostsFrom = next.From, hosts.From
	report()
	return nil
}

// loadNewer reads the new steps, and again those that may have changed.
func (p *Poller) loadNewer(ctx context.Context, depth depth, report func()) error {
	if p.wanted.To == p.loaded.To && !p.fetcher.incomplete.reach(p.loaded.To) {
		if same, err := p.fetcher.unchanged(ctx, p.loaded.To-1); same || err != nil {
			return err
		}
	}
	for from := p.unsettled(); from < p.wanted.To; from = p.loaded.To {
		next := fleet.Between(from, min(p.wanted.To, max(from+p.fetcher.slice, p.loaded.To+1)))
		if err := p.fetcher.fetch(ctx, depth, next, next); err != nil {
			return err
		}
		p.loaded.To = next.To
		report()
	}
	return nil
}

// unsettled returns the first step that may yet change. Once a step, that reaches
// back to where any host fell silent, in case its samples were only delayed.
func (p *Poller) unsettled() int64 {
	from := p.loaded.To - reread
	for _, host := range p.fetcher.table.Hosts() {
		if end := host.Signals[fleet.Requests].End(); p.wanted.To > p.loaded.To && end > p.loaded.To-plan.MaxAbsence {
			from = min(from, end-reread)
		}
	}
	return max(from, p.loaded.From)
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
	f.incomplete = slices.DeleteFunc(f.incomplete, func(r incompleteRead) bool { return r.To <= p.hostsFrom })
}

// bindNewMetrics starts over if a metric that some profile knows has appeared, as
// when the probe is added. It is a courtesy, and a failure waits for the next time.
func (p *Poller) bindNewMetrics(ctx context.Context, now time.Time) {
	names, _, err := p.client.api.MetricNames(ctx, now.Add(-10*p.plan.Step), now)
	o := p.Plan().Options
	if err != nil || !anySignal(o, slices.DeleteFunc(names, p.metrics.Has)) {
		return
	}
	o.Until = now
	fresh, err := Discover(ctx, p.client, o)
	if err != nil {
		return
	}
	if p.metrics = fresh.metrics; len(fresh.plan.Signals) > len(p.plan.Signals) {
		p.plan.Signals = fresh.plan.Signals
		p.reset()
	}
}

// anySignal reports whether some profile could read a signal from one of the metrics.
func anySignal(o Options, metrics []string) bool {
	request, _ := parse(&o) // Discover has accepted them
	for _, from := range request.Profiles {
		for _, sources := range from.Signals {
			for _, source := range sources {
				if slices.ContainsFunc(metrics, func(name string) bool { return strings.HasSuffix(name, source.Metric) }) {
					return true
				}
			}
		}
	}
	return false
}

func (p *Poller) foldJunk(ctx context.Context, since, until time.Time) bool {
	o := p.Plan().Options
	o.Until = until
	fresh, err := discoverWith(ctx, p.client, o, until.Sub(since))
	if err != nil {
		return false
	}
	*p.plan = *fresh.plan
	p.reset()
	return true
}
