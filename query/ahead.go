package query

import (
	"cmp"
	"context"
	"strings"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/terms"
)

const (
	// harmlessSkew is how far ahead of the server's clock a sample may be stamped. The next polls read it.
	harmlessSkew = time.Minute
	// farthestAhead allows for a wrong time zone.
	farthestAhead = 27 * time.Hour
	// nearPresent is how long ago a window may end, and still be meant to show how things stand now.
	nearPresent = 15 * time.Minute
)

// futureSamples watches for samples that are stamped later than the server's present. No window
// reaches them yet, so they could hide anything, and there is no pass while there are any.
type futureSamples struct {
	asked time.Time     // when the server last told its time
	skew  time.Duration // of the server's clock over this machine's
	ahead time.Duration // of the newest such sample over the server's clock, or 0
}

// lookAhead looks for them in every route once a step, and in one route at the other polls.
// Beside jobs it does without those, whose queries the jobs need.
func (p *Poller) lookAhead(ctx context.Context, until time.Time, newStep bool) error {
	future := &p.future
	isLive := func() bool { return time.Now().Add(future.skew).Sub(until) < nearPresent }
	if newStep && (!isLive() || time.Since(future.asked) > nearPresent) {
		now, err := p.client.Now(ctx)
		if err != nil {
			return err
		}
		future.skew, future.asked = time.Until(now), time.Now()
	}
	if !isLive() {
		future.ahead = 0
		return nil
	}
	if !newStep && future.ahead == 0 && p.jobs != nil && len(p.jobs.sets) > 0 {
		return nil
	}
	from := later(until, time.Now().Add(future.skew)).Add(harmlessSkew)
	end, everyRoute := from.Add(farthestAhead), newStep || future.ahead > 0
	newest, err := p.newestSample(ctx, farthestAhead, everyRoute, batch.Times{Last: end})
	switch {
	case refusesTheFuture(err), err == nil && newest.IsZero():
		future.ahead = 0
		return nil
	case err != nil:
		return err
	}
	eachMinute := batch.Times{First: from.Add(time.Minute), Last: end, Step: time.Minute}
	newest, err = p.newestSample(ctx, time.Minute, true, eachMinute)
	future.ahead = harmlessSkew + max(newest.Sub(from), 0).Round(time.Minute)
	return err
}

// refusesTheFuture tells a server that never looks ahead, and so has nothing there, from one that failed to.
func refusesTheFuture(err error) bool {
	return promapi.Is(err, promapi.Invalid) || promapi.Answered(err) && strings.Contains(err.Error(), "future")
}

// newestSample returns the last of some times that has a sample in the window before it, or the zero time.
func (p *Poller) newestSample(
	ctx context.Context, window time.Duration, everyRoute bool, at batch.Times,
) (newest time.Time, err error) {
	all := p.fetcher.terms().AnySamples(window, everyRoute, func(found promapi.Series) {
		for _, point := range found.Points {
			newest = later(newest, time.UnixMilli(point.Time))
		}
	})
	a, err := batch.Query(ctx, p.client, terms.Exprs(all), at)
	for i, found := range a.Series {
		for _, series := range found {
			all[i].Store(series)
		}
	}
	return newest, cmp.Or(err, batch.PartialError(a.Partial))
}

func (f futureSamples) findings() []result.Finding {
	if f.ahead == 0 {
		return nil
	}
	ahead := format.Duration(f.ahead)
	return []result.Finding{
		result.Newf("samples_ahead", result.CannotTell,
			"Some samples cannot be read yet: they are stamped up to %s ahead", ahead),
		result.Newf("samples_ahead", result.Warning, "Samples are stamped up to %s ahead of the server's clock, "+
			"and there is no pass until they are read. Set the clock of whatever scrapes or sends them.", ahead),
	}
}
