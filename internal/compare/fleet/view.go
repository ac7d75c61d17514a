package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The sides index every pair of values.
const (
	Baseline  = 0
	Candidate = 1
)

const (
	// CurrentSteps is how long a group or host may go without a sample before it is silent.
	CurrentSteps = 3
	// MostSteps bounds memory: three months at the default step.
	MostSteps = 1 << 17
)

// View is a Snapshot with its hosts put in order and added up, so that a question
// about any moment costs no pass over the data.
type View struct {
	*Snapshot
	Data   Span // the steps in which both groups have begun
	Sides  [2]*Side
	Memory Signal // stands for a host's memory: PSS, HostMemory, RSS, or "" for none
	Fuses  []Fuse // oldest first
}

// NewView accepts any snapshot, nil too.
func NewView(snapshot *Snapshot) *View {
	s := snapshot.Usable()
	v := &View{Snapshot: s, Sides: [2]*Side{NewSide(s, s.Baseline), NewSide(s, s.Candidate)}}
	v.Data = Span{v.firstSharedStep(), s.To}
	for _, signal := range []Signal{RSS, HostMemory, PSS} {
		if v.Exports(string(signal)) {
			v.Memory = signal
		}
	}
	leaveOutDeadWorkers(v.Sides)
	shareOutWorkers(v)
	v.Fuses = findFuses(v)
	v.Sides[Baseline].addUp(v, Baseline)
	if s.Candidate == s.Baseline {
		v.Sides[Candidate] = v.Sides[Baseline]
	} else {
		v.Sides[Candidate].addUp(v, Candidate)
	}
	return v
}

// Usable returns a copy that has a step, a window and two groups, even if the snapshot is nil.
func (s *Snapshot) Usable() *Snapshot {
	c := *cmp.Or(s, &Snapshot{})
	if c.Step <= 0 {
		c.Step = time.Minute
	}
	c.From = min(max(c.From, c.To-MostSteps), c.To)
	c.Baseline, c.Candidate = cmp.Or(c.Baseline, &Group{}), cmp.Or(c.Candidate, &Group{})
	return &c
}

// firstSharedStep returns the step by which both groups have had a sample. If
// one never has, the other still gets its window.
func (v *View) firstSharedStep() int64 {
	shared := v.From
	for _, side := range v.Sides {
		first := v.To
		for _, m := range side.Members {
			values, from := m.Requests.Stored(Span{v.From, first})
			if i := slices.IndexFunc(values, func(v float32) bool { return v >= 0 }); i >= 0 {
				first = from + int64(i)
			}
		}
		if first < v.To {
			shared = max(shared, first)
		}
	}
	return shared
}

// Exports reports whether a key of Origins is there.
func (v *View) Exports(key string) bool {
	_, ok := v.Origins[key]
	return ok
}

// RouteNames returns the routes of both sides, sorted.
func (v *View) RouteNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(v.Baseline.Routes)), maps.Keys(v.Candidate.Routes))
	slices.Sort(names)
	return slices.Compact(names)
}

// Duration returns the length of so many steps.
func (v *View) Duration(steps int64) time.Duration { return time.Duration(steps) * v.Step }

// HasMoved reports whether, by a step, a machine had left a side for the other.
func (v *View) HasMoved(m *Member, side int, step int64) bool {
	other := v.Sides[1-side].Hosts[m.Name]
	if other == nil {
		return false
	}
	_, here, wasHere := m.Requests.Last(v.From, step+1)
	_, there, wasThere := other.Signals[Requests].Last(v.From, step+1)
	return wasThere && (!wasHere || there > here)
}
