package query

import (
	"cmp"
	"context"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/terms"
)

// readLatest asks in one query what has become of each host since the last whole
// step, and reports whether that differs from the last answer.
func (f *fetcher) readLatest(ctx context.Context, at time.Time) (changed bool, err error) {
	at = at.Truncate(time.Millisecond)
	all := f.terms().Latest(at)
	var a batch.Answer
	if len(all) > 0 {
		a, err = batch.Query(ctx, f.api, terms.Exprs(all), batch.Times{Last: at})
	}
	if err = cmp.Or(err, batch.PartialError(a.Partial)); err != nil {
		return false, err
	}
	before := map[*fleet.Host]fleet.Latest{}
	for _, host := range f.table.Hosts() {
		before[host], host.Latest = host.Latest, fleet.Latest{}
	}
	for i, t := range all {
		for _, series := range a.Series[i] {
			t.Store(series)
		}
	}
	for host, latest := range before {
		changed = changed || host.Latest != latest
	}
	return changed, nil
}
