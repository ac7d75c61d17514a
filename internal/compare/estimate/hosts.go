package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

const (
	hostLength = 30 * time.Minute // over which a host's latency and load are taken
	goneLength = time.Hour        // for which a host that has left stays listed
)

func windowOf(v *fleet.View, steps fleet.Span) result.Window {
	return result.Window{Start: v.Time(steps.From), End: v.Time(steps.To)}
}

// describeGroup describes one side, given the estimate of the deciding mean. It rounds counts, which come from rates.
func describeGroup(s *Study, side int, mean Estimate) result.Group {
	g, watched := s.Sides[side], s.Design.Watched(s.To)
	group := result.Group{
		Name: s.Design.groupNames()[side], Selector: g.Selector, Hosts: len(g.MembersIn(watched[side])),
		Window: windowOf(s.View, watched[side]), Requests: result.Missing, Errors: result.Missing, Compared: result.Missing,
	}
	if s.Alone && side == baseline {
		group.Selector = ""
	}
	if requests, samples := g.Requests.Sum(watched[side]); samples > 0 {
		group.Requests = result.NumberOf(math.Round(requests))
		group.Compared = min(result.NumberOf(math.Round(mean.Count[side])), group.Requests)
	}
	if errors := s.Responses.ErrorCounts(watched); errors.Count[side] > 0 {
		group.Errors = result.NumberOf(math.Round(errors.Events[side]))
	}
	return group
}

// describeHosts lists the hosts that served recently or crashed, by side and name.
func describeHosts(s *Study, timeline Timeline) (all []result.Host) {
	for side, steps := range s.Design.Watched(s.To) {
		var hosts []result.Host
		var latencies []float64
		for _, m := range s.Sides[side].Members {
			crashes := crashesOf(s, m, side)
			if _, _, recent := m.Requests.Last(steps.Last(s.Steps(goneLength)).From, steps.To); !recent && !(crashes > 0) {
				continue
			}
			h := describeHost(s, m, side, timeline)
			h.Crashes = crashes
			hosts = append(hosts, h)
			if h.Status == result.HostWarm && h.Latency.Known() {
				latencies = append(latencies, float64(h.Latency))
			}
		}
		typical := stats.Median(latencies)
		for _, h := range hosts {
			h.VersusGroup = result.NumberOf(float64(h.Latency)/typical - 1)
			all = append(all, h)
		}
	}
	return all
}

// crashesOf returns how often a host crashed, which is missing if it did not and nothing counts its crashes.
func crashesOf(s *Study, m *fleet.Member, side int) (count result.Number) {
	steps := s.Design.Watched(s.To)[side]
	for _, c := range s.Sides[side].Crashes {
		if c.Host == m && steps.Holds(c.Step) {
			count += result.Number(c.Count)
		}
	}
	_, _, counted := m.Signals[fleet.CrashesCounted].Last(steps.From, steps.To)
	if !s.Sides[baseline].CountsCrashes(s.Data) && !s.Sides[candidate].CountsCrashes(s.Data) {
		counted = s.Exports(fleet.CrashesKey) // the snapshot does not say on which hosts
	}
	if count == 0 && !counted {
		return result.Missing
	}
	return count
}

func describeHost(s *Study, m *fleet.Member, side int, timeline Timeline) result.Host {
	h := result.Host{Name: m.Name, Side: result.Sides[side], Status: result.HostWarm}
	watched := s.Design.Watched(s.To)[side]
	for _, c := range s.Past.Restarts[side] {
		if c.Host == m {
			h.Restarts++
		}
	}
	if !m.PresentAt(watched.To) {
		h.Status = result.HostGone
	} else if m.WarmUntil(watched.To-1) >= watched.To {
		h.Status = result.HostWarming
	}
	steps := watched // up to its last request
	if _, last, ok := m.Requests.Last(steps.From, steps.To); ok {
		steps.To = last + 1
	}
	measureLoad(&h, s, m, steps.Last(max(s.Steps(hostLength), MinSteps)))
	measureProcesses(&h, s, m, steps)
	measureGrowth(&h, s, m, steps)
	h.Age = result.NumberOf(stats.Median(workerAges(s.View, m, steps.To)))
	if start, ok := m.LastStart(s.Time(steps.To)); ok {
		h.Age = result.Number(s.Time(steps.To).Sub(start).Seconds())
	}
	seconds, requests := hostLatency(s.Deciding)(m)
	h.LatencyTrend = timeline.followLatency(oneColumn(requests, seconds), watched)
	h.MemoryTrend = timeline.followGauge(m.Memory, requests, watched)

	room := s.Headroom(m, steps, true)
	h.MemoryLimit, h.UntilLimit = result.NumberOf(room.Limit), result.NumberOf(room.UntilLimit)
	if finite(room.LimitUsed) {
		h.Headroom = &result.Headroom{
			Container: room.Container, Limit: room.ownLimit, Share: room.LimitUsed, OnCourse: room.OnCourse,
			Used: timeline.followGauge(room.ownMemory, requests, watched),
		}
	}
	return h
}

// followLatency returns a host's mean at each point.
func (t Timeline) followLatency(latency sample, in fleet.Span) []float64 {
	trend, mean := t.gaps(), []float64{0}
	for i := range trend {
		if latency.average(latency.spikeOrAll(t.Point(i).Within(in), slowStep), mean) > 0 {
			trend[i] = orNaN(mean[0])
		}
	}
	return trend
}

// followGauge returns a gauge's reading at each point in which its host had requests.
func (t Timeline) followGauge(gauge, requests *fleet.Series, in fleet.Span) []float64 {
	trend := t.gaps()
	for i := range trend {
		point := t.Point(i).Within(in)
		if _, last, ok := requests.Last(point.From, point.To); ok {
			trend[i] = reading(gauge, fleet.Between(in.From, last+1))
		}
	}
	return trend
}

// measureLoad takes latency from the host's warm steps, unless it has none.
func measureLoad(h *result.Host, s *Study, m *fleet.Member, steps fleet.Span) {
	requests, samples := m.Requests.Sum(steps)
	h.Throughput = result.NumberOf(requests / s.Duration(int64(samples)).Seconds())
	var seconds float64
	hostLatency(s.Deciding).eachStep(m, steps, warmSteps, func(_ int64, amount, per float64) {
		seconds += amount
		h.Requests += per
	})
	h.Latency = result.NumberOf(seconds / h.Requests)
	series, compared := hostLatency(s.Deciding)(m)
	seconds, samples = series.Sum(steps)
	if h.Requests == 0 && samples > 0 && seconds >= 0 {
		requests, _ = compared.Sum(steps)
		h.Latency = result.NumberOf(seconds / requests)
	}
}

// measureProcesses tells masters from workers, among the processes seen last.
func measureProcesses(h *result.Host, s *Study, m *fleet.Member, steps fleet.Span) {
	signal := fleet.RSS
	if s.Memory == fleet.PSS {
		signal = fleet.PSS
	}
	total := func(processes []*fleet.Process, step int64) (count, sum float64) {
		for _, p := range processes {
			if bytes := p.Signals[signal].At(step); bytes > 0 {
				count, sum = count+1, sum+bytes
			}
		}
		return count, sum
	}
	var counts, workerBytes, masterBytes []float64
	for step := steps.Last(memorySteps).From; step < steps.To; step++ {
		if count, bytes := total(m.Workers, step); count > 0 {
			counts, workerBytes = append(counts, count), append(workerBytes, bytes/count)
		}
		if count, bytes := total(m.Masters, step); count > 0 {
			masterBytes = append(masterBytes, bytes)
		}
	}
	h.Workers = result.NumberOf(math.Floor(stats.Median(counts)))
	h.WorkerMemory = result.NumberOf(stats.Median(workerBytes))
	h.MasterMemory = result.NumberOf(stats.Median(masterBytes))
}
