package estimate

import (
	"time"

	"jitdash/internal/compare/fleet"
)

const (
	stalledShare  = 0.2 // of its expected requests, under which a host is not serving
	leastExpected = 10  // requests in a step, for their absence to count

	// A host or a route is failing at so many times the baseline's error rate, and so much more.
	FailingFactor, FailingGap = 3, 0.01
)

// Outage is a way in which hosts can fail to serve. No timing shows it.
type Outage int

// The outages.
const (
	Down    Outage = iota // the host fails its scrapes, step after step
	Stalled               // it answers them, and serves almost nothing: it hangs, or the load balancer has dropped it
	Failing               // far more of its requests fail than the baseline's do
	Unseen                // the whole group has no data
)

// Downtime is how much of some steps a group or a host lost to one kind of outage.
type Downtime struct {
	Host         string // "" for a group
	Steps, Share float64
}

// Uptime keeps the steps that each host lost.
type Uptime struct {
	view *fleet.View
	// lost has, by side, kind and host, the lost steps and those of them in which the host had no requests to count.
	lost [2][Unseen][]fleet.Totals
}

func newUptime(v *fleet.View, responses *Responses, before fleet.Span) *Uptime {
	u := &Uptime{view: v}
	for side, g := range v.Sides {
		expected, tooMany := expectedRequests(v, side), responses.failingRates(side, before)
		for _, m := range g.Members {
			up, in := m.Signals[fleet.Up], v.Data
			if !m.Requests.Empty() {
				in.From = max(in.From, m.Requests.First) // until its first request, it was booting
			}
			down := func(step int64) bool { return up.At(step) == 0 && up.At(step-1) == 0 }
			stalled := func(step int64) bool {
				due := expected.At(step) * m.ShareAt(step)
				return due >= leastExpected && m.Requests.At(step) < stalledShare*due && m.WarmAt(step) && up.At(step) != 0
			}
			failing := func(step int64) bool {
				errors := m.Signals[fleet.Errors].At(step)
				return errors > 1 && errors > tooMany.At(step)*m.Signals[fleet.Responses].At(step)
			}
			lost, serving := &u.lost[side], in.Within(m.Requests.Extent())
			lost[Down] = append(lost[Down], lostSteps(m, in.Within(up.Extent()), down))
			lost[Stalled] = append(lost[Stalled], lostSteps(m, serving, stalled))
			lost[Failing] = append(lost[Failing], lostSteps(m, serving, failing))
		}
	}
	return u
}

func lostSteps(m *fleet.Member, in fleet.Span, lost func(step int64) bool) (totals fleet.Totals) {
	totals.Reset(2, 0)
	for step := in.From; step < in.To; step++ {
		if lost(step) && m.Requests.Has(step) {
			totals.Add(step, 1, 0)
		} else if lost(step) {
			totals.Add(step, 1, 1)
		}
	}
	return totals
}

// expectedRequests returns what each host of a side would serve in each step, if the side kept the share of all
// requests that it had in the hour before. The halves of a split share one queue, so there it goes by their workers.
func expectedRequests(v *fleet.View, side int) *fleet.Series {
	expected, past := fleet.Blank(v.Data), fleet.Totals{}
	past.Reset(2, v.Data.Steps())
	for step := v.Data.From; step < v.Data.To; step++ {
		own, other := v.Sides[side].Requests.At(step), v.Sides[1-side].Requests.At(step)
		if finite(own + other) {
			hosts, _ := v.Sides[side].Size.Pair(fleet.Between(step, step+1))
			due := own + other
			if v.ByWorker {
				others, _ := v.Sides[1-side].Size.Pair(fleet.Between(step, step+1))
				due *= hosts / (hosts + others)
			}
			past.Add(step, own, due)
			usual, all := past.Pair(fleet.Between(step-v.Steps(time.Hour), step+1))
			expected.Set(step, due*usual/all/hosts)
		}
	}
	return expected
}

// Lost returns the downtime of a side in some steps, and that of each of its hosts that had any.
func (u *Uptime) Lost(kind Outage, side int, in fleet.Span) (group Downtime, hosts []Downtime) {
	g, steps := u.view.Sides[side], float64(in.Steps())
	if kind == Unseen {
		share := 1 - g.SeenShare(in)
		return Downtime{Steps: share * steps, Share: share}, nil
	}
	hostSteps, _ := g.Presence.Pair(in)
	for i := range u.lost[side][kind] {
		if lost, absent := u.lost[side][kind][i].Pair(in); lost > 0 {
			group.Steps, hostSteps = group.Steps+lost, hostSteps+absent
			hosts = append(hosts, Downtime{g.Members[i].Name, lost, lost / steps})
		}
	}
	group.Share = group.Steps / max(hostSteps, 1)
	return group, hosts
}
