package main

import (
	"math/rand/v2"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

var signals = []fleet.Signal{
	fleet.Requests, fleet.Responses, fleet.RubySeconds, fleet.TotalSeconds, fleet.Errors, fleet.Lifetime, fleet.Up,
	fleet.HostMemory, fleet.MemoryLimit, fleet.CrashesCounted,
}

func steps(from, to int) fleet.Span { return fleet.Between(int64(origin+from), int64(origin+to)) }

// simulate returns a snapshot for each candidate, from the start of the experiment to some minute.
func simulate(r *rand.Rand, s setting, planted change, minutes int) []*fleet.Snapshot {
	d, first := s.design, 0
	if d == beforeAfter {
		first = -d.past
	}
	tally := func(from, to int) *fixture.Tally {
		edges := [2][]float64{nil, fixture.DefaultEdges}
		return &fixture.Tally{Window: steps(from, to), Known: -d.past, Signals: signals, Edges: edges, Statuses: statuses}
	}
	var now, before []*fixture.Tally // for each group
	for range 1 + d.candidates {
		now, before = append(now, tally(first, minutes)), append(before, tally(-d.past, 0))
	}
	host := fixture.Host{Restarts: d.restarts(minutes)}
	eachServer(r, s, minutes, func(v *server) {
		for minute := -d.past; minute < minutes; minute++ {
			m := fixture.World{}.Moment(host, float64(minute))
			v.serve(&m, planted)
			if minute < first {
				before[v.group(&m)].Add(&m, v.name)
			} else {
				now[v.group(&m)].Add(&m, v.name)
			}
		}
	})
	var all []*fleet.Group
	for i := range now {
		all = append(all, now[i].Group(r))
		if d.found == fleet.History {
			all[i].Before = before[i].Group(r)
		}
	}
	return d.snapshots(all, first, minutes)
}

// snapshots sets each candidate against the first group, with what discovery would have found.
func (d design) snapshots(all []*fleet.Group, first, minutes int) (snapshots []*fleet.Snapshot) {
	keys := []string{
		string(fleet.RubyTime), string(fleet.TotalTime), fleet.TotalTime.BucketsKey(),
		fleet.CrashesKey, fleet.StatusesKey, fleet.RouteErrorsKey,
	}
	for _, signal := range signals {
		keys = append(keys, string(signal))
	}
	s := *fixture.NewSnapshot(int64(first), int64(minutes), keys...)
	s.Baseline, s.ByWorker = all[0], d == workers
	switch {
	case d.found == fleet.History:
		s.Switched, s.History = fixture.At(0), steps(-d.past, -1) // the poller stops a step short of the switch
	case d == beforeAfter:
		s.Deploy, all = fixture.At(0), append(all, s.Baseline)
	case d.candidates > 1:
		s.Arms = all[1:]
	}
	for _, s.Candidate = range all[1:] {
		snapshots = append(snapshots, new(s))
	}
	return snapshots
}
