package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/terms"
)

const (
	// heldSteps is the most steps whose replies are held until all have come. More would take much memory.
	heldSteps = 60
	// unionPoints is the size of reply from which a batch's terms travel apart. A server
	// goes over every point of a union again for each `or` that follows it.
	unionPoints = 8_000
)

// request is some terms, and the steps for which to ask them.
type request struct {
	terms []terms.Term
	steps fleet.Span
	every int64  // if above 1, only the first step and each so many after it
	clear func() // if set, removes what the replies replace
}

// outcome gathers what the queries of some requests missed, and what the heaviest took.
type outcome struct {
	incomplete                    incompleteReads
	pointsPerStep, bucketsPerStep float64 // of one term, the second for those of buckets
	elapsed                       time.Duration
}

// send asks for the terms and stores their answers, batch by batch. If a needed query fails it stores
// nothing; but the answers for more than heldSteps are stored as they come, so that those steps are then empty.
func (f *fetcher) send(ctx context.Context, r request, out *outcome) error {
	if r.steps.Steps() == 0 {
		return nil
	}
	if r.clear == nil {
		r.clear = func() {}
	}
	r, err := f.askTogether(ctx, r, out)
	if err != nil {
		return err
	}
	long := r.steps.Steps() > heldSteps
	if long {
		r.clear()
	}
	var held []func()
	points, sent := map[terms.Batch]int{}, map[terms.Batch]int{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batch.MaxInFlight)
	turn := make(chan struct{})
	close(turn)
	for _, union := range f.pack(r, long) {
		mine, next := turn, make(chan struct{}) // later terms build on what earlier ones store
		turn = next
		sent[union[0].Batch] += len(union)
		group.Go(func() error {
			a, elapsed, err := f.ask(ctx, union, r)
			b := union[0].Batch
			if err != nil && (!b.Optional || isServerFault(err)) {
				return err
			}
			select {
			case <-mine:
				defer close(next)
			case <-ctx.Done():
				return ctx.Err()
			}
			out.note(b, r.steps, elapsed, a.Partial, err)
			store := func() { points[b] += f.store(union, a, r.steps, out) }
			if err == nil && long {
				store()
			} else if err == nil {
				held = append(held, store)
			}
			return nil
		})
	}
	err = group.Wait()
	if (err == nil) != long {
		r.clear()
	}
	if err != nil {
		return err
	}
	for _, store := range held {
		store()
	}
	for b, n := range points {
		f.termPoints[b] = float64(n) / float64(sent[b]) / float64(r.steps.Steps())
	}
	return nil
}

// pack returns the terms of each query: those of a batch, or for many steps a part of them.
func (f *fetcher) pack(r request, long bool) (unions [][]terms.Term) {
	var batches []terms.Batch
	members := map[terms.Batch][]terms.Term{}
	for _, t := range r.terms {
		members[t.Batch] = append(members[t.Batch], t)
		if len(members[t.Batch]) == 1 {
			batches = append(batches, t.Batch)
		}
	}
	for _, b := range batches {
		size := len(members[b])
		if each := f.termPoints[b] * float64(r.steps.Steps()); long && each*float64(size) > unionPoints {
			size = max(int(unionPoints/each), 1)
		}
		unions = slices.AppendSeq(unions, slices.Chunk(members[b], size))
	}
	return unions
}

func (f *fetcher) ask(ctx context.Context, union []terms.Term, r request) (batch.Answer, time.Duration, error) {
	times, began := f.plan.Times(r.steps), time.Now()
	times.Step *= time.Duration(max(r.every, 1))
	a, err := batch.Query(ctx, f.api, terms.Exprs(union), times)
	return a, time.Since(began), err
}

func (out *outcome) note(b terms.Batch, steps fleet.Span, elapsed time.Duration, partial string, err error) {
	out.elapsed = max(out.elapsed, elapsed)
	if err != nil {
		reason := fmt.Sprintf("The %s are incomplete: %s", b.Name, firstLine(err))
		out.incomplete = append(out.incomplete, incompleteRead{steps, reason, b.IsExtra()})
	} else if partial != "" {
		out.incomplete = append(out.incomplete, incompleteRead{steps, batch.PartialError(partial).Error(), b.IsExtra()})
	}
}

// store returns how many points it stored.
func (f *fetcher) store(union []terms.Term, a batch.Answer, steps fleet.Span, out *outcome) (all int) {
	for i, t := range union {
		points := 0
		for _, series := range a.Series[i] {
			points += f.dropUnwanted(&series, steps)
			t.Store(series)
		}
		heaviest := &out.pointsPerStep
		all += points
		if t.Batch.Buckets {
			heaviest = &out.bucketsPerStep
		}
		*heaviest = max(*heaviest, float64(points)/float64(steps.Steps()))
	}
	return all
}

// dropUnwanted drops the points that were not asked for and those that are no number.
// It returns how many are left.
func (f *fetcher) dropUnwanted(series *promapi.Series, steps fleet.Span) int {
	outside := func(ms int64) bool { return !steps.Holds(f.plan.StepOf(ms)) }
	series.Points = slices.DeleteFunc(series.Points, func(point promapi.Point) bool {
		return outside(point.Time) || math.IsNaN(point.Value) || math.IsInf(point.Value, 0)
	})
	series.Histograms = slices.DeleteFunc(series.Histograms, func(h promapi.Histogram) bool { return outside(h.Time) })
	points := len(series.Points)
	for _, h := range series.Histograms {
		points += len(h.Buckets)
	}
	return points
}

// isServerFault reports whether an error says that the server is in trouble, and not just one query.
func isServerFault(err error) bool {
	return !promapi.Answered(err) && !promapi.Is(err, promapi.Timeout)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
