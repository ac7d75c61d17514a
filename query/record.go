package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/terms"
)

// Record reads every series that the last Poll's queries read, over its window
// and the time before it that shows their warm-ups and how the hosts differed.
// It gives add each series' samples oldest first, at Unix milliseconds. Native histograms are given as classic ones.
func (p *Poller) Record(
	ctx context.Context, add func(series labels.Labels, ms int64, value float64) error, progress func(done float64),
) error {
	selectors, err := p.selectors()
	if err != nil {
		return err
	}
	window := p.window()
	others, err := p.jobs.pollers()
	if err != nil {
		return err
	}
	for _, other := range slices.Concat(others, p.ending.pollers(), []*Poller{p.history.poller}) {
		if other == nil {
			continue
		}
		more, err := other.selectors()
		if err != nil {
			return err
		}
		more = slices.DeleteFunc(more, func(s string) bool { return slices.Contains(selectors, s) })
		first := p.plan.StepOf(other.plan.Times(other.window()).First.UnixMilli())
		selectors, window.From = append(selectors, more...), min(window.From, first)
	}
	times := p.plan.Times(fleet.Between(window.From-p.plan.Lookback()-plan.MaxAbsence, window.To))
	r := recording{api: p.client, add: add, newest: map[string]int64{}, edges: map[string]map[float64]bool{}}
	for _, older := range p.plan.OlderSeries {
		// Any one series will do to show that the server was running before the application.
		older.Labels["__name__"] = "up"
		if err := r.write(older); err != nil {
			return err
		}
	}
	end := later(times.Last, p.plan.Newest)
	var native []string
	for i, selector := range selectors {
		reached := func(at time.Time) {
			done := at.Sub(times.First).Seconds() / end.Sub(times.First).Seconds()
			progress((float64(i) + done) / float64(len(selectors)))
		}
		before := r.histograms
		if err := r.read(ctx, selector, times.First, end, r.write, reached); err != nil {
			return err
		}
		if r.histograms > before {
			native = append(native, selector)
		}
	}
	// Classic buckets can be added up only if every series has the same bounds throughout. These are now known.
	for _, selector := range native {
		if err := r.read(ctx, selector, times.First, end, r.writeBuckets, func(time.Time) {}); err != nil {
			return err
		}
	}
	return nil
}

// selectors lists the stored series that the poller's queries read.
func (p *Poller) selectors() ([]string, error) {
	w := p.fetcher.terms()
	read := append(w.HostRound(), w.RouteRound(p.window(), fleet.Span{})...)
	for _, s := range p.plan.Signals {
		if s.Witness != "" {
			read = append(read, terms.Term{Expr: promql.Series(s.Witness, s.Join.Near(p.plan.Targets))})
		}
	}
	var all []string
	for _, t := range read {
		selectors, err := promql.Reads(t.Expr)
		if err != nil {
			return nil, fmt.Errorf("listing the series of %s: %w", t.Expr, err)
		}
		for _, selector := range selectors {
			if !slices.Contains(all, selector) {
				all = append(all, selector)
			}
		}
	}
	return all, nil
}

// recordedPoints is the size of reply to aim for.
const recordedPoints = 50_000

type recording struct {
	api    *promapi.Client
	add    func(labels.Labels, int64, float64) error
	newest map[string]int64 // by series, since selectors and slices overlap

	histograms int                         // how many native ones have been read
	edges      map[string]map[float64]bool // the bounds of their buckets, by metric
}

// read fetches a selector's samples in slices that grow while the replies stay small.
func (r *recording) read(
	ctx context.Context, selector string, from, to time.Time, write func(promapi.Series) error, reached func(time.Time),
) error {
	for length := 30 * time.Minute; from.Before(to); {
		end := from.Add(min(length, to.Sub(from)))
		result, err := r.api.Query(ctx, fmt.Sprintf("%s[%ds]", selector, int(end.Sub(from).Seconds())+2), end)
		if (promapi.Is(err, promapi.TooLarge) || promapi.Is(err, promapi.Timeout)) && length > 2*time.Minute {
			length /= 4
			continue
		}
		if err := cmp.Or(err, batch.PartialError(result.Partial)); err != nil {
			return err
		}
		points := 0
		for _, series := range result.Series {
			points += len(series.Points) + len(series.Histograms)
			if err := write(series); err != nil {
				return err
			}
		}
		if points < 2*recordedPoints {
			length = min(3*length, 6*time.Hour)
		}
		from = end
		reached(from)
	}
	return nil
}

func (r *recording) write(series promapi.Series) error {
	if len(series.Histograms) > 0 {
		return r.writeTotals(series)
	}
	key, set := plan.Labels(series.Labels).Key(), labels.FromMap(series.Labels)
	for _, point := range series.Points {
		if point.Time > r.newest[key] && !math.IsNaN(point.Value) {
			if err := r.add(set, point.Time, point.Value); err != nil {
				return err
			}
			r.newest[key] = point.Time
		}
	}
	return nil
}
