package query

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
	"jitdash/model"
	"jitdash/query/internal/plan"
)

// Snapshots returns what is loaded of the window, one snapshot for each split and each of its arms.
// They share the poller's memory, and hold until the next Poll.
func (p *Poller) Snapshots() []*model.Snapshot {
	window, f := p.window(), p.fetcher
	s := fleet.Snapshot{From: window.From, To: window.To, Origins: f.terms().Origins(window)}
	if len(p.plan.Sides) == 1 {
		s.PeriodNames = [2]string{p.options.BaselineName, p.options.CandidateName}
	}
	s.Faults, s.Notes = p.caveats()
	for _, m := range p.plan.Extras {
		if f.unusable[m.Name] == "" {
			s.Extras = append(s.Extras, fleet.Extra{Name: m.Name, Unit: m.Unit, HigherIsBetter: m.HigherIsBetter})
		}
	}
	s.Insisted, s.ByWorker = p.plan.Design, p.plan.ByWorker
	snapshots := f.table.Snapshots(s)
	p.history.addTo(snapshots, p.plan.Switch)
	return snapshots
}

// caveats returns why the data cannot carry a verdict, and what else to know of it.
func (p *Poller) caveats() (faults []string, notes []fleet.Note) {
	if p.failure != nil {
		faults = append(faults, firstLine(p.failure))
	} else if p.window() != p.wanted && p.wanted.Steps() > 0 || p.history.lacks(p.plan.Switch) {
		faults = append(faults, "history is still loading")
	}
	notes = slices.Concat(p.plan.Notes, p.sightings.notes())
	if p.capped {
		notes = append(notes, plan.WindowCapped.Info("The window is cut to its last %s, the limit of %d steps. "+
			"A larger --step reaches further back.", format.Duration(maxSteps*p.plan.Step), maxSteps))
	}
	for _, name := range slices.Sorted(maps.Keys(p.fetcher.unusable)) {
		notes = append(notes, plan.UnusableExtra.Warning("The measure %s %s.", name, p.fetcher.unusable[name]))
	}
	for _, read := range p.fetcher.incomplete {
		switch note := plan.QueryFailed.Warning("%s", read.reason); {
		case read.To <= p.wanted.From-p.plan.Lookback() || read.From >= p.wanted.To:
		case !read.optional && !slices.Contains(faults, read.reason):
			faults = append(faults, read.reason)
		case read.optional && !slices.Contains(notes, note):
			notes = append(notes, note)
		}
	}
	return faults, notes
}
