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

	Filling *fleet.Member // the host that is on course to get there first, if any is
	Until   float64       // seconds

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
	room := &result.Room{Host: r.Fullest.Name, More: r.More, Free: r.Fullest.Limit - r.Fullest.Used, Limit: r.Fullest.Limit}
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
	if !finite(memory.LogRatio) || !slices.ContainsFunc(hosts, func(m *fleet.Member) bool { return m.HasLimit() }) {
		return room
	}
	// Young workers will grow back to what the candidate has used, or to its multiple of the baseline.
	ratio, base := math.Exp(memory.LogRatio), max(memory.Value[baseline], s.meanMemory(baseline, now[baseline]))
	growth := max(base*ratio/s.meanMemory(candidate, now[candidate]), 1)
	limited, known := 0, 0
	for _, m := range hosts {
		b := s.boundOf(m, now[candidate])
		own, scale := reading(m.Memory, sinceStart(s.View, m, now[candidate])), s.perHost(m, candidate, now[candidate].To)
		added := own*growth - s.presentMemory(m, b, now[candidate])
		larger := memory.LogRatio > 2*memoryNoise || math.Log(own/base) > 2*memorySpread
		switch h := s.hostRoom(m, b, now[candidate], added*scale); {
		case finite(h.Share()):
			limited++
			room.More += (memory.Difference()*scale - room.More) / float64(limited)
			room.add(h, larger)
			if larger && room.Overfull == nil {
				room.forecast(s, m, b, now[candidate], FullShare*h.Limit-h.Used)
			}
		case b.use.Start() < b.limit.End() && b.limit.Start() < b.use.End() && max(b.use.Start(), b.limit.Start()) < to:
			room.Unread = append(room.Unread, m.Name)
		case m.Requests.First > to-2*fleet.CurrentSteps: // other exporters take a while to find a new host
			known++
		}
	}
	if room.Known = limited > 0 && limited+known == len(hosts); limited > 0 {
		room.Unread = nil
	}
	for _, m := range s.Sides[baseline].Members {
		steps := now[baseline]
		if s.Design.Running(baseline) && m.PresentAt(steps.To) && len(m.Containers) == 0 && s.otherHalf(m, baseline) == nil {
			added := reading(m.Memory, steps) * (ratio - 1) * s.perHost(m, baseline, steps.To)
			room.add(s.hostRoom(m, s.boundOf(m, steps), steps, added), memory.LogRatio > 2*memoryNoise)
		}
	}
	return room
}

// hostRoom returns what a host would use with so many bytes more. If those are unknown, it is what it uses now.
func (s *Study) hostRoom(m *fleet.Member, b bound, steps fleet.Span, added float64) HostRoom {
	h := HostRoom{m.Name, reading(b.use, sinceStart(s.View, m, steps)), reading(b.limit, steps)}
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

// forecast notes a host that is on course to use up so many bytes, unless another will be sooner.
func (r *Room) forecast(s *Study, m *fleet.Member, b bound, steps fleet.Span, left float64) {
	warm, horizon := trusted(s.View, b.use, sinceWarmup(s.View, m, steps))
	hours, _ := hoursToFill(s.View, readings(b.use), warm, left, left/horizon.Hours())
	if seconds := hours * time.Hour.Seconds(); hours < horizon.Hours() && (r.Filling == nil || seconds < r.Until) {
		r.Filling, r.Until = m, seconds
	}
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
	steps = sinceStart(s.View, m, steps)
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

// MemoryOnCourseFor reports whether the candidate's memory, before step to, is gaining steadily on the baseline's, and
// will soon be so many times as much.
func (s *Study) MemoryOnCourseFor(to int64, times float64) bool {
	ratio := func(in fleet.Span) float64 {
		if in.Steps() == 0 {
			return math.NaN()
		}
		return math.Exp(s.MemoryAt(in.To).LogRatio)
	}
	steps := s.untilSeen(to)[candidate]
	steps.From = s.lastStart(candidate, steps)
	for steps.From < steps.To && !s.Sides[candidate].Warm.Has(steps.From) {
		steps.From++
	}
	left := max(times-ratio(steps), 0)
	hours, _ := hoursToFill(s.View, ratio, steps.Last(s.Steps(GrowthLength)), left, left/earlyHorizon.Hours())
	return hours < earlyHorizon.Hours()
}
