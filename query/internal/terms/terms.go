// Package terms writes the PromQL of a poll. Each expression comes with the function
// that stores its answer in the table.
package terms

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// Term is one expression and the place for its answer.
type Term struct {
	Expr    string
	Batch   Batch
	Store   func(promapi.Series)
	origins []string // the keys in Snapshot.Origins that it contributes to
}

// IsDetail reports whether the term is for a figure that is only shown.
func (t Term) IsDetail(p *plan.Plan) bool { return len(t.origins) == 1 && p.IsDetail(t.origins[0]) }

// Exprs returns the expression of each term.
func Exprs(terms []Term) []string {
	exprs := make([]string, len(terms))
	for i, t := range terms {
		exprs[i] = t.Expr
	}
	return exprs
}

// Batch names the terms that travel in one query. Their number follows the
// measures, never the routes or hosts.
type Batch struct {
	Name     string
	Optional bool // the other figures can be shown without it, though they cannot pass
	Buckets  bool // it holds classic buckets, which old steps may have from BucketReadings instead
}

var (
	requestBatch  = Batch{Name: "requests by host"}
	timeBatch     = Batch{Name: "times by host"}
	statusBatch   = Batch{Name: "errors"}
	processBatch  = Batch{Name: "memory and CPU"}
	jitBatch      = Batch{Name: "JIT statistics", Optional: true}
	externalBatch = Batch{Name: "crashes and containers"}
	extraBatch    = Batch{Name: "extra measures", Optional: true}
)

// IsExtra reports whether the batch holds the user's own measures, which alone may fail and leave a pass.
func (b Batch) IsExtra() bool { return b == extraBatch }

// Writer writes the terms of a plan, for what a table knows of the hosts so far.
type Writer struct {
	*plan.Plan
	Table    *table.Table
	Unusable map[string]string // receives why an extra measure cannot be used, by its name
}

// HostRound returns the terms that follow each host, warm-up included.
func (w Writer) HostRound() []Term {
	var terms []Term
	for _, s := range w.sides() {
		terms = slices.Concat(terms, s.hostTerms(), s.leftOutTerms(), s.statusTerms(), s.unreadTerms())
		terms = slices.Concat(terms, s.queueTerms(), s.revisionTerms(), s.brokenTerms())
		terms = append(terms, s.jumpTerm())
	}
	return append(terms, w.signalTerms(table.HostRound, fleet.Span{})...)
}

// RouteRound returns the other terms of some steps. They leave out the warm-ups that lie within masked.
func (w Writer) RouteRound(steps, masked fleet.Span) []Term {
	var terms []Term
	for _, s := range w.sides() {
		terms = slices.Concat(terms, s.routeTerms(steps, masked), s.extraTerms())
	}
	return append(terms, w.signalTerms(table.RouteRound, steps)...)
}

// TooManyWarmups reports whether leaving out the warm-ups within some steps makes a query's text too long.
func (w Writer) TooManyWarmups(steps fleet.Span) bool {
	return slices.ContainsFunc(w.sides(), func(s side) bool {
		return len(w.Table.Warmups(s.index, steps, plan.SummaryWindow)) > 8
	})
}

// side writes the terms of one group.
type side struct {
	Writer
	index    int
	selector promql.Selector
}

func (w Writer) sides() []side {
	sides := make([]side, len(w.Sides))
	for i := range sides {
		sides[i] = side{w, i, w.Sides[i].Selector}
	}
	return sides
}

// byInfo reports whether an info metric defines the side, and not labels of the request metrics.
func (s side) byInfo() bool { return s.selector.Metric != "" }

// matchers returns what selects the side's request series.
func (s side) matchers() promql.Matchers {
	if s.byInfo() {
		return s.Scope
	}
	return slices.Concat(s.Scope, s.selector.Matchers)
}

// matchersFor returns those of the side's matchers that another metric of the same targets can meet.
func (s side) matchersFor(example plan.Labels, except ...string) promql.Matchers {
	return s.matchers().Keep(func(label string) bool { return !slices.Contains(except, label) && example.Has(label) })
}

// within keeps one copy of each series of the side's hosts, so that they can be summed.
func (s side) within(expr string) string { return s.once(s.onHosts(expr)) }

// onHosts keeps the series of the side's hosts, when an info metric defines the side.
func (s side) onHosts(expr string) string {
	if !s.byInfo() {
		return expr
	}
	expr = joinInfo(s.Plan, expr, "and", s.selector)
	for _, candidate := range s.Sides[1:] {
		if s.index == 0 && candidate.Metric != "" {
			expr = joinInfo(s.Plan, expr, "unless", candidate.Selector)
		}
	}
	return expr
}

func joinInfo(p *plan.Plan, expr, operator string, s promql.Selector) string {
	join := maps.Clone(p.InfoJoins[s.Metric])
	shared := p.Scope.Keep(func(label string) bool { return join[label] == label })
	window := max(p.RateWindow(), p.GaugeWindow(!join.SameTarget()))
	maps.DeleteFunc(join, func(_, ours string) bool { return slices.Contains(p.Copies, ours) })
	info := promql.Last(promql.Series(s.Metric, s.Matchers, shared), window)
	if s.Equals != nil {
		info = promql.By("max", join.Theirs(), info) + " == " + promql.Number(*s.Equals)
	} else {
		info += " > 0" // a client that cannot withdraw a series sets it to 0
	}
	return promql.On(expr, operator, join.Ours(), join.AsOurs(info))
}

func (s side) hostLabels() []string { return []string{s.Split, s.HostLabel} }
