package query

import (
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// term is one expression and the place for its answer.
type term struct {
	expr    string
	batch   batch
	origins []string // the keys in Snapshot.Origins that it contributes to
	store   func(promapi.Series)
}

// batch names the terms that travel in one query. Their number follows the
// measures, never the routes or hosts.
type batch struct {
	name     string
	optional bool // the verdict can do without it
}

var (
	requestBatch = batch{name: "requests by host"}
	timeBatch    = batch{name: "times by host"}
	statusBatch  = batch{name: "errors"}
	processBatch = batch{name: "memory and CPU"}
	jitBatch     = batch{name: "JIT statistics", optional: true}
	outsideBatch = batch{name: "crashes and containers"}
	extraBatch   = batch{name: "extra measures", optional: true}
)

// tile is the range over which rates are taken. With one scrape more than a step,
// neighbouring steps meet without overlapping.
func (p *plan) tile() time.Duration { return p.step + p.scrape }

// fresh is how long a gauge's sample counts: a series ends after two missed
// scrapes. Another exporter's interval is not known, and is taken as a minute at least.
func (p *plan) fresh(outside bool) time.Duration {
	if outside {
		return max(p.scrape, time.Minute) * 5 / 2
	}
	return p.scrape * 5 / 2
}

// bridged is the longest gap in scrapes across which events are still counted.
const bridged = 5

// matchers returns what selects one side's request series.
func (p *plan) matchers(side int) promql.Matchers {
	if p.sides[side].Metric != "" {
		return p.scope
	}
	return slices.Concat(p.scope, p.sides[side].Matchers)
}

// matchersFor returns those of a side's matchers that another metric of the same targets can meet.
func (p *plan) matchersFor(side int, example labelSet, except ...string) promql.Matchers {
	return p.matchers(side).Keep(func(label string) bool {
		return !slices.Contains(except, label) && example.has(label)
	})
}

// within keeps the series of one side's hosts, when an info metric defines the side.
func (p *plan) within(side int, expr string) string {
	if p.sides[side].Metric == "" {
		return expr
	}
	expr = p.joinInfo(expr, "and", p.sides[side].Selector)
	if side == 0 && p.sides[1].Metric != "" {
		expr = p.joinInfo(expr, "unless", p.sides[1].Selector)
	}
	return expr
}

func (p *plan) joinInfo(expr, operator string, s promql.Selector) string {
	way := p.app.joins[s.Metric]
	_, sameTarget := way["job"]
	shared := p.scope.Keep(func(label string) bool { return way[label] == label })
	info := promql.Last(promql.Series(s.Metric, s.Matchers, shared), max(p.tile(), p.fresh(!sameTarget)))
	if s.Equals != nil {
		info = promql.By("max", way.theirs(), info) + " == " + promql.Number(*s.Equals)
	} else {
		info += " > 0" // a client that cannot withdraw a series sets it to 0
	}
	return promql.On(expr, operator, way.ours(), way.asOurs(info))
}

func (p *plan) hostLabels() []string { return []string{p.split, p.app.hostLabel} }

func (p *plan) hostRate(side int, t timer, part string) string {
	return promql.By("sum", p.hostLabels(), p.within(side, t.read(part, "rate", p.tile(), p.app.own(), p.matchers(side))))
}

// hostTerms returns the terms that follow each host, warm-up included.
func (p *Poller) hostTerms(side int) []term {
	plan := p.plan
	total, ruby := plan.timings[fleet.TotalTime], plan.timings[fleet.RubyTime]
	rate := func(t timer, part string) string { return plan.hostRate(side, t, part) }
	into := func(scale float64, signals ...fleet.Signal) func(promapi.Series) {
		return func(found promapi.Series) {
			for _, signal := range signals {
				p.addToHosts(side, found, signal, scale*plan.step.Seconds())
			}
		}
	}

	// The counters' reading also brings the labels by which other exporters know a host.
	identifying := plan.hostLabels()
	for _, s := range plan.signals {
		if s.outside() {
			identifying = append(identifying, s.join.ours()...)
		}
	}
	reading := plan.within(side, total.mean.read("count", "last_over_time", plan.fresh(false), total.match, plan.matchers(side)))
	terms := []term{
		{promql.By("sum", identifying, reading), requestBatch, nil, func(found promapi.Series) { p.identify(side, found, fleet.Lifetime) }},
		{rate(total.mean, "count"), requestBatch, []string{string(fleet.Requests)}, into(1, fleet.Requests)},
	}
	if up := plan.upOf(side); up != "" {
		// A host that crashes at boot never has a request series, and is known only by its failed scrapes.
		failed := promql.By("min", identifying, plan.within(side, promql.Over("min_over_time", up, plan.step))) + " == 0"
		terms = append(terms, term{failed, requestBatch, nil, func(found promapi.Series) { p.identify(side, found, down) }})
	}
	if len(ruby.minus) > 0 {
		terms = append(terms, term{rate(total.mean, "sum"), timeBatch, nil, into(total.mean.scale, fleet.TotalSeconds, fleet.RubySeconds)})
		for _, part := range ruby.minus {
			terms = append(terms, term{rate(part, "sum"), timeBatch, nil, func(found promapi.Series) {
				into(-part.scale, fleet.RubySeconds)(found)
				into(part.scale, fleet.Signal(part.name))(found)
			}})
		}
	} else {
		terms = append(terms, term{rate(total.mean, "sum"), timeBatch, nil, into(total.mean.scale, fleet.TotalSeconds)})
		if ruby.mean.name != "" {
			terms = append(terms, term{rate(ruby.mean, "sum"), timeBatch, nil, into(ruby.mean.scale, fleet.RubySeconds)})
		}
	}
	return append(terms, p.statusTerms(side)...)
}

// down is a host's signal in the steps in which it is known to be a side's, and failed a scrape.
const down fleet.Signal = "down"

// upOf selects the health of a side's targets, or returns "" if that does not carry the side's labels.
func (p *plan) upOf(side int) string {
	i := slices.IndexFunc(p.signals, func(s signal) bool { return s.key == profile.Key(fleet.Up) })
	if i < 0 {
		return ""
	}
	up := p.signals[i]
	if p.sides[side].Metric == "" && slices.ContainsFunc(p.sides[side].Matchers.Names(), func(label string) bool { return !up.example.has(label) }) {
		return ""
	}
	return promql.Series(up.Metric, up.Match, p.matchersFor(side, up.example))
}

// statusTerms count errors exactly. A rate would miss the error with which each
// series first appears, and so flatter a fresh candidate against an old baseline.
func (p *Poller) statusTerms(side int) []term {
	plan := p.plan
	if plan.responses == nil {
		return nil
	}
	described, total := plan.app.workload.Responses, plan.app.total
	failed := described.Errors.Rename(plan.app.spell)
	matchers := slices.Concat(plan.app.own(), plan.matchers(side))
	all, errors := total.read("count", "rate", plan.tile(), matchers), total.counter("count", matchers, failed)
	if described.Metric != "" {
		matchers = slices.Concat(plan.matchersFor(side, plan.responses), described.Match.Rename(plan.app.spell))
		name := plan.app.metric(described.Metric)
		all, errors = promql.Over("rate", promql.Series(name, matchers), plan.tile()), promql.Series(name, matchers, failed)
	}
	count := func(expr string, signal fleet.Signal, scale float64) term {
		return term{promql.By("sum", plan.hostLabels(), plan.within(side, expr)), statusBatch, []string{string(signal)},
			func(found promapi.Series) { p.addToHosts(side, found, signal, scale) }}
	}
	terms := []term{count(all, fleet.Responses, plan.step.Seconds())}
	if len(failed) > 0 {
		reading := ""
		if total.native && described.Metric == "" {
			reading = "histogram_count"
		}
		terms = append(terms, count(promql.Increase(errors, reading, plan.step, bridged*plan.step, true), fleet.Errors, 1))
	}
	if described.Failures != "" {
		series := promql.Series(plan.app.metric(described.Failures), matchers)
		terms = append(terms, count(promql.Increase(series, "", plan.step, bridged*plan.step, true), fleet.Errors, 1))
	}
	return terms
}
