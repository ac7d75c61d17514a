package query

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// early reports whether a signal is read with the hosts' own series. The others
// are read after them, as they need to know which hosts there are.
func (s signal) early() bool { return !s.outside() && s.key != fleet.CrashesKey }

func (s signal) method() string {
	kind := cmp.Or(s.Kind, s.Cause, map[fleet.Signal]string{fleet.PSS: "PSS", fleet.RSS: "RSS"}[fleet.Signal(s.key)])
	if kind == "" {
		return s.Metric
	}
	return kind + " (" + s.Metric + ")"
}

func (s signal) batch() batch {
	switch {
	case !s.early():
		return outsideBatch
	case strings.HasPrefix(string(s.key), "jit_") && s.key != profile.Key(fleet.JITEnabled), s.key.IsFact():
		return jitBatch
	}
	return processBatch
}

// signalTerms returns the terms of the early signals, or of the others.
func (p *Poller) signalTerms(early bool, when stretch) []term {
	var terms []term
	for _, s := range p.plan.signals {
		switch {
		case s.early() != early:
		case s.outside():
			terms = append(terms, p.outsideTerms(s, when)...)
		default:
			for side := range p.plan.sides {
				own := slices.Concat(s.Match.Names(), s.from.Process.ID)
				expr := p.plan.signalExpr(s, p.plan.matchersFor(side, s.example, own...), p.plan.hostLabels(), func(expr string) string {
					return p.plan.within(side, expr)
				})
				terms = append(terms, term{expr, s.batch(), []string{string(s.key)}, func(found promapi.Series) {
					for _, host := range p.hosts(side, found.Labels) {
						p.add(s.series(host, found.Labels), found, p.plan.scale(s))
					}
				}})
			}
		}
	}
	return terms
}

// outsideTerms reads another exporter, whose series rarely carry the group label.
// The join is made here and not in PromQL, where it would read every request series again.
func (p *Poller) outsideTerms(s signal, when stretch) []term {
	var sets []map[string]string
	index := map[string][]*identity{}
	for _, id := range p.identitiesIn(when) {
		key := s.join.ourKey(id.labels)
		sets, index[key] = append(sets, id.labels), append(index[key], id)
	}
	if len(sets) == 0 {
		return nil
	}
	split := p.plan.split
	// A label that names a fleet means the same to every exporter; job does not.
	fleets := p.plan.filter.Keep(func(label string) bool { return slices.Contains(fleetLabels, label) && s.example.has(label) })
	expr := p.plan.signalExpr(s, slices.Concat(s.join.near(sets), fleets), append(s.join.theirs(), split), func(expr string) string { return expr })
	return []term{{expr, s.batch(), []string{string(s.key)}, func(found promapi.Series) {
		owners := slices.DeleteFunc(slices.Clone(index[s.join.theirKey(found.Labels)]), func(id *identity) bool {
			return found.Labels[split] != "" && found.Labels[split] != id.labels[split]
		})
		for _, point := range found.Points {
			step := p.stepOf(point.Time)
			if host := owner(owners, step); host != nil {
				accumulate(s.series(host, found.Labels), step, point.Value*p.plan.scale(s))
			}
		}
	}}}
}

// owner returns the host that was last seen by a step, and one that serves before
// one that is only down. If several tie, they share a machine, and its figures
// belong to none of them.
func owner(candidates []*identity, step int64) *fleet.Host {
	var found *fleet.Host
	best := int64(-1)
	for _, id := range candidates {
		_, seen, ok := id.seen.Last(step-absence, step+1)
		if !ok {
			continue
		}
		rank := 2 * (seen - step + absence)
		if id.host.Signals[fleet.Lifetime].Has(seen) {
			rank++
		}
		if rank > best {
			found, best = id.host, rank
		} else if rank == best && found != id.host {
			found = nil
		}
	}
	return found
}

// series returns the place for a signal's values in a host.
func (s signal) series(host *fleet.Host, labels map[string]string) *fleet.Series {
	if s.key == fleet.CrashesKey {
		return entry(&host.Crashes, cmp.Or(s.Cause, labels[s.Label]))
	}
	if s.key.OfHost() {
		return entry(&host.Signals, fleet.Signal(s.key))
	}
	var parts []string
	for _, name := range s.from.Process.ID {
		if labels[name] != "" {
			parts = append(parts, labels[name])
		}
	}
	id := strings.Join(parts, "/")
	process := entry(&host.Processes, id)
	process.ID = id
	process.Master = process.Master || len(s.from.Process.Master) > 0 && s.from.Process.Master.Match(labels)
	if s.key.IsFact() {
		return entry(&process.Facts, fleet.Fact{Name: string(s.key), Value: labels[s.Label]})
	}
	return entry(&process.Signals, fleet.Signal(s.key))
}

func (s signal) isCPU() bool {
	return s.key == profile.Key(fleet.CPU) || s.key == profile.Key(fleet.HostCPU)
}

func (p *plan) scale(s signal) float64 {
	if s.isCPU() {
		return cmp.Or(s.Scale, 1) * p.step.Seconds()
	}
	return cmp.Or(s.Scale, 1)
}

// signalExpr writes a signal by host, or by host and process. Each series that it reads passes through keep.
func (p *plan) signalExpr(s signal, matchers promql.Matchers, by []string, keep func(string) string) string {
	series := func(metric string, match promql.Matchers) string { return promql.Series(metric, match, matchers) }
	fresh := p.fresh(s.outside())
	by = append(by, s.Label)
	if !s.key.OfHost() {
		by = slices.Concat(by, s.from.Process.ID, s.from.Process.Master.Names())
	}
	// The same container may be scraped twice, so parts are merged before they are summed.
	total := func(expr string) string {
		if len(s.from.Parts) > 0 {
			return promql.By("sum", by, promql.By("max", slices.Concat(by, s.from.Parts), keep(expr)))
		}
		if s.isCPU() || s.key == fleet.CrashesKey {
			return promql.By("sum", by, keep(expr))
		}
		return promql.By("max", by, keep(expr))
	}
	own := series(s.Metric, s.Match)
	switch key := fleet.Signal(s.key); {
	case s.isCPU() && !s.Rate:
		window := p.tile()
		if s.outside() {
			window = max(window, fresh)
		}
		return total(promql.Over("rate", own, window))
	case s.key == fleet.CrashesKey || key == fleet.Restarts:
		events := total(p.events(s, own, series(s.When.Metric, s.When.Matchers), by))
		if key == fleet.Restarts && s.Witness == "" {
			// Its zeros show that the orchestrator still reports.
			return promql.On(events, "and", by, total(promql.Last(own, fresh)))
		}
		return events + " > 0"
	case key == fleet.Up:
		return total(promql.Over("min_over_time", own, p.step))
	case key == fleet.Age:
		return "time() - " + total(promql.Last(own, fresh))
	case s.Minus != "":
		return total(promql.Last(own, fresh)) + " - " + total(promql.Last(series(s.Minus, nil), fresh))
	case s.Per != "":
		return total(promql.Last(own, fresh)) + " / " + total(promql.Last(series(s.Per, nil), fresh))
	case key == fleet.RSS || key == fleet.PSS || key == fleet.HostMemory || key == fleet.MemoryLimit:
		return total(promql.Last(own, fresh)) + " > 0" // 0 stands for unreadable or unlimited
	}
	return total(promql.Last(own, fresh))
}

// events writes the rises of a counter, while its condition holds if it has one.
func (p *plan) events(s signal, counter, condition string, by []string) string {
	if s.Witness != "" {
		// Only a short memory lets an expired counter be born again.
		return promql.Increase(counter, "", p.step, max(p.step, p.fresh(true)*3/5), true)
	}
	rises := promql.Increase(counter, "", p.step, absence*max(p.step, p.fresh(s.outside())*2/5), false)
	if s.When.Metric == "" {
		return rises
	}
	test := " > 0"
	if s.When.Equals != nil {
		test = " == " + promql.Number(*s.When.Equals)
	}
	return promql.On(rises, "and", slices.Concat(by, s.from.Parts), promql.Last(condition, p.fresh(s.outside()))+test)
}
