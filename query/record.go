package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/terms"
)

// Recorder receives the raw samples behind a comparison.
type Recorder interface {
	// Series returns the function that takes a series' next samples, oldest first,
	// at Unix milliseconds. It may be called again for the same labels.
	Series(labels map[string]string) func(ms int64, value float64) error
	Progress(done float64)
	// Lost is told what could not be given as plain samples.
	Lost(what string)
}

// Record reads every series that the last Poll's queries read, over its window
// and the time before it that shows their warm-ups and how the hosts differed.
func (p *Poller) Record(ctx context.Context, into Recorder) error {
	selectors, err := p.selectors()
	if err != nil {
		return err
	}
	window := p.window()
	if earlier := p.history.poller; earlier != nil {
		more, err := earlier.selectors()
		if err != nil {
			return err
		}
		selectors, window.From = append(selectors, more...), min(window.From, earlier.window().From)
	}
	times := p.plan.Times(fleet.Between(window.From-p.plan.Lookback()-plan.MaxAbsence, window.To))
	r := recording{api: p.client, into: into, newest: map[string]int64{}, native: map[string]bool{}}
	for _, older := range p.plan.OlderSeries {
		// Any one series will do to show that the server was running before the application.
		older.Labels["__name__"] = "up"
		if err := r.write(older); err != nil {
			return err
		}
	}
	for i, selector := range selectors {
		end := later(times.Last, p.plan.Newest)
		progress := func(at time.Time) {
			done := at.Sub(times.First).Seconds() / end.Sub(times.First).Seconds()
			into.Progress((float64(i) + done) / float64(len(selectors)))
		}
		if err := r.read(ctx, selector, times.First, end, progress); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.native)) {
		into.Lost("the buckets of " + name + ", as OpenMetrics text has no native histograms; " +
			"its means are saved, and its percentiles are not")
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
	into   Recorder
	newest map[string]int64 // by series, since selectors and slices overlap
	native map[string]bool  // the names of native histograms
}

// read fetches a selector's samples in slices that grow while the replies stay small.
func (r *recording) read(ctx context.Context, selector string, from, to time.Time, reached func(time.Time)) error {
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
			if err := r.write(series); err != nil {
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
	name := series.Labels["__name__"]
	if len(series.Histograms) > 0 {
		r.native[name] = true
		count, sum := promapi.Series{Labels: maps.Clone(series.Labels)}, promapi.Series{Labels: maps.Clone(series.Labels)}
		count.Labels["__name__"], sum.Labels["__name__"] = name+"_count", name+"_sum"
		for _, h := range series.Histograms {
			count.Points = append(count.Points, promapi.Point{Time: h.Time, Value: h.Count})
			sum.Points = append(sum.Points, promapi.Point{Time: h.Time, Value: h.Sum})
		}
		return cmp.Or(r.write(count), r.write(sum))
	}
	key, add := plan.Labels(series.Labels).Key(), r.into.Series(series.Labels)
	for _, point := range series.Points {
		if point.Time > r.newest[key] && !math.IsNaN(point.Value) {
			if err := add(point.Time, point.Value); err != nil {
				return err
			}
			r.newest[key] = point.Time
		}
	}
	return nil
}
