package terms

import (
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/promapi"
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
			s.table.AddToHosts(s.index, found, signal, 1)
			s.table.AddAlias(s.index, found)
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

	// perStep adds a rate to some signals, each with a scale.
	type scales = map[fleet.Signal]float64
	perStep := func(t plan.Timer, part plan.Part, batch Batch, into scales, origins ...string) {
		terms = append(terms, Term{s.hostRate(t, part), batch, func(found promapi.Series) {
			for signal, scale := range into {
				s.table.AddToHosts(s.index, found, signal, scale*s.Step.Seconds())
			}
		}, origins})
	}
	perStep(s.Total, plan.Count, requestBatch, scales{fleet.Requests: 1}, string(fleet.Requests))
	ruby, total := s.Timings[fleet.RubyTime], scales{fleet.TotalSeconds: s.Total.Scale}
	if len(ruby.Minus) > 0 {
		total[fleet.RubySeconds] = s.Total.Scale
	} else if ruby.Mean.Exists() {
		perStep(ruby.Mean, plan.Sum, timeBatch, scales{fleet.RubySeconds: ruby.Mean.Scale})
	}
	perStep(s.Total, plan.Sum, timeBatch, total)
	for _, wait := range ruby.Minus {
		perStep(wait, plan.Sum, timeBatch, scales{fleet.RubySeconds: -wait.Scale, fleet.Signal(wait.Name): wait.Scale})
	}
	return terms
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

// statusTerms count errors exactly. A rate would miss the error with which each
// series first appears, and so flatter a fresh candidate against an old baseline.
func (s side) statusTerms() []Term {
	if s.Responses == nil {
		return nil
	}
	described := s.Workload.Responses
	failed, matchers := described.Errors.Rename(s.Spell), slices.Concat(s.Own(), s.matchers())
	all, errors, reading := s.rate(s.Total, plan.Count, s.Own()), s.Total.Series(plan.Count, matchers, failed), ""
	if described.Metric != "" {
		matchers = slices.Concat(s.matchersFor(s.Responses), described.Match.Rename(s.Spell))
		all = promql.Over("rate", promql.Series(s.Metric(described.Metric), matchers), s.RateWindow())
		errors = promql.Series(s.Metric(described.Metric), matchers, failed)
	} else if s.Total.Native {
		reading = "histogram_count"
	}
	count := func(expr string, signal fleet.Signal, scale float64) Term {
		store := func(found promapi.Series) { s.table.AddToHosts(s.index, found, signal, scale) }
		return Term{promql.By("sum", s.hostLabels(), s.within(expr)), statusBatch, store, []string{string(signal)}}
	}
	countErrors := func(series, reading string) Term {
		return count(increase(s.Plan, series, reading, plan.MaxScrapeGap*s.Step, true), fleet.Errors, 1)
	}
	terms := []Term{count(all, fleet.Responses, s.Step.Seconds())}
	if len(failed) > 0 {
		terms = append(terms, countErrors(errors, reading))
	}
	if described.Failures != "" {
		terms = append(terms, countErrors(promql.Series(s.Metric(described.Failures), matchers), ""))
	}
	return terms
}
