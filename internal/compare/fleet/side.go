package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// Side is one group of a View.
type Side struct {
	*Group
	Members  []*Member // by name
	Requests *Series   // of all hosts
	Warm     *Series   // the requests of warm hosts
	Presence Totals    // hosts, and those of them that are warm
	Size     Totals    // the same, with a half counted as its share of a host
	seen     Totals    // the steps that have any host, and their hosts
	Crashes  []Crash   // oldest first
	Maturity Maturity
}

// NewSide puts a group's hosts in order, and adds nothing up.
func NewSide(s *Snapshot, group *Group) *Side {
	side := &Side{Group: group}
	for _, name := range slices.Sorted(maps.Keys(group.Hosts)) {
		side.Members = append(side.Members, newMember(s, group.Hosts[name]))
	}
	return side
}

func (g *Side) addUp(v *View, side int) {
	in := v.Data
	g.Requests, g.Warm = Blank(in), Blank(in)
	present, warm := make([]float64, in.Steps()), make([]float64, in.Steps())
	size, warmSize := make([]float64, in.Steps()), make([]float64, in.Steps())
	for _, m := range g.Members {
		m.Memory = m.memory(v.Memory, in)
		if side == Candidate && !v.Switched.IsZero() {
			m.warmups = append(m.warmups, Between(v.WarmupSteps(Start{Time: v.Switched})))
		}
		if counts, _ := v.takesUnlabelled(m, side, v.To); counts {
			m.Latest.Crashes += m.Latest.UnlabelledCrashes
		} else {
			m.Latest.UnlabelledCrashes = 0
		}
		g.Requests.Add(m.Requests)
		steps := in.Within(m.Requests.Extent())
		for step := steps.From; step < steps.To; step++ {
			if m.Requests.Has(step) {
				present[step-in.From]++
				size[step-in.From] += m.ShareAt(step)
			}
			if m.WarmAt(step) {
				warm[step-in.From]++
				warmSize[step-in.From] += m.ShareAt(step)
				g.Warm.AddAt(step, m.Requests.At(step))
			}
		}
	}
	g.Presence.Reset(2, in.Steps())
	g.Size.Reset(2, in.Steps())
	g.seen.Reset(2, in.Steps())
	for step := in.From; step < in.To; step++ {
		g.Presence.Add(step, present[step-in.From], warm[step-in.From])
		g.Size.Add(step, size[step-in.From], warmSize[step-in.From])
		if hosts := present[step-in.From]; hosts > 0 {
			g.seen.Add(step, 1, hosts)
		}
	}
	g.Crashes, g.Maturity = findCrashes(v, side), g.maturity(v)
}

// Index returns the place of a host among the members, or -1.
func (g *Side) Index(name string) int {
	byName := func(m *Member, name string) int { return cmp.Compare(m.Name, name) }
	i, found := slices.BinarySearchFunc(g.Members, name, byName)
	if !found {
		return -1
	}
	return i
}

var noTiming Timing

// Timing returns one time of one route, and an empty one if it is absent.
func (g *Side) Timing(route string, measure Measure) *Timing {
	if timing := g.Routes[route][measure]; timing != nil {
		return timing
	}
	return &noTiming
}

// HasTimings reports whether any route has a measure.
func (g *Side) HasTimings(measure Measure) bool {
	for route := range g.Routes {
		if !g.Timing(route, measure).Count.Empty() {
			return true
		}
	}
	return false
}

// LastSeen returns the step after the side's last sample in a span, or the span's
// start if it has none.
func (g *Side) LastSeen(in Span) int64 {
	if _, step, ok := g.Requests.Last(in.From, in.To); ok {
		return step + 1
	}
	return in.From
}

// MembersIn returns the hosts that the side had when it was last seen in a span.
func (g *Side) MembersIn(in Span) []*Member {
	to := g.LastSeen(in)
	members := make([]*Member, 0, len(g.Members))
	for _, m := range g.Members {
		if to > in.From && m.PresentAt(to) {
			members = append(members, m)
		}
	}
	return members
}

// SeenShare returns the share of a span's steps in which any host reported.
func (g *Side) SeenShare(in Span) float64 {
	steps, _ := g.seen.Pair(in)
	return steps / float64(in.Steps())
}

// MeanHosts returns how many hosts the side had in those of a span's steps that have data, or 0.
func (g *Side) MeanHosts(in Span) float64 {
	steps, hosts := g.seen.Pair(in)
	return hosts / max(steps, 1)
}

// Lacking names the hosts that have had none of some data lately, if others have, and counts all the hosts.
// A host that has only just come is neither, since other exporters take a while to find it.
// Nor is a half without workers.
func (g *Side) Lacking(data func(*Member) *Series, to int64) (names []string, hosts int) {
	for _, m := range g.Members {
		if !m.Requests.Has(to-1) || m.Requests.First > to-2*CurrentSteps || m.ShareAt(to-1) == 0 {
			continue
		}
		hosts++
		if _, _, has := data(m).Last(to-CurrentSteps, to); !has {
			names = append(names, m.Name)
		}
	}
	if len(names) == hosts {
		return nil, hosts
	}
	return names, hosts
}

// CountsCrashes reports whether something counted the crashes of any of the side's hosts in a span.
func (g *Side) CountsCrashes(in Span) bool {
	return slices.ContainsFunc(g.Members, func(m *Member) bool {
		_, _, counted := m.Signals[CrashesCounted].Last(in.From, in.To)
		return counted
	})
}
