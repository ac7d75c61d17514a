package query

import (
	"context"
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/terms"
)

const (
	// rediscoverEvery is the time after which discovery runs again though nothing new was seen.
	rediscoverEvery = 6 * time.Hour
	// rediscoverPause is the least number of steps between two runs that are brought forward.
	rediscoverPause = 10
)

// rediscovery decides when discovery runs again, from the fleets, groups and metrics seen since it last did.
type rediscovery struct {
	known          map[string]bool // nil until the first poll
	due            time.Time       // of the next discovery
	broughtForward time.Time       // when one was last brought forward
}

// lookForNewSeries makes discovery due if there is a fleet, a group or a metric that it has not seen.
func (s *rediscovery) lookForNewSeries(ctx context.Context, f *fetcher, at time.Time) error {
	first, questions := s.known == nil, f.terms().Changes()
	a, err := batch.Query(ctx, f.api, questions, batch.Times{Last: at})
	if err != nil && isServerFault(err) {
		return err
	}
	if first {
		s.known = map[string]bool{}
	}
	if err != nil && !first { // some servers cannot match names by a pattern
		s.bringForward(at, f.plan.Step)
	}
	for i, found := range a.Series {
		for _, series := range found {
			key := questions[i] + plan.Labels(series.Labels).Key()
			if !s.known[key] && !first {
				s.due = at
			}
			s.known[key] = true
		}
	}
	return nil
}

// bringForward makes discovery due sooner, but not so often that a lasting cause loads the server.
func (s *rediscovery) bringForward(now time.Time, step time.Duration) {
	if soon := later(now, s.broughtForward.Add(rediscoverPause*step)); soon.Before(s.due) {
		s.due, s.broughtForward = soon, soon
	}
}

// rediscover takes up what a fresh run would find. It keeps the loaded steps if they would be read the same.
func (p *Poller) rediscover(ctx context.Context, until time.Time) error {
	o := p.plan.Options
	o.Until = until
	fresh, err := discoverWith(ctx, p.client, o, p.junkWindow)
	if err != nil {
		return err
	}
	fresh.rediscovery.broughtForward = p.rediscovery.broughtForward
	if err := fresh.rediscovery.lookForNewSeries(ctx, fresh.fetcher, fresh.plan.Newest); err != nil {
		return err
	}
	if p.ending == nil {
		fresh.ending = nil
	}
	fresh.until, fresh.junkWindow, fresh.plan.FirstCounts = until, p.junkWindow, p.plan.FirstCounts
	fresh.plan.Options.Until, fresh.fetcher.fetches = p.plan.Options.Until, p.fetcher.fetches+1
	if !p.keep(*fresh.plan) {
		*p = *fresh
		return nil
	}
	p.rediscovery = fresh.rediscovery
	p.fetcher.fetches++
	return nil
}

// keep adopts a plan if the loaded steps hold under it, and reports whether they do.
func (p *Poller) keep(fresh plan.Plan) bool {
	old := *p.plan
	// Discovery looks back on a coarse grid that moves with the present.
	grid := old.FirstSeenBy.Sub(old.FirstSeenAfter)
	if fresh.FirstSeenAfter.Before(old.FirstSeenAfter.Add(-grid)) {
		return false
	}
	if fresh.Began.After(old.Began) && fresh.Began.Sub(old.Began) <= grid {
		fresh.Began = old.Began
	}
	fresh.FirstSeenAfter, fresh.FirstSeenBy, fresh.OlderSeries = old.FirstSeenAfter, old.FirstSeenBy, old.OlderSeries
	if len(fresh.PercentileRoutes) > 0 && len(old.PercentileRoutes) > 0 {
		fresh.PercentileRoutes = old.PercentileRoutes // the least of them change places all the time
	}
	reads := func(under *plan.Plan) []string {
		w := p.fetcher.terms()
		w.Plan = under
		all := append([]string{under.Deploy.UTC().String()}, under.SplitValues...)
		return append(all, terms.Exprs(append(w.HostRound(), w.RouteRound(p.loaded, fleet.Span{})...))...)
	}
	sameSides := slices.EqualFunc(old.Sides, fresh.Sides, func(a, b plan.Side) bool {
		return a.Name == b.Name && slices.Equal(a.AbsentFrom, b.AbsentFrom)
	})
	if !sameSides || !maps.Equal(old.Junk, fresh.Junk) || !slices.Equal(reads(&old), reads(&fresh)) {
		return false
	}
	*p.plan = fresh
	return true
}
