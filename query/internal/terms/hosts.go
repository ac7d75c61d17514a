package terms

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

func (s side) hostRate(t plan.Timer, part plan.Part) string {
	return promql.By("sum", s.hostLabels(), s.within(s.rate(t, part, s.Own())))
}

// hostTerms returns the terms for each host's requests, their time, and its failed scrapes.
func (s side) hostTerms() []Term {
	// These two terms also bring the labels by which external exporters know a host.
	aliasLabels := s.hostLabels()
	for _, signal := range s.Signals {
		if signal.External() {
			aliasLabels = append(aliasLabels, signal.Join.Ours()...)
		}
	}
	withAlias := func(expr string, signal fleet.Signal) Term {
		return Term{expr, requestBatch, func(found promapi.Series) {
			s.Table.AddToHosts(s.index, found, signal, 1)
			s.Table.AddAlias(s.index, found)
		}, nil}
	}
	reading := s.within(s.Total.Over("last_over_time", plan.Count, s.GaugeWindow(false), s.Own(), s.matchers()))
	terms := []Term{withAlias(promql.By("sum", aliasLabels, reading), fleet.Lifetime)}
	if up := s.up(); up != "" {
		// A host that crashes at boot never has a request series, and is known only by its failed scrapes.
		health := highestCopy(s.Plan, s.onHosts(promql.Over("min_over_time", up, s.Step)))
		failed := promql.By("min", aliasLabels, health) + " == 0"
		terms = append(terms, withAlias(failed, table.Down))
	}

	for _, part := range s.hostParts() {
		term := Term{Expr: s.hostRate(part.timer, part.part), Batch: timeBatch, Store: func(found promapi.Series) {
			for signal, scale := range part.into {
				s.Table.AddToHosts(s.index, found, signal, scale*s.Step.Seconds())
			}
		}}
		if part.part == plan.Count {
			term.Batch, term.origins = requestBatch, []string{string(fleet.Requests)}
		}
		terms = append(terms, term)
	}
	return terms
}

// hostPart is a rate that is added to some signals of a host, each with a scale.
type hostPart struct {
	timer plan.Timer
	part  plan.Part
	into  map[fleet.Signal]float64
}

// hostParts returns what makes up a host's requests and their time.
func (s side) hostParts() []hostPart {
	type scales = map[fleet.Signal]float64
	parts := []hostPart{{s.Total, plan.Count, scales{fleet.Requests: 1}}}
	ruby, total := s.Timings[fleet.RubyTime], scales{fleet.TotalSeconds: s.Total.Scale}
	if len(ruby.Minus) > 0 {
		total[fleet.RubySeconds] = s.Total.Scale
	} else if ruby.Mean.Exists() {
		parts = append(parts, hostPart{ruby.Mean, plan.Sum, scales{fleet.RubySeconds: ruby.Mean.Scale}})
	}
	parts = append(parts, hostPart{s.Total, plan.Sum, total})
	for _, wait := range ruby.Minus {
		into := scales{fleet.RubySeconds: -wait.Scale, fleet.Signal(wait.Name): wait.Scale}
		parts = append(parts, hostPart{wait, plan.Sum, into})
	}
	return parts
}

// up selects the health of the side's targets, or returns "" if that does not carry the side's labels.
func (s side) up() string {
	for _, up := range s.Signals {
		lacks := func(label string) bool { return !up.Example.Has(label) }
		if up.Key.Is(fleet.Up) && (s.byInfo() || !slices.ContainsFunc(s.selector.Matchers.Names(), lacks)) {
			return promql.Series(up.Metric, up.Match, s.matchersFor(up.Example))
		}
	}
	return ""
}
