package terms

import (
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// Latest returns the terms that fill each host's Latest, for one instant in the
// unfinished step. For the most part they have no series while all is well.
func (w Writer) Latest(at time.Time) []Term {
	step := at.UnixNano() / int64(w.Step)
	// The events of a plan whose step is the time so far are those that no whole step holds.
	soFar := w
	soFar.Plan = new(*w.Plan)
	soFar.Step = at.Sub(time.Unix(0, step*int64(w.Step)))

	var terms []Term
	for _, s := range w.sides() {
		terms = append(terms, s.failedScrapes()...)
		if soFar.Step > 0 {
			terms = append(terms, w.restart(s, at, step))
		}
	}
	for _, signal := range w.Signals {
		if signal.Key.Is(fleet.CrashesKey, fleet.Restarts) && soFar.Step > 0 {
			terms = append(terms, w.latestEvents(soFar, signal, step)...)
		}
	}
	return terms
}

// latestEvents returns the terms for the crashes or restarts in the unfinished step, whose length is soFar's.
func (w Writer) latestEvents(soFar Writer, signal plan.Signal, step int64) (terms []Term) {
	note := func(host *fleet.Host, of half, events float64) {
		switch {
		case signal.Key.Is(fleet.Restarts):
			host.Latest.Restarted = host.Latest.Restarted || events > 0
		case of == eitherHalf:
			host.Latest.UnlabelledCrashes += events
		default:
			host.Latest.Crashes += events
		}
	}
	if signal.External() {
		expr, aliasesOf := soFar.externalExpr(signal, fleet.Between(step-1, step))
		if expr == "" {
			return nil
		}
		return []Term{{Expr: expr + " > 0", Store: func(found promapi.Series) {
			hosts, half := externalOwners(signal, aliasesOf(found.Labels), step)
			for _, host := range hosts {
				note(host, half, batch.Value(found))
			}
		}}}
	}
	for _, s := range w.sides() {
		terms = append(terms, Term{Expr: soFar.sideExpr(s, signal), Store: func(found promapi.Series) {
			if half := w.halfOf(s, signal, found.Labels); half.keeps(s.index, signal) {
				for _, host := range s.knownHosts(found.Labels) {
					note(host, half, batch.Value(found))
				}
			}
		}})
	}
	return terms
}

// knownHosts returns the side's hosts that a series describes, if the table has them.
func (s side) knownHosts(labels plan.Labels) (hosts []*fleet.Host) {
	for _, split := range s.SplitValues {
		host := s.Table.Group(s.index, split).Hosts[labels[s.HostLabel]]
		if host != nil && (labels[s.Split] == split || !labels.Has(s.Split)) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// ofKnownHosts makes a term whose values go to the side's hosts, if the table has them.
func (s side) ofKnownHosts(expr string, note func(*fleet.Host, float64)) Term {
	return Term{Expr: expr, Store: func(found promapi.Series) {
		for _, host := range s.knownHosts(found.Labels) {
			note(host, batch.Value(found))
		}
	}}
}

// failedScrapes does without an info metric that defines the side, since a host that is down has none.
func (s side) failedScrapes() []Term {
	up := s.up()
	if up == "" {
		return nil
	}
	failed := func(expr string, scrapes int) Term {
		return s.ofKnownHosts(promql.By("min", s.hostLabels(), expr)+" == 0", func(host *fleet.Host, _ float64) {
			host.Latest.FailedScrapes = max(host.Latest.FailedScrapes, scrapes)
		})
	}
	window := 2 * s.Scrape
	both := promql.Over("max_over_time", up, window) + " and " + promql.Over("count_over_time", up, window) + " > 1"
	return []Term{failed(promql.Last(up, s.GaugeWindow(false)), 1), failed(both, 2)}
}

// restart tells a start as the table does: by the age of a host's oldest process if
// that is exported, and else by a fall of its request counters.
func (w Writer) restart(s side, at time.Time, step int64) Term {
	byHost := func(key fleet.Signal) string {
		i := slices.IndexFunc(w.Signals, func(signal plan.Signal) bool { return signal.Key.Is(key) && !signal.External() })
		if i < 0 {
			return ""
		}
		return promql.By("max", s.hostLabels(), w.sideExpr(s, w.Signals[i]))
	}
	age := byHost(fleet.Age)
	if age == "" {
		reading := s.within(s.Total.Over("last_over_time", plan.Count, s.GaugeWindow(false), s.Own(), s.matchers()))
		return s.ofKnownHosts(promql.By("sum", s.hostLabels(), reading), func(host *fleet.Host, now float64) {
			// A host whose scrapes fail loses its series one by one, which is no restart.
			fell := now < host.Signals[fleet.Lifetime].At(step-1)/2 && host.Latest.FailedScrapes == 0
			host.Latest.Restarted = host.Latest.Restarted || fell
		})
	}
	young := fmt.Sprintf("%s < %.0f", age, (s.Step + s.GaugeWindow(false)).Seconds())
	if generation := byHost(fleet.Generation); generation != "" {
		young = promql.On(young, "unless", s.hostLabels(), generation+" > 0") // a refork is no start
	}
	return s.ofKnownHosts(young, func(host *fleet.Host, seconds float64) {
		started := at.Add(-time.Duration(seconds * float64(time.Second)))
		known := func(start fleet.Start) bool { return start.Time.Sub(started).Abs() <= 2*time.Second }
		served := !host.Signals[fleet.Lifetime].Empty()
		host.Latest.Restarted = host.Latest.Restarted || served && !slices.ContainsFunc(host.Starts, known)
	})
}
