package noisy

import (
	"math/rand/v2"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

var hostSignals = []fleet.Signal{
	fleet.Requests, fleet.Responses, fleet.RubySeconds, fleet.TotalSeconds, fleet.Errors, fleet.Lifetime, fleet.Up,
	fleet.HostMemory, fleet.MemoryLimit, fleet.CrashesCounted,
}

// Steps returns the steps of some minutes.
func Steps(from, to int) fleet.Span {
	return fleet.Between(int64(fixture.Epoch+from), int64(fixture.Epoch+to))
}

// run is what all hosts of one simulation share.
type run struct {
	Fleet
	r          *rand.Rand
	planted    Change
	routes     []route
	edges      [2][]float64
	growth     growth
	groupNoise [][]float64 // of each set, from the start of the design's past
}

func (f Fleet) newRun(r *rand.Rand, planted Change, minutes int) *run {
	n := &run{Fleet: f, r: r, planted: planted, routes: fourRoutes, edges: [2][]float64{nil, fixture.DefaultEdges}}
	if f.ManyRoutes {
		n.routes, n.edges = drawRoutes(r), [2][]float64{probeEdges, probeEdges}
	}
	n.growth = growth{lack: between(r, 0.2, 0.4), minutes: between(r, 30, 2*Hour)}
	for range 1 + f.Design.candidates {
		next, noise := wander(r, f.Hardware.groupNoise, 10), make([]float64, f.Design.past+minutes)
		for i := range noise {
			noise[i] = next()
		}
		n.groupNoise = append(n.groupNoise, noise)
	}
	return n
}

func (n *run) tally(from, to int) *fixture.Tally {
	t := &fixture.Tally{
		Window: Steps(from, to), Known: -n.Design.past,
		Signals: hostSignals, Edges: n.edges, Statuses: statuses, Queue: fixture.QueueByRoute,
	}
	if n.ManyRoutes {
		t.Counted, t.Queue = true, fixture.QueueRouteless
	}
	return t
}

// Simulate returns a snapshot for each candidate, from the start of the experiment to some minute.
func (f Fleet) Simulate(r *rand.Rand, planted Change, minutes int) []*fleet.Snapshot {
	n, d, first := f.newRun(r, planted, minutes), f.Design, 0
	if d == BeforeAfter {
		first = -d.past
	}
	var now, before []*fixture.Tally // for each group
	for range 1 + d.candidates {
		now, before = append(now, n.tally(first, minutes)), append(before, n.tally(-d.past, 0))
	}
	for set, hosts := range n.machines(minutes) {
		for _, host := range hosts {
			n.play(host, set, minutes, func(group int, m *fixture.Moment) {
				if int(m.Minute) < first {
					before[group].Add(m, host.name)
				} else {
					now[group].Add(m, host.name)
				}
			})
		}
	}
	var all []*fleet.Group
	for i := range now {
		all = append(all, now[i].Group(r))
		all[i].Name = []string{"interp", "yjit", "zjit"}[i]
		if d.Found == fleet.History {
			all[i].Before = before[i].Group(r)
		}
	}
	return f.snapshots(all, first, minutes)
}

// snapshots sets each candidate against the first group, with what discovery would have found.
func (f Fleet) snapshots(all []*fleet.Group, first, minutes int) (snapshots []*fleet.Snapshot) {
	keys := []string{
		string(fleet.RubyTime), string(fleet.TotalTime), string(fleet.QueueTime), fleet.TotalTime.BucketsKey(),
		fleet.CrashesKey, fleet.StatusesKey, fleet.RouteErrorsKey, string(fleet.PSS), string(fleet.CPU), string(fleet.Age),
	}
	for _, signal := range hostSignals {
		keys = append(keys, string(signal))
	}
	if f.ManyRoutes {
		keys = append(keys, fleet.RubyTime.BucketsKey())
	}
	d, s := f.Design, *fixture.NewSnapshot(int64(first), int64(minutes), keys...)
	s.Baseline, s.ByWorker = all[0], d == Workers
	switch {
	case d.Found == fleet.History:
		s.Switched, s.History = fixture.At(0), Steps(-d.past, -1) // the poller stops a step short of the switch
	case d == BeforeAfter:
		s.Deploy, all = fixture.At(0), append(all, s.Baseline)
	case d.candidates > 1:
		s.Arms = all[1:]
	}
	for _, s.Candidate = range all[1:] {
		snapshots = append(snapshots, new(s))
	}
	return snapshots
}
