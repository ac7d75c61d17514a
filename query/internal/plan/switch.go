package plan

import (
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/promql"
)

// MostHistory is how much of the time before a switch is read.
const MostHistory = 6 * time.Hour

// Switch is the time at which the sides' hosts ceased to run the same Ruby and JIT.
type Switch struct {
	After, By  time.Time  // it lies between these
	AlikeSince time.Time  // the earliest time that can serve as history
	Hosts      [][]string // of each side, that were there before
	ByLabel    bool       // the candidate's label came with it
	Relabelled bool       // and the baseline's did too, so that it may be no more than a change of labels
}

// HasHistory reports whether hosts of the baseline and of some candidate were there before.
func (s *Switch) HasHistory() bool {
	return len(s.Hosts[0]) > 0 && len(slices.Concat(s.Hosts[1:]...)) > 0
}

// Earlier returns the plan that reads the means of the same hosts before the switch, whatever labels they had.
func (p *Plan) Earlier() *Plan {
	e := *p
	e.Switch, e.Options.Measures, e.Responses, e.Revisions, e.Working = nil, nil, Responses{}, nil, nil
	e.Sides, e.Timings = slices.Clone(p.Sides), maps.Clone(p.Timings)
	for i, hosts := range p.Switch.Hosts {
		if len(hosts) == 0 {
			hosts = []string{""} // which is no host
		}
		e.Sides[i].Selector = promql.Selector{Matchers: promql.OneOf(p.HostLabel, hosts...)}
	}
	for measure, t := range e.Timings {
		t.Buckets, t.Quantiles = Timer{}, Timer{}
		e.Timings[measure] = t
	}
	e.Signals = slices.DeleteFunc(slices.Clone(p.Signals), func(s Signal) bool {
		return !s.IsCPU() && !s.Key.IsFact() && !s.Key.Is(fleet.Age, fleet.Generation, fleet.JITEnabled)
	})
	return &e
}
