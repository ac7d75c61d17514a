package query

import (
	"context"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
	"jitdash/query/internal/terms"
)

const (
	firstSlice = 10
	mostGrowth = 72 // from one slice to the next
)

// fetcher reads steps from a server into a table. Which steps is the Poller's to say.
type fetcher struct {
	api        *promapi.Client
	plan       *plan.Plan
	table      *table.Table
	unusable   map[string]string // why, by the name of an extra measure
	incomplete incompleteReads
	fetches    int // tells whether a poll read anything

	old    oldSteps
	spread fleet.Series // for each step whose buckets come from a block, the block's length

	slice       int64                   // steps to ask for at once
	bucketSlice int64                   // the same, for buckets that are asked for alone
	termPoints  map[terms.Batch]float64 // for each term and step, in the last replies
}

func newFetcher(api *promapi.Client, p *plan.Plan) *fetcher {
	return &fetcher{
		api: api, plan: p, table: table.New(p), unusable: map[string]string{},
		slice: firstSlice, bucketSlice: 4 * firstSlice, termPoints: map[terms.Batch]float64{},
	}
}

func (f *fetcher) terms() terms.Writer {
	return terms.Writer{Plan: f.plan, Table: f.table, Unusable: f.unusable}
}

// depth says how much of each step to read.
type depth int

const (
	hostsOnly       depth = iota
	forFirstNumbers       // all that the first numbers need
	forVerdict            // all that the verdict needs
	everything
)

// keep returns the terms that are read at a depth.
func (f *fetcher) keep(d depth, all []terms.Term) []terms.Term {
	return slices.DeleteFunc(all, func(t terms.Term) bool {
		return d == forFirstNumbers && t.Batch.Optional || d == forVerdict && t.IsDetail(f.plan)
	})
}

// fetch reads the host round of some steps, and then the route round of others.
func (f *fetcher) fetch(ctx context.Context, depth depth, hosts, routes fleet.Span) error {
	f.fetches++
	var out outcome
	err := f.readHosts(ctx, depth, hosts, &out)
	if err == nil && depth > hostsOnly {
		routes = f.backToStarts(routes)
		err = f.readRoutes(ctx, depth, routes, &out)
	}
	if err == nil && depth >= forVerdict {
		err = f.readWarmups(ctx, routes)
	}
	if err != nil {
		return f.slowDown(err)
	}
	f.incomplete = f.incomplete.replace(hosts, out.incomplete, f.slice) // any routes of these steps were read too
	if routes.Steps() >= f.slice {
		if f.old.Steps() == 0 { // or else buckets have slices of their own
			out.pointsPerStep = max(out.pointsPerStep, out.bucketsPerStep)
		}
		f.slice = f.nextSlice(f.slice, out.pointsPerStep, out.elapsed)
	}
	most := 0
	for _, g := range f.table.Groups() {
		most = max(most, len(g.Routes))
	}
	return f.plan.CheckRoutes(most)
}

// slowDown shortens the slices after a timeout, and returns the error.
func (f *fetcher) slowDown(err error) error {
	if promapi.Is(err, promapi.Timeout) {
		f.slice, f.bucketSlice = max(f.slice/4, 3), max(f.bucketSlice/4, 3)
	}
	return err
}

func (f *fetcher) readHosts(ctx context.Context, depth depth, steps fleet.Span, out *outcome) error {
	r := request{terms: f.keep(depth, f.terms().HostRound()), steps: steps}
	r.clear = func() { f.table.Clear(table.HostRound, steps) }
	blocks := f.old.blocksOf(steps)
	if blocks.Steps() == 0 {
		r.terms = append(r.terms, f.terms().SumChecks()...)
	}
	err := f.send(ctx, r, out)
	if err == nil && blocks.Steps() > 0 {
		err = f.checkOldSums(ctx, steps, blocks, out)
	}
	if err == nil {
		f.table.CompleteErrors(steps)
		f.table.FindStarts()
	}
	return err
}

func (f *fetcher) readRoutes(ctx context.Context, depth depth, steps fleet.Span, out *outcome) error {
	bucketsLater := f.old.blocksOf(steps).Steps() > 0 && depth >= forVerdict
	for _, part := range f.withFewWarmups(steps) {
		r := request{terms: f.keep(depth, f.terms().RouteRound(part, part)), steps: part}
		r.terms = slices.DeleteFunc(r.terms, func(t terms.Term) bool { return bucketsLater && t.Batch.Buckets })
		r.clear = func() {
			f.table.Clear(table.RouteRound, part)
			f.spread.Clear(part.From, part.To)
		}
		if err := f.send(ctx, r, out); err != nil {
			return err
		}
		f.table.AlignNative()
		f.table.AddUpLimits(part)
	}
	if !bucketsLater {
		return nil
	}
	err := f.readOldBuckets(ctx, f.plan.BucketMeasures(false), steps, out)
	if err == nil && depth == everything {
		err = f.readOldBuckets(ctx, f.plan.BucketMeasures(true), steps, out)
	}
	return err
}

// withFewWarmups halves some steps until each part's warm-ups fit in the text of a query.
func (f *fetcher) withFewWarmups(steps fleet.Span) []fleet.Span {
	if steps.Steps() > 4 && f.terms().TooManyWarmups(steps) {
		return append(f.withFewWarmups(steps.Part(0, 2)), f.withFewWarmups(steps.Part(1, 2))...)
	}
	return []fleet.Span{steps}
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

// nextSlice returns how many steps to ask for at once, given what so many took.
func (f *fetcher) nextSlice(slice int64, pointsPerStep float64, elapsed time.Duration) int64 {
	// The size of reply to aim for bounds the memory of loading history. But a query
	// costs the server much the same for each series over one step or sixty.
	points := min(max(60*float64(f.fleetSize()), 22_000), 122_000)
	least := min(max(float64(f.fleetSize())/20, 25), 60)
	bySize := max(points/max(pointsPerStep, 1), least)
	byTime := float64(slice) * f.api.Timeout().Seconds() / 2 / max(elapsed.Seconds(), 1e-3)
	return max(int64(min(bySize, byTime, mostGrowth*float64(slice), 1440)), firstSlice/2)
}
