package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// summaryWindow is how long a summary's quantiles go on reflecting old requests.
const summaryWindow = 4 * time.Minute

// routeTerms returns the terms that sum each route over the warm hosts of a side.
func (p *Poller) routeTerms(side int, when stretch) []term {
	plan := p.plan
	by := append([]string{plan.split}, plan.app.routeLabels()...)
	warming := p.warmingHosts(side, when, 0)
	total, derived := plan.timings[fleet.TotalTime], len(plan.timings[fleet.RubyTime].minus) > 0
	var terms []term
	mean := func(t timer, part string, sign float64, match promql.Matchers, measures ...fleet.Measure) {
		expr := promql.By("sum", by, plan.warm(side, warming, t.read(part, "rate", plan.tile(), match, plan.matchers(side))))
		scale := sign * plan.step.Seconds()
		if part == "sum" {
			scale *= t.scale
		}
		var origins []string
		for _, m := range measures {
			origins = append(origins, string(m))
		}
		// A derived time shares its batch with the total, which must be stored first.
		name := map[bool]fleet.Measure{false: measures[0], true: fleet.TotalTime}[derived && measures[0] == fleet.RubyTime]
		terms = append(terms, term{expr, batch{spoken(name) + " by route", !decides(name)}, origins, func(found promapi.Series) {
			for _, m := range measures {
				if t := p.timing(side, found.Labels, m); t != nil {
					p.add(map[string]*fleet.Series{"count": t.Count, "sum": t.Sum}[part], found, scale)
				}
			}
		}})
	}
	for _, m := range []fleet.Measure{fleet.TotalTime, fleet.RubyTime, fleet.GCTime, fleet.QueueTime} {
		t := plan.timings[m]
		for _, part := range t.minus {
			mean(part, "sum", -1, total.match, m)
		}
		if t.mean.name == "" || len(t.minus) > 0 {
			continue
		}
		measures := []fleet.Measure{m}
		if m == fleet.TotalTime && derived {
			measures = append(measures, fleet.RubyTime)
		}
		mean(t.mean, "count", 1, t.match, measures...)
		mean(t.mean, "sum", 1, t.match, measures...)
		terms = append(terms, p.percentileTerms(side, when, m, by)...)
	}
	return terms
}

func decides(m fleet.Measure) bool { return m == fleet.TotalTime || m == fleet.RubyTime }

func spoken(m fleet.Measure) string { return strings.ReplaceAll(string(m), "_", " ") }

func (p *Poller) percentileTerms(side int, when stretch, m fleet.Measure, by []string) []term {
	plan, t := p.plan, p.plan.timings[m]
	routes := plan.withPercentiles
	if routes != nil && !decides(m) {
		routes = append(slices.Clone(routes), traffic{}) // a time that has no route
	}
	matchers := slices.Concat(t.match, plan.matchers(side), plan.app.matchRoutes(routes))
	store := func(add func(*fleet.Timing, promapi.Series)) func(promapi.Series) {
		return func(found promapi.Series) {
			wanted := routes == nil || slices.ContainsFunc(routes, func(r traffic) bool { return plan.app.route(r.labels) == plan.app.route(found.Labels) })
			if into := p.timing(side, found.Labels, m); into != nil && wanted {
				add(into, found)
			}
		}
	}
	name := "percentiles"
	if decides(m) {
		name = spoken(m) + " percentiles"
	}
	var terms []term
	if b := t.buckets; b.name != "" {
		series, by, add := promql.Series(b.name+"_bucket", matchers), append(slices.Clone(by), "le"), p.addBucket
		if b.native {
			series, by, add = promql.Series(b.name, matchers), by[:len(by)-1], p.addNative
		}
		expr := promql.By("sum", by, plan.warm(side, p.warmingHosts(side, when, 0), promql.Over("rate", series, plan.tile())))
		terms = append(terms, term{expr, batch{name, true}, []string{m.BucketsKey()},
			store(func(into *fleet.Timing, found promapi.Series) { add(into, found, b.scale) })})
	}
	if q := t.quantiles; q.name != "" {
		// Each series counts by its requests: the last quantiles of an idle one repeat for ever.
		quantiles := promql.Last(promql.Series(q.name, matchers, promql.OneOf("quantile", "0.5", "0.9", "0.99")), plan.fresh(false))
		weight := plan.warm(side, p.warmingHosts(side, when, summaryWindow), q.read("count", "rate", plan.tile(), matchers))
		weighted := func(test string) string {
			return promql.By("sum", append(slices.Clone(by), "quantile"), fmt.Sprintf("(%s %s 0) * ignoring (quantile) group_left () (%s)", quantiles, test, weight))
		}
		terms = append(terms, term{weighted(">=") + " / " + weighted(">= bool"), batch{name, true}, []string{m.QuantilesKey()},
			store(func(into *fleet.Timing, found promapi.Series) {
				if quantile, err := strconv.ParseFloat(found.Labels["quantile"], 64); err == nil {
					p.add(entry(&into.Quantiles, quantile), found, q.scale)
				}
			})})
	}
	return terms
}

// coldSpell is some hosts and the steps in which they were warming up.
type coldSpell struct {
	stretch
	split string
	hosts []string
}

// warmingHosts lists the warm-ups of a side within a stretch, each longer by linger.
func (p *Poller) warmingHosts(side int, when stretch, linger time.Duration) []coldSpell {
	if p.plan.Warmup <= 0 {
		return nil
	}
	var spells []coldSpell
	for _, split := range p.plan.splitValues {
		table := p.tables[split]
		for name, host := range p.group(side, split).Hosts {
			for _, start := range host.Starts {
				from, to := table.WarmupSteps(start)
				cold := stretch{max(from, when.from), min(to+table.Steps(linger), when.to)}
				if cold.empty() || !serves(host) {
					continue
				}
				i := slices.IndexFunc(spells, func(s coldSpell) bool { return s.stretch == cold && s.split == split })
				if i < 0 {
					i, spells = len(spells), append(spells, coldSpell{stretch: cold, split: split})
				}
				spells[i].hosts = append(spells[i].hosts, name)
			}
		}
	}
	slices.SortFunc(spells, func(a, b coldSpell) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.split, b.split))
	})
	return spells
}

// warm keeps the series of a side's hosts, except while they warm up. The spells
// are worked out here from each host's own series, which spares the server from
// looking back over a whole warm-up for every term.
func (p *plan) warm(side int, spells []coldSpell, expr string) string {
	expr = p.within(side, expr)
	if len(spells) == 0 {
		return expr
	}
	cold := make([]string, len(spells))
	for i, spell := range spells {
		matchers := slices.Concat(p.app.own(), p.matchers(side), promql.OneOf(p.app.hostLabel, spell.hosts...))
		if p.split != "" {
			matchers = append(matchers, promql.OneOf(p.split, spell.split)...)
		}
		hosts := promql.By("group", p.hostLabels(), promql.Over("count_over_time", p.app.total.counter("count", matchers), p.tile()))
		times := p.evaluations(spell.stretch)
		cold[i] = promql.On(hosts, "and", nil, promql.Between(times.first, times.last))
	}
	return promql.On(expr, "unless", p.hostLabels(), strings.Join(cold, " or "))
}

// extraTerms returns the user's own measures.
func (p *Poller) extraTerms(side int) []term {
	plan := p.plan
	var terms []term
	for _, m := range plan.Measures {
		if len(plan.sides) == 2 && (plan.sides[side].Metric != "" || !strings.Contains(m.Query, groupPlaceholder)) {
			p.unusable[m.Name] = "cannot tell the groups apart: its query needs $group, and the groups a label of their own"
			continue
		}
		matchers := cmp.Or(slices.Concat(plan.filter, plan.sides[side].Matchers).String(), `job=~".*"`)
		expr := "(" + strings.ReplaceAll(m.Query, groupPlaceholder, matchers) + "\n)" // the query may end in a comment
		terms = append(terms, term{expr, extraBatch, []string{m.Name}, func(found promapi.Series) {
			g := p.group(side, found.Labels[plan.split])
			if g == nil || len(found.Points) > 0 && g.Extras[m.Name].Has(p.stepOf(found.Points[len(found.Points)-1].Time)) {
				by := strings.TrimSuffix("sum by ("+plan.split+")", " by ()")
				p.unusable[m.Name] = "must give one series for each group: wrap it in " + by
				return
			}
			p.add(entry(&g.Extras, m.Name), found, 1)
		}})
	}
	return terms
}
