package query

import (
	"context"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/terms"
)

// longWindow is the number of steps from which a window's verdict comes before its details.
const longWindow = 320

// loadDetails reads what the history was loaded without: the series that no check reads.
func (p *Poller) loadDetails(ctx context.Context) error {
	f := p.fetcher
	for p.lacksDetails() {
		next := p.lackingDetails.Within(p.read()).Last(f.slice)
		next.From = f.old.align(next.From)
		if next.From < p.wanted.From {
			next.From = max(p.lackingDetails.From, p.hostsFrom, p.wanted.From-p.plan.Lookback())
		}
		if err := f.fetchDetails(ctx, next, next.Within(p.loaded)); err != nil {
			return err
		}
		p.lackingDetails.To = next.From
	}
	return nil
}

func (p *Poller) lacksDetails() bool {
	shown := fleet.Between(p.wanted.From-p.plan.Lookback(), p.loaded.To)
	return p.lackingDetails.Within(p.read()).Within(shown).Steps() > 0
}

// fetchDetails reads those of the host round for some steps, and those of the route round for others.
func (f *fetcher) fetchDetails(ctx context.Context, hosts, routes fleet.Span) error {
	f.fetches++
	var out outcome
	needed := func(t terms.Term) bool { return !t.IsDetail(f.plan) }
	r := request{terms: slices.DeleteFunc(f.terms().HostRound(), needed), steps: hosts}
	r.clear = func() { f.table.ClearDetails(hosts) }
	err := f.send(ctx, r, &out)
	if err == nil {
		err = f.readOldBuckets(ctx, f.plan.BucketMeasures(true), routes, &out)
	}
	f.incomplete = append(f.incomplete, out.incomplete...)
	return f.slowDown(err)
}
