package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/fleet"
	"jitdash/internal/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
	"jitdash/query/internal/terms"
)

const (
	// slicePoints is the size of reply to aim for. It bounds the memory of loading history.
	slicePoints = 50_000
	firstSlice  = 10
)

// fetcher reads steps from a server into a table. Which steps is the Poller's to say.
type fetcher struct {
	api        *promapi.Client
	plan       *plan.Plan
	table      *table.Table
	unusable   map[string]string // why, by the name of an extra measure
	incomplete incompleteReads
	slice      int64 // steps to ask for at once
	fetches    int   // tells whether a poll read anything
}

func newFetcher(api *promapi.Client, p *plan.Plan) *fetcher {
	return &fetcher{api: api, plan: p, table: table.New(p), unusable: map[string]string{}, slice: firstSlice}
}

func (f *fetcher) terms() terms.Writer {
	return terms.Writer{Plan: f.plan, Table: f.table, Unusable: f.unusable}
}

// depth says how much of each step to read.
type depth int

const (
	hostsOnly  depth = iota
	essentials       // all that the verdict needs
	everything
)

// outcome gathers what the queries of one fetch missed, and what the heaviest took.
type outcome struct {
	incomplete    incompleteReads
	pointsPerStep float64
	elapsed       time.Duration
}

// fetch reads the host round of some steps, and then the route round of others.
func (f *fetcher) fetch(ctx context.Context, depth depth, hosts, routes fleet.Span) error {
	f.fetches++
	var out outcome
	run := func(round table.Round, steps fleet.Span, all []terms.Term) error {
		skip := func(t terms.Term) bool { return depth == essentials && t.Batch.Optional }
		return f.run(ctx, round, steps, slices.DeleteFunc(all, skip), &out)
	}
	err := run(table.HostRound, hosts, f.terms().HostRound())
	if err == nil {
		f.table.SettleErrors(hosts)
		f.table.FindStarts()
		routes = f.backToStarts(routes)
	}
	for pending := []fleet.Span{routes}; err == nil && depth > hostsOnly && len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; next.Steps() > 4 && f.terms().TooManyWarmups(next) {
			pending = append(pending, next.Part(0, 2), next.Part(1, 2))
		} else {
			err = run(table.RouteRound, next, f.terms().RouteRound(next, next))
		}
	}
	if promapi.Is(err, promapi.Timeout) {
		f.slice = max(f.slice/4, 3)
	}
	if err != nil {
		return err
	}
	f.incomplete = f.incomplete.replace(hosts, out.incomplete, f.slice) // any routes of these steps were read too
	if routes.Steps() >= f.slice {
		f.resizeSlice(out)
	}
	most := 0
	for _, g := range f.table.Groups() {
		most = max(most, len(g.Routes))
	}
	return f.plan.CheckRoutes(most)
}

// backToStarts extends some steps to a start just before them, which may show up to
// three steps late, so that all of its warm-up is left out.
func (f *fetcher) backToStarts(steps fleet.Span) fleet.Span {
	before := fleet.Between(steps.From-3, steps.From)
	for _, host := range f.table.Hosts() {
		for _, start := range host.Starts {
			if step := start.Time.UnixNano() / int64(f.plan.Step); before.Holds(step) && steps.Steps() > 0 {
				steps.From = min(steps.From, step)
			}
		}
	}
	return steps
}

// fleetSize stands for the number of the fleet's series.
func (f *fetcher) fleetSize() int { return len(f.plan.Targets) * f.plan.Routes }

func (f *fetcher) resizeSlice(last outcome) {
	// A query costs the server much the same for each series over one step or sixty.
	least := min(max(float64(f.fleetSize())/20, 25), 60)
	bySize := max(slicePoints/max(last.pointsPerStep, 1), least)
	byTime := float64(f.slice) * f.api.Timeout().Seconds() / 2 / max(last.elapsed.Seconds(), 1e-3)
	f.slice = max(int64(min(bySize, byTime, 8*float64(f.slice), 1440)), firstSlice/2)
}

// run sends the terms, a query to a batch, and stores their answers in place of
// what the steps held. If a needed query fails it stores nothing.
func (f *fetcher) run(ctx context.Context, round table.Round, steps fleet.Span, all []terms.Term, out *outcome) error {
	if steps.Steps() == 0 {
		return nil
	}
	var batches []terms.Batch
	exprs, replies := map[terms.Batch][]string{}, map[terms.Batch][][]promapi.Series{}
	for _, t := range all {
		if exprs[t.Batch] = append(exprs[t.Batch], t.Expr); len(exprs[t.Batch]) == 1 {
			batches = append(batches, t.Batch)
		}
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batch.MaxInFlight)
	for _, b := range batches {
		group.Go(func() error {
			began := time.Now()
			a, err := batch.Query(ctx, f.api, exprs[b], f.plan.Times(steps))
			if err != nil && (!b.Optional || isServerFault(err)) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			out.elapsed = max(out.elapsed, time.Since(began))
			if err != nil {
				reason := fmt.Sprintf("The %s are incomplete: %s", b.Name, firstLine(err))
				out.incomplete = append(out.incomplete, incompleteRead{steps, reason, true})
			} else if replies[b] = a.Series; a.Partial != "" {
				out.incomplete = append(out.incomplete, incompleteRead{steps, batch.PartialError(a.Partial).Error(), b.Optional})
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.table.Clear(round, steps)
	points := 0
	for _, t := range all {
		if reply := replies[t.Batch]; len(reply) > 0 { // a batch's replies are in the order of its terms
			for _, series := range reply[0] {
				points += f.dropUnwanted(&series, steps)
				t.Store(series)
			}
			replies[t.Batch] = reply[1:]
		}
	}
	if round == table.RouteRound {
		f.table.AlignNative()
		f.table.SettleLimits(steps)
	}
	out.pointsPerStep = max(out.pointsPerStep, float64(points)/float64(steps.Steps()))
	return nil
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
	ofOneQuery := []promapi.Kind{promapi.Failed, promapi.Invalid, promapi.TooLarge, promapi.Timeout}
	return !slices.ContainsFunc(ofOneQuery, func(kind promapi.Kind) bool { return promapi.Is(err, kind) })
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
