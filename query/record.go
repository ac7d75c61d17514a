package query

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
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
// and the time before it from which warm-up is judged.
func (p *Poller) Record(ctx context.Context, into Recorder) error {
	selectors, err := p.selectors()
	if err != nil {
		return err
	}
	window := p.window()
	times := p.plan.evaluations(stretch{window.from - p.plan.lookback() - absence, window.to})
	r := recording{client: p.plan.client, into: into, newest: map[string]int64{}}
	for _, older := range p.plan.olderSeries {
		// Any one series will do to show that the server was running before the application.
		older.Labels["__name__"] = "up"
		if err := r.write(older); err != nil {
			return err
		}
	}
	for i, selector := range selectors {
		end := later(times.last, p.plan.at)
		progress := func(at time.Time) {
			into.Progress((float64(i) + at.Sub(times.first).Seconds()/end.Sub(times.first).Seconds()) / float64(len(selectors)))
		}
		if err := r.read(ctx, selector, times.first, end, progress); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.native)) {
		into.Lost("the buckets of " + name + ", as OpenMetrics text has no native histograms; its means are saved, and its percentiles are not")
	}
	return nil
}

func (p *Poller) selectors() ([]string, error) {
	window := p.window()
	var all []string
	terms := append(p.earlyTerms(window), p.lateTerms(window, stretch{})...)
	for _, s := range p.plan.signals {
		if s.Witness != "" {
			terms = append(terms, term{expr: promql.Series(s.Witness, s.join.near(p.plan.app.labelSets()))})
		}
	}
	for _, t := range terms {
		selectors, err := promql.Reads(t.expr)
		if err != nil {
			return nil, fmt.Errorf("listing the series of %s: %w", t.expr, err)
		}
		for _, selector := range selectors {
			if !slices.Contains(all, selector) {
				all = append(all, selector)
			}
		}
	}
	return all, nil
}

type recording struct {
	client *Client
	into   Recorder
	newest map[string]int64 // by series, since selectors and slices overlap
	native map[string]*bool
}

// read fetches a selector's samples in slices that grow while the replies stay small.
func (r *recording) read(ctx context.Context, selector string, from, to time.Time, progress func(time.Time)) error {
	for length := 30 * time.Minute; from.Before(to); {
		end := from.Add(min(length, to.Sub(from)))
		result, err := r.client.api.Query(ctx, fmt.Sprintf("%s[%ds]", selector, int(end.Sub(from).Seconds())+2), end)
		if (promapi.Is(err, promapi.TooLarge) || promapi.Is(err, promapi.Timeout)) && length > 2*time.Minute {
			length /= 4
			continue
		}
		if err == nil {
			err = partialError(result.Partial)
		}
		if err != nil {
			return err
		}
		points := 0
		for _, series := range result.Series {
			points += len(series.Points) + len(series.Histograms)
			if err := r.write(series); err != nil {
				return err
			}
		}
		if points < 2*slicePoints {
			length = min(3*length, 6*time.Hour)
		}
		from = end
		progress(from)
	}
	return nil
}

func (r *recording) write(series promapi.Series) error {
	if name := series.Labels["__name__"]; len(series.Histograms) > 0 {
		entry(&r.native, name)
		count, sum := promapi.Series{Labels: maps.Clone(series.Labels)}, promapi.Series{Labels: maps.Clone(series.Labels)}
		count.Labels["__name__"], sum.Labels["__name__"] = name+"_count", name+"_sum"
		for _, h := range series.Histograms {
			count.Points = append(count.Points, promapi.Point{Time: h.Time, Value: h.Count})
			sum.Points = append(sum.Points, promapi.Point{Time: h.Time, Value: h.Sum})
		}
		if err := r.write(count); err != nil {
			return err
		}
		return r.write(sum)
	}
	key, add := labelKey(series.Labels), r.into.Series(series.Labels)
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
