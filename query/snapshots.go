package query

import (
	"maps"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// Snapshots returns what is loaded of the window, one snapshot for each split and each of its arms.
// Once a comparison has ended, they are of the one group that is left.
// A candidate carries that of its jobs. They share the poller's memory, and hold until the next Poll.
func (p *Poller) Snapshots() []*model.Snapshot {
	if left := p.ending.snapshots(p.plan); left != nil {
		for _, s := range left {
			s.Findings = slices.Concat(s.Findings, slices.DeleteFunc(result.Faults(p.findings()), func(f result.Finding) bool {
				return slices.ContainsFunc(s.Findings, f.SaysTheSame)
			}))
		}
		return left
	}
	window, f := p.window(), p.fetcher
	if p.ending != nil {
		window.From = min(max(window.From, p.ending.resumed), window.To)
	}
	snapshots := f.table.Snapshots(window, f.terms().Origins(window), p.findings())
	extras := slices.DeleteFunc(slices.Clone(p.plan.Options.Measures), func(m Measure) bool {
		return f.unusable[m.Name] != ""
	})
	for _, s := range snapshots {
		s.Extras = extras
	}
	p.history.addTo(snapshots, p.plan.Switch)
	p.jobs.addTo(snapshots)
	return snapshots
}

// findings returns why the data cannot support a verdict, and what else to know of it.
func (p *Poller) findings() []result.Finding {
	findings := slices.Concat(p.plan.Notes, p.future.findings())
	if p.failure != nil {
		findings = append(findings, result.Newf("query_failed", result.CannotTell, "%s", firstLine(p.failure)))
	} else if p.window() != p.wanted && p.wanted.Steps() > 0 || p.history.lacks(p.plan.Switch) {
		findings = append(findings, result.Newf("query_failed", result.CannotTell, "history is still loading"))
	}
	if p.capped {
		findings = append(findings, result.Newf("window_capped", result.Info,
			"The window is cut to its last %s, the limit of %d steps. A larger --step reaches further back.",
			format.Duration(maxSteps*p.plan.Step), maxSteps))
	}
	for _, name := range slices.Sorted(maps.Keys(p.fetcher.unusable)) {
		findings = append(findings, result.Newf("extra_measure", result.Warning,
			"The measure %s %s.", name, p.fetcher.unusable[name]))
	}
	for _, read := range p.fetcher.incomplete {
		failed := result.Newf("query_failed", result.CannotTell, "%s", read.reason)
		if read.optional {
			failed.Standing = result.Warning
		}
		inWindow := read.To > p.wanted.From-p.plan.Lookback() && read.From < p.wanted.To
		if inWindow && !slices.ContainsFunc(findings, failed.SaysTheSame) {
			findings = append(findings, failed)
		}
	}
	return findings
}
