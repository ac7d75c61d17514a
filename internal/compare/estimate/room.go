package estimate

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// FullShare is the share of its memory limit from which a host has too little room.
const FullShare = 0.9

// Room is how the hosts would stand against their memory limits if every worker ran the candidate.
type Room struct {
	Known   bool     // the limit of each of the candidate's hosts is
	More    float64  // bytes that a host needs beyond the baseline's
	Fullest HostRoom // of the hosts whose limit is known

	Overfull []string // the hosts that the candidate takes past FullShare
	Worst    HostRoom // the fullest of those
	Growing  []string // the hosts that may yet get there, as they have not levelled off

	Unread []string // the hosts whose figures have stopped, if no host has any
}

// HostRoom is the bytes that one host would use, and its limit.
type HostRoom struct {
	Name        string
	Used, Limit float64
}

// Share returns how much of its limit the host would use, and 0 for the zero HostRoom.
func (h HostRoom) Share() float64 { return h.Used / max(h.Limit, 1) }

// Summary returns the room for the result, or nil unless it is known.
func (r Room) Summary() *result.Room {
	if !r.Known {
		return nil
	}
	h := r.Fullest
	room := &result.Room{Host: h.Name, More: r.More, Free: h.Limit - h.Used, Limit: h.Limit}
	room.Text = room.Describe()
	return room
}

// RoomAt works out the room before step to, given the comparison of memory then.
//
// A container's limit is rolled out with the candidate, so only the candidate's containers count. A machine's
// stays, so the baseline's machines must have room too. A host that the candidate makes no larger is not its doing.
func (s *Study) RoomAt(to int64, memory Estimate) (room Room) {
	now := s.untilSeen(to)
	hosts := s.Sides[candidate].MembersIn(now[candidate])
	hasWorkers := func(m *fleet.Member) bool { return m.ShareAt(now[candidate].To-1) > 0 }
	// A split that has just been switched off is judged as it last stood.
	for now[candidate].Steps() > 1 && !slices.ContainsFunc(hosts, hasWorkers) {
		now[candidate].To--
	}
	hosts = slices.DeleteFunc(hosts, func(m *fleet.Member) bool { return !hasWorkers(m) })
	if !finite(memory.LogRatio) || !slices.ContainsFunc(hosts, func(m *fleet.Member) bool { return m.HasLimit() }) {
		return room
	}
	// Young workers will grow back to what the candidate has used, or to its multiple of the baseline.
	ratio, base := math.Exp(memory.LogRatio), max(memory.Value[baseline], s.meanMemory(baseline, now[baseline]))
	growth := max(base*ratio/s.meanMemory(candidate, now[candidate]), 1)
	steps, limited, awaited := now[candidate], 0, 0
	for _, m := range hosts {
		b, life := s.boundOf(m, steps), sinceStart(s.View, m, steps)
		own, scale := reading(m.Memory, life), s.perHost(m, candidate, steps.To)
		// A full host counts only if the candidate is over 2% larger than the baseline, or this host over 10%.
		larger := memory.LogRatio > 2*memoryNoise || math.Log(own/base) > 2*memorySpread
		switch h := b.roomOn(m, life, (own*growth-s.presentMemory(m, b, life))*scale); {
		case finite(h.Share()):
			limited++
			room.More += (memory.Difference()*scale - room.More) / float64(limited)
			room.add(h, larger)
			if larger && h.Used+s.growthAhead(m, life)*scale > FullShare*h.Limit {
				room.Growing = append(room.Growing, m.Name)
			}
		case max(life.From, m.Requests.First) > to-2*fleet.CurrentSteps: // other exporters take a while to find it
			awaited++
		case b.use.Extent().Within(b.limit.Extent()).Within(steps).Steps() > 0:
			room.Unread = append(room.Unread, m.Name)
		}
	}
	room.Known = limited > 0 && limited+awaited == len(hosts)
	if limited > 0 {
		room.Unread = nil
	}
	for _, m := range s.Sides[baseline].Members {
		isMachine := m.HasLimit() && len(m.Containers) == 0
		if isMachine && s.Design.Running(baseline) && m.PresentAt(now[baseline].To) && s.otherHalf(m, baseline) == nil {
			life := sinceStart(s.View, m, now[baseline])
			added := reading(m.Memory, life) * (ratio - 1) * s.perHost(m, baseline, life.To)
			room.add(s.boundOf(m, life).roomOn(m, life, added), memory.LogRatio > 2*memoryNoise)
		}
	}
	return room
}

// roomOn returns what a host would use with so many bytes more. If those are unknown, it is what it uses now.
func (b bound) roomOn(m *fleet.Member, steps fleet.Span, added float64) HostRoom {
	h := HostRoom{m.Name, reading(b.use, steps), reading(b.limit, steps)}
	if finite(added) {
		h.Used += added
	}
	return h
}

// add counts a host, which the candidate may have made larger.
func (r *Room) add(h HostRoom, larger bool) {
	if h.Share() > r.Fullest.Share() {
		r.Fullest = h
	}
	if larger && h.Share() > FullShare {
		r.Overfull = append(r.Overfull, h.Name)
		if h.Share() > r.Worst.Share() {
			r.Worst = h
		}
	}
}

// growthAhead returns how much a host that is not yet old may still grow. It gains about as much each time that its
// age doubles, and is expected to do so once more, and until it is grown.
func (s *Study) growthAhead(m *fleet.Member, steps fleet.Span) float64 {
	life := steps.Within(m.Requests.Extent())
	age := s.Duration(life.Steps())
	if start, ok := m.LastStart(s.Time(steps.To)); ok {
		age = s.Time(steps.To).Sub(start)
	}
	if age >= fleet.PlateauAge {
		return 0
	}
	// One jump is no growth, so the gain must show in the last quarter of its age as well as in the last half.
	perDoubling := math.Inf(1)
	for _, share := range []float64{0.5, 0.75} {
		then := life.To - s.Steps(time.Duration((1-share)*float64(age)))
		gain := reading(m.Memory, life) - reading(m.Memory, fleet.Between(life.From, max(then, life.From+1)))
		perDoubling = min(perDoubling, gain/-math.Log2(share))
	}
	return perDoubling * max(math.Log2(float64(grownAge)/float64(age)), 1)
}

// otherHalf returns the rest of a host whose workers are split, or nil.
func (s *Study) otherHalf(m *fleet.Member, side int) *fleet.Member {
	if s.Design.Name() != fleet.Workers {
		return nil
	}
	return s.Twin(m, side)
}

// presentMemory returns how much of a bound's use is the application's, as the candidate's Member.Memory measures it.
// On a host with split workers, that lies between the figures of the halves.
func (s *Study) presentMemory(m *fleet.Member, b bound, steps fleet.Span) float64 {
	own, other := reading(m.Memory, steps), s.otherHalf(m, candidate)
	if other == nil || b.use == m.Memory {
		return own
	}
	ours, theirs := m.WorkerCount(s.Memory, steps.To), other.WorkerCount(s.Memory, steps.To)
	return (own*ours + reading(other.Memory, steps)*theirs) / (ours + theirs)
}

// perHost returns what a host's Member.Memory is to be multiplied by for the whole host.
func (s *Study) perHost(m *fleet.Member, side int, to int64) float64 {
	if s.Memory != fleet.RSS || s.SummedRSS {
		return 1
	}
	workers := m.WorkerCount(fleet.RSS, to)
	if other := s.otherHalf(m, side); other != nil {
		workers += other.WorkerCount(fleet.RSS, to)
	}
	return max(workers, 1)
}

// MemoryGain returns how much the candidate's memory has gained on the baseline's, as a share of that, in the second
// half of the time since its hosts started. Soon is what it would gain in the next hours at the same pace.
func (s *Study) MemoryGain(to int64, memory Estimate) (lately, soon float64) {
	steps := s.untilSeen(to)[candidate]
	half := (steps.To - s.lastStart(candidate, steps)) / 2
	lately = math.Exp(memory.LogRatio) - math.Exp(s.MemoryAt(steps.To-half).LogRatio)
	return lately, lately * earlyHorizon.Hours() / s.Duration(half).Hours()
}

// IsGrowing reports whether the candidate's hosts are known to be too young, before step to, to have levelled off.
func (s *Study) IsGrowing(to int64) bool {
	return s.Sides[candidate].Maturity.Hosts.At(s.untilSeen(to)[candidate].To-1) < fleet.MaturityAt(grownAge)
}
