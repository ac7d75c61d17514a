package table

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/query/internal/profile"
)

// Down is a host's signal in the steps in which it is known to be a side's, and failed a scrape.
const Down fleet.Signal = "down"

// Snapshots returns one for each split and each of its candidates. They share the table's memory.
func (t *Table) Snapshots(
	window fleet.Span, origins map[string]fleet.Origin, findings []result.Finding,
) (all []*fleet.Snapshot) {
	p, o := t.plan, t.plan.Options
	for _, split := range p.SplitValues {
		s := fleet.Snapshot{
			From: window.From, To: window.To, Step: p.Step, Warmup: o.Warmup, Origins: origins,
			Insisted: o.RequiredDesign(), ByWorker: p.ByWorker, Probe: p.Probe(),
			Jobs: p.Kind == profile.Jobs, IgnoredRoutes: o.IgnoreRoutes,
			RubyTimeDerived: p.Timings[fleet.RubyTime].Mean.Exists() && !p.Workload.RubyTime.CPU,
		}
		s.Findings = append(slices.Clip(findings), t.brokenExporters(split, window.To-1)...)
		if p.Split != "" {
			s.Split = map[string]string{p.Split: split}
		}
		var groups []*fleet.Group
		for i, side := range p.Sides {
			if !slices.Contains(side.AbsentFrom, split) {
				g := t.withOwnHosts(t.Group(i, split))
				g.Starting = t.starting(i, split, s)
				groups = append(groups, g)
			}
		}
		s.Baseline = groups[0]
		candidates := groups[1:]
		if p.OneSided() {
			candidates = groups // the one group is compared with itself
			s.Deploy, s.PeriodNames = p.Deploy, [2]string{o.BaselineName, o.CandidateName}
			s.Alone = p.Alone()
			s.Baseline.Name, s.Baseline.Selector = "all", "{"+p.Scope.String()+"}"
		}
		if o.Arms != "" {
			s.Arms = candidates
		}
		if why, unusable := t.whyNoRubyTime(split, &s, candidates); unusable {
			s.Origins, s.Findings = maps.Clone(s.Origins), append(slices.Clone(s.Findings), why)
			delete(s.Origins, string(fleet.RubyTime))
		}
		for _, s.Candidate = range candidates {
			all = append(all, new(s))
		}
	}
	return all
}

// starting reports whether discovery has just seen a side serve, although no whole step has.
func (t *Table) starting(side int, split string, s fleet.Snapshot) bool {
	for _, host := range t.Group(side, split).Hosts {
		if !host.Signals[fleet.Requests].Empty() || !host.Signals[Down].Empty() {
			return false
		}
	}
	since := s.To - s.StepAt(t.plan.Newest)
	return t.plan.Sides[side].Serving && len(result.Faults(s.Findings)) == 0 && since >= 0 && since < 2
}

// serves tells a host of the application from another target that shares its labels.
func serves(host *fleet.Host) bool { return !host.Signals[fleet.Lifetime].Empty() }

// withOwnHosts leaves out the targets that neither served nor failed a scrape.
// It keeps a half of a split host that has only crashed.
func (t *Table) withOwnHosts(g *fleet.Group) *fleet.Group {
	shown := *g
	shown.Hosts = maps.Clone(g.Hosts)
	maps.DeleteFunc(shown.Hosts, func(_ string, h *fleet.Host) bool {
		crashedHalf := len(t.plan.HalfLabels) > 0 && (len(h.Crashes) > 0 || len(h.UnlabelledCrashes) > 0 && h.HasWorkers())
		return !serves(h) && !crashedHalf && h.Signals[Down].Empty() && h.Signals[fleet.SumsMissing].Empty()
	})
	return &shown
}
