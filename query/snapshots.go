package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
	"jitdash/model"
)

// Snapshots returns what is loaded of the window, one snapshot for each split.
// They share the poller's memory, and hold until the next Poll.
func (p *Poller) Snapshots() []*model.Snapshot {
	window := p.window()
	origins := p.plan.origins(p.termsToShow(window))
	faults, notes := p.caveats()
	var snapshots []*model.Snapshot
	for _, split := range p.plan.splitValues {
		s := *p.tables[split]
		s.From, s.To, s.Deploy = window.from, window.to, p.plan.deploy
		s.Origins, s.Faults, s.Notes = origins, faults, notes
		if part := p.missingPart(split, window); part != "" {
			s.Origins = maps.Clone(origins)
			delete(s.Origins, string(fleet.RubyTime))
			s.Notes = append(slices.Clone(notes), fleet.Note{Code: "ruby_time_incomplete", Warning: true,
				Text: "Ruby-only time cannot be derived, since some hosts lack " + part + "."})
		}
		s.Baseline = serving(s.Baseline)
		if s.Candidate = s.Baseline; len(p.plan.sides) == 2 {
			s.Candidate = serving(p.tables[split].Candidate)
		}
		for _, m := range p.plan.Measures {
			if p.unusable[m.Name] == "" {
				s.Extras = append(s.Extras, fleet.Extra{Name: m.Name, Unit: m.Unit, HigherIsBetter: m.HigherIsBetter})
			}
		}
		snapshots = append(snapshots, &s)
	}
	return snapshots
}

// missingPart names a time that is subtracted to derive Ruby time, if it matters
// and part of a group lacks it. That part's Ruby time would hold the whole wait.
func (p *Poller) missingPart(split string, window stretch) string {
	const matters = 0.02 // of total time, and of a group's host time
	for _, part := range p.plan.timings[fleet.RubyTime].minus {
		var seconds, total, lackingShare float64
		for side := range p.plan.sides {
			var steps, lacking float64
			for _, host := range p.group(side, split).Hosts {
				own, all := host.Signals[fleet.Signal(part.name)], host.Signals[fleet.TotalSeconds]
				for step := max(window.from, all.Start()); step < min(window.to, all.End()); step++ {
					if own.Has(step) && all.Has(step) {
						steps, seconds, total = steps+1, seconds+own.At(step), total+all.At(step)
					} else if all.At(step) > 0 && all.Has(step-1) { // a new host's first call may come a step after its first request
						steps, lacking = steps+1, lacking+1
					}
				}
			}
			lackingShare = max(lackingShare, lacking/max(steps, 1))
		}
		if lackingShare > matters && seconds > matters*total {
			return part.name
		}
	}
	return ""
}

func serving(g *fleet.Group) *fleet.Group {
	shown := *g
	shown.Hosts = maps.Clone(g.Hosts)
	maps.DeleteFunc(shown.Hosts, func(_ string, host *fleet.Host) bool { return !serves(host) && host.Signals[down].Empty() })
	return &shown
}

func (p *Poller) caveats() (faults []string, notes []fleet.Note) {
	if p.failure != nil {
		summary, _, _ := strings.Cut(p.failure.Error(), "\n")
		faults = append(faults, summary)
	} else if p.window() != p.wanted && !p.wanted.empty() {
		faults = append(faults, "history is still loading")
	}
	notes = slices.Clone(p.plan.notes)
	if p.capped {
		notes = append(notes, fleet.Note{Code: "window_capped", Text: fmt.Sprintf(
			"The window is cut to its last %s, the limit of %d steps. A larger --step reaches further back.", format.Duration(maxSteps*p.plan.step), maxSteps)})
	}
	for _, name := range slices.Sorted(maps.Keys(p.unusable)) {
		notes = append(notes, fleet.Note{Code: "extra_measure", Text: "The measure " + name + " " + p.unusable[name] + ".", Warning: true})
	}
	for _, d := range p.doubts {
		note := fleet.Note{Code: "query_failed", Text: d.reason, Warning: true}
		switch {
		case d.to <= p.wanted.from-p.plan.lookback() || d.from >= p.wanted.to:
		case !d.optional && !slices.Contains(faults, d.reason):
			faults = append(faults, d.reason)
		case d.optional && !slices.Contains(notes, note):
			notes = append(notes, note)
		}
	}
	return faults, notes
}

// termsToShow returns the terms as they would be for a whole window.
func (p *Poller) termsToShow(window stretch) []term {
	if p.spells(window) <= maxSpells {
		return append(p.earlyTerms(window), p.lateTerms(window, window)...)
	}
	late := p.lateTerms(window, stretch{})
	for i := range late {
		if late[i].batch != outsideBatch && late[i].batch != extraBatch {
			late[i].expr += " # less each host's warm-up; there are too many to list"
		}
	}
	return append(p.earlyTerms(window), late...)
}

// origins says how each bound measure is obtained, and by which of the terms.
func (p *plan) origins(terms []term) map[string]fleet.Origin {
	methods := map[string]string{string(fleet.Requests): "request count"}
	if p.responses != nil {
		name := p.app.total.name
		if metric := p.app.workload.Responses.Metric; metric != "" {
			name = p.app.metric(metric)
		}
		methods[string(fleet.Responses)], methods[string(fleet.Errors)] = name, name
	}
	for m, t := range p.timings {
		methods[string(m)] = p.method(m, t)
		if t.buckets.name != "" {
			methods[m.BucketsKey()] = "buckets"
		}
		if t.buckets.native {
			methods[m.BucketsKey()] = "native histogram"
		}
		if t.quantiles.name != "" {
			methods[m.QuantilesKey()] = "summary"
		}
	}
	for _, s := range p.signals {
		if method := methods[string(s.key)]; method == "" {
			methods[string(s.key)] = s.method()
		} else if again := " (" + s.Metric + ")"; strings.HasSuffix(method, again) {
			methods[string(s.key)] = strings.TrimSuffix(method, again) + ", " + s.method()
		} else {
			methods[string(s.key)] = method + ", " + s.method()
		}
	}
	for _, m := range p.Measures {
		methods[m.Name] = "your PromQL"
	}
	origins := map[string]fleet.Origin{}
	for key, method := range methods {
		origin := fleet.Origin{Method: method}
		for _, t := range terms {
			if slices.Contains(t.origins, key) {
				origin.Queries = append(origin.Queries, t.expr)
			}
		}
		origins[key] = origin
	}
	return origins
}

func (p *plan) method(m fleet.Measure, t timing) string {
	if described := p.app.workload.Timing(m).Method; described != "" {
		return "sum/count of " + described
	}
	if len(t.totals) > 0 && t.mean.name == "" {
		return "the processes' total, over all requests"
	}
	if len(t.minus) == 0 {
		return "sum/count"
	}
	var parts []string
	for _, part := range t.minus {
		parts = append(parts, distinctive(part.name, t.mean.name))
	}
	return "sum/count of total less " + strings.Join(parts, " and ")
}

// distinctive returns the words of a metric's name that another's lacks: "sql".
func distinctive(name, other string) string {
	return strings.Join(slices.DeleteFunc(words(name), func(word string) bool { return slices.Contains(words(other), word) }), " ")
}
