package terms

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
	"jitdash/query/internal/table"
)

// signalTerms returns the terms of one round's signals: memory, CPU, crashes, JIT statistics and the like.
func (w Writer) signalTerms(round table.Round, steps fleet.Span) []Term {
	var terms []Term
	for _, signal := range w.Signals {
		switch {
		case signal.NeedsHosts() != (round == table.RouteRound):
		case signal.External():
			terms = append(terms, w.externalTerms(signal, steps)...)
		default:
			for _, s := range w.sides() {
				terms = append(terms, w.ownTerm(s, signal))
				if signal.Key.Is(fleet.PSS) && len(w.HalfLabels) > 0 && len(signal.Profile.Process.Master) > 0 {
					terms = append(terms, w.ownTerm(s, w.ofSharedMasters(signal)))
				}
			}
		}
	}
	return terms
}

// ofSharedMasters narrows a signal to the masters that name neither half of their workers, and so belong to both.
func (w Writer) ofSharedMasters(signal plan.Signal) plan.Signal {
	signal.Match = slices.Concat(signal.Match, signal.Profile.Process.Master)
	for _, label := range w.HalfLabels {
		signal.Match = append(signal.Match, promql.OneOf(label, "")...)
	}
	return signal
}

// ownTerm reads a signal of the application's own, for one side.
func (w Writer) ownTerm(s side, signal plan.Signal) Term {
	return Term{w.sideExpr(s, signal), batchOf(signal), func(found promapi.Series) {
		half := w.halfOf(s, signal, found.Labels)
		if !half.keeps(s.index, signal) {
			return
		}
		for _, host := range w.Table.HostsOf(s.index, found.Labels) {
			found := w.withoutOldCrashes(signal, host, found)
			for _, place := range placesOf(signal, host, half, found.Labels) {
				w.Table.Add(place, found, w.scale(signal))
			}
		}
	}, []string{string(signal.Key)}}
}

// counts reports whether the crashes with which a counter first appears are new, and not of unknown age. They are
// new if the host has just started, or if its own exporter was already being scraped.
func (w Writer) counts(s plan.Signal, host *fleet.Host, step int64) bool {
	if !s.FirstValue {
		return true
	}
	halves := []*fleet.Host{host}
	if len(w.HalfLabels) > 0 {
		halves = w.Table.HostsNamed(host.Name) // a half that has served nothing shows neither
	}
	return slices.ContainsFunc(halves, func(half *fleet.Host) bool { return w.isNewAt(s, half, step) })
}

func (w Writer) isNewAt(s plan.Signal, host *fleet.Host, step int64) bool {
	_, _, scraped := host.Signals[fleet.Lifetime].Last(step-fleet.CurrentSteps, step)
	return scraped && !s.External() || slices.ContainsFunc(host.Starts, func(start fleet.Start) bool {
		recent := fleet.Between(step-plan.MaxAbsence, step+fleet.CurrentSteps).Holds(w.StepOf(start.Time.UnixMilli()))
		return recent && (!start.Restart || !s.External())
	})
}

func (w Writer) withoutOldCrashes(s plan.Signal, host *fleet.Host, found promapi.Series) promapi.Series {
	if s.FirstValue {
		past := func(p promapi.Point) bool { return !w.counts(s, host, w.StepOf(p.Time)) }
		found.Points = slices.DeleteFunc(slices.Clone(found.Points), past)
	}
	return found
}

// sideExpr writes a signal of the application's own, for one side.
func (w Writer) sideExpr(s side, signal plan.Signal) string {
	halves := w.halfLabelsOf(signal)
	matchers := s.matchersFor(signal.Example, slices.Concat(signal.Match.Names(), signal.Profile.Process.ID, halves)...)
	return w.signalExpr(signal, matchers, slices.Concat(s.hostLabels(), halves), s.onHosts)
}

func batchOf(s plan.Signal) Batch {
	switch {
	case s.NeedsHosts():
		return externalBatch
	case strings.HasPrefix(string(s.Key), "jit_") && !s.Key.Is(fleet.JITEnabled), s.Key.IsFact():
		return jitBatch
	}
	return processBatch
}

// externalTerms reads another exporter, whose series rarely carry the group label.
// The join is made here and not in PromQL, where it would read every request series again.
func (w Writer) externalTerms(s plan.Signal, steps fleet.Span) []Term {
	expr, ownersOf := w.externalExpr(s, steps)
	if expr == "" {
		return nil
	}
	return []Term{{expr, externalBatch, func(found promapi.Series) {
		aliases := ownersOf(found.Labels)
		for _, point := range found.Points {
			step := w.StepOf(point.Time)
			hosts, half := externalOwners(s, aliases, step)
			for _, host := range hosts {
				if !w.counts(s, host, step) {
					continue
				}
				for _, place := range placesOf(s, host, half, found.Labels) {
					table.Accumulate(place, step, point.Value*w.scale(s))
				}
			}
		}
	}, []string{string(s.Key)}}}
}

// placesOf returns the series to which a signal's values are added. A container's use
// is also part of its host's; what its limit means for the host is settled later.
func placesOf(s plan.Signal, host *fleet.Host, of half, labels plan.Labels) []*fleet.Series {
	name := labels.Join(s.Profile.Parts, "/")
	if !s.ByContainer() || name == "" {
		return []*fleet.Series{placeOf(s, host, of, labels)}
	}
	c := table.Entry(&host.Containers, name)
	if c.Memory == nil {
		c.Memory, c.Limit = &fleet.Series{}, &fleet.Series{}
	}
	if s.Key.Is(fleet.MemoryLimit) {
		return []*fleet.Series{c.Limit}
	}
	return []*fleet.Series{c.Memory, placeOf(s, host, of, labels)}
}

// externalExpr writes another exporter's signal for the hosts of some steps, or "" if
// there are none. Its function returns the hosts that a series of the reply could belong to.
func (w Writer) externalExpr(s plan.Signal, steps fleet.Span) (string, func(plan.Labels) []*table.Alias) {
	var hosts []plan.Labels
	byKey := map[string][]*table.Alias{}
	for _, alias := range w.Table.Aliases(steps) {
		key := s.Join.OurKey(alias.Labels)
		hosts, byKey[key] = append(hosts, alias.Labels), append(byKey[key], alias)
	}
	if len(hosts) == 0 {
		return "", nil
	}
	matchers := slices.Concat(s.Join.Near(hosts), w.Fleet.Keep(s.Example.Has))
	expr := w.signalExpr(s, matchers, append(s.Join.Theirs(), w.Split), func(expr string) string { return expr })
	return expr, func(labels plan.Labels) []*table.Alias {
		return slices.DeleteFunc(slices.Clone(byKey[s.Join.TheirKey(labels)]), func(alias *table.Alias) bool {
			return labels.Has(w.Split) && labels[w.Split] != alias.Labels[w.Split]
		})
	}
}

// placeOf returns the series that holds a signal's values in a host.
func placeOf(s plan.Signal, host *fleet.Host, of half, labels plan.Labels) *fleet.Series {
	if s.Key == fleet.CrashesKey && of == eitherHalf {
		return table.Entry(&host.UnlabelledCrashes, cmp.Or(s.Cause, labels[s.Label]))
	}
	if s.Key == fleet.CrashesKey {
		return table.Entry(&host.Crashes, cmp.Or(s.Cause, labels[s.Label]))
	}
	if s.Key.OfHost() {
		return table.Entry(&host.Signals, fleet.Signal(s.Key))
	}
	id, master := labels.Join(s.Profile.Process.ID, "/"), s.Profile.Process.Master
	key, isMaster := id, len(master) > 0 && master.Match(labels)
	if role := labels.Join(master.Names(), "/"); isMaster && role != id {
		key += "/" + role // a supervisor may have the same number as one of its workers
	}
	process := table.Entry(&host.Processes, key)
	process.ID, process.Master = id, isMaster
	if s.Key.IsFact() {
		return table.Entry(&process.Facts, fleet.Fact{Name: string(s.Key), Value: labels[s.Label]})
	}
	return table.Entry(&process.Signals, fleet.Signal(s.Key))
}

func (w Writer) scale(s plan.Signal) float64 {
	if s.IsCPU() {
		return cmp.Or(float64(s.Scale), 1) * w.Step.Seconds()
	}
	return cmp.Or(float64(s.Scale), 1)
}

// signalExpr writes a signal by host, or by host and process. Each series that it reads passes through keep.
func (w Writer) signalExpr(s plan.Signal, matchers promql.Matchers, by []string, keep func(string) string) string {
	by = append(by, s.Label)
	if !s.Key.OfHost() {
		by = slices.Concat(by, s.Profile.Process.ID, s.Profile.Process.Master.Names())
	}
	// The same container may be scraped twice, so parts are merged before they are summed.
	total := func(expr string) string {
		switch eachPart := promql.By("max", slices.Concat(by, s.Profile.Parts), keep(expr)); {
		case s.ByContainer():
			return eachPart
		case len(s.Profile.Parts) > 0:
			return promql.By("sum", by, eachPart)
		case s.IsCPU() && len(w.Copies) > 0:
			return promql.By("sum", by, promql.Without("avg", w.Copies, keep(expr)))
		case s.IsCPU() || s.Key == fleet.CrashesKey:
			return promql.By("sum", by, keep(expr))
		}
		return promql.By("max", by, keep(expr))
	}
	gauge := func(series string) string { return total(promql.Last(series, w.GaugeWindow(s.External()))) }
	own := promql.Series(s.Metric, s.Match, matchers)
	switch {
	case s.IsCPU() && !s.Rate && s.External():
		return total(promql.Over("rate", own, max(w.RateWindow(), w.GaugeWindow(true))))
	case s.IsCPU() && !s.Rate:
		return total(promql.Over("rate", own, w.RateWindow()))
	case s.Key.Is(fleet.Restarts) && s.Witness == "":
		// Its zeros show that the orchestrator still reports.
		return promql.On(total(w.events(s, matchers, by)), "and", by, gauge(own))
	case s.Key.Is(fleet.Restarts, fleet.CrashesKey, fleet.OOMKills):
		return total(w.events(s, matchers, by)) + " > 0"
	case s.Key.Is(fleet.Up):
		return total(promql.Over("min_over_time", own, w.Step))
	case s.Key.Is(fleet.Age):
		return "time() - " + gauge(own)
	case s.Key.Is(fleet.FuseBlown):
		return "time() - (" + gauge(own) + " > 0)"
	case s.Key.Is(fleet.SplitSetting, fleet.SplitProblem, fleet.Switched):
		return gauge(own) + " > 0" // 0 stands for no longer
	case s.Minus != "":
		return gauge(own) + " - " + gauge(promql.Series(s.Minus, matchers))
	case s.Prefer != "":
		return gauge(promql.Series(s.Prefer, matchers)) + " > 0 or " + gauge(own) + " > 0"
	case s.Per != "":
		return gauge(own) + " / " + gauge(promql.Series(s.Per, matchers))
	case s.Key.Is(fleet.RSS, fleet.PSS, fleet.HostMemory, fleet.MemoryLimit, fleet.MachineMemory, fleet.MachineLimit):
		return gauge(own) + " > 0" // 0 stands for unreadable or unlimited
	}
	return gauge(own)
}

// events writes the rises of a counter, while its condition holds if it has one.
func (w Writer) events(s plan.Signal, matchers promql.Matchers, by []string) string {
	series, window := promql.Series(s.Metric, s.Match, matchers), w.GaugeWindow(s.External())
	if s.Witness != "" {
		// Only a short memory lets an expired counter count when it appears again.
		return w.readCounter(series, false, max(w.Step, w.GaugeWindow(true)*3/5)).Increase(true)
	}
	counter := w.readCounter(series, false, plan.MaxAbsence*max(w.Step, window*2/5))
	rises := counter.Increase(false)
	if s.FirstValue {
		rises = counter.FirstValues()
	} else if s.Key == fleet.CrashesKey && !s.External() {
		rises = "(" + counter.AcrossReset() + " or " + rises + ")"
	}
	if s.When.Metric == "" {
		return rises
	}
	test := " > 0"
	if s.When.Equals != nil {
		test = " == " + promql.Number(*s.When.Equals)
	}
	condition := promql.Last(promql.Series(s.When.Metric, s.When.Matchers, matchers), window) + test
	return promql.On(rises, "and", slices.Concat(by, s.Profile.Parts), condition)
}
