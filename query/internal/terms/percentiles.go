package terms

import (
	"fmt"
	"slices"
	"strconv"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// percentiles writes the terms for the buckets and quantiles of one time of one side.
type percentiles struct {
	side
	measure  fleet.Measure
	timing   plan.Timing
	routes   []plan.Labels // nil for every route
	matchers promql.Matchers
}

func (s side) percentiles(m fleet.Measure) percentiles {
	t, routes := s.Timings[m], s.PercentileRoutes
	if !decides(m) && routes != nil {
		routes = append(slices.Clone(routes), nil) // a time that has no route
	}
	return percentiles{s, m, t, routes, slices.Concat(t.Match, s.matchers(), s.MatchRoutes(routes))}
}

func (p percentiles) term(expr, origin string, store func(*fleet.Timing, promapi.Series, float64), scale float64) Term {
	batch := Batch{Name: "percentiles", Optional: true}
	if decides(p.measure) {
		batch.Name = spoken(p.measure) + " percentiles"
	}
	batch.Buckets = origin == p.measure.BucketsKey() && !p.timing.Buckets.Native
	return Term{expr, batch, func(found promapi.Series) {
		isRoute := func(route plan.Labels) bool { return p.Route(route) == p.Route(found.Labels) }
		into := p.Table.Timing(p.index, found.Labels, p.measure)
		if into != nil && (p.routes == nil || slices.ContainsFunc(p.routes, isRoute)) {
			store(into, found, scale)
		}
	}, []string{origin}}
}

// terms leave out the warm-ups that lie within masked.
func (p percentiles) terms(masked fleet.Span) (terms []Term) {
	if p.timing.Buckets.Exists() {
		terms = append(terms, p.bucketTerm(masked))
	}
	if p.timing.Quantiles.Exists() {
		terms = append(terms, p.quantileTerm(masked))
	}
	return terms
}

func (p percentiles) bucketTerm(masked fleet.Span) Term {
	b, by, store := p.timing.Buckets, p.byRoute("le"), p.Table.AddBucket
	if b.Native {
		by, store = p.byRoute(), p.Table.AddNative
	}
	rates := p.rateOf(b, plan.Bucket, p.matchers)
	expr := promql.By("sum", by, p.warm(p.Table.Warmups(p.index, masked, 0), rates))
	return p.term(expr, p.measure.BucketsKey(), store, b.Scale)
}

// quantileTerm counts each series by its requests: the last quantiles of an idle one repeat for ever.
func (p percentiles) quantileTerm(masked fleet.Span) Term {
	q := p.timing.Quantiles
	series := promql.Series(q.Name, p.matchers, promql.OneOf("quantile", "0.5", "0.9", "0.99"))
	warmups := p.Table.Warmups(p.index, masked, plan.SummaryWindow)
	weight := p.warm(warmups, q.Over("rate", plan.Count, p.RateWindow(), p.matchers))
	weighted := func(test string) string {
		return promql.By("sum", p.byRoute("quantile"), fmt.Sprintf("(%s %s 0) * ignoring (quantile) group_left () (%s)",
			highestCopy(p.Plan, promql.Last(series, p.GaugeWindow(false))), test, weight))
	}
	store := func(into *fleet.Timing, found promapi.Series, scale float64) {
		if quantile, err := strconv.ParseFloat(found.Labels["quantile"], 64); err == nil {
			p.Table.Add(table.Entry(&into.Quantiles, quantile), found, scale)
		}
	}
	return p.term(weighted(">=")+" / "+weighted(">= bool"), p.measure.QuantilesKey(), store, q.Scale)
}

// Buckets returns the route round's terms for the buckets of some times, which have classic ones.
func (w Writer) Buckets(measures []fleet.Measure, masked fleet.Span) (terms []Term) {
	for _, s := range w.sides() {
		for _, m := range measures {
			terms = append(terms, s.percentiles(m).bucketTerm(masked))
		}
	}
	return terms
}

// BucketReadings returns the terms that read the counters of those buckets as they stand, into some blocks.
func (w Writer) BucketReadings(measures []fleet.Measure, into *table.Blocks) (terms []Term) {
	for _, s := range w.sides() {
		for _, m := range measures {
			p, b := s.percentiles(m), s.Timings[m].Buckets
			expr := promql.By("sum", s.byRoute("le"), s.within(b.Series(plan.Bucket, p.matchers)))
			terms = append(terms, p.term(expr, m.BucketsKey(), into.AddBucket, b.Scale))
		}
	}
	return terms
}
