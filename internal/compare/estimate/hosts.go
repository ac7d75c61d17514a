package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	hostLength = 30 * time.Minute // over which a host's latency and load are taken
	goneLength = time.Hour        // for which a host that has left stays listed
)

// HostStatus is a host's status in the JSON report.
type HostStatus string

// The statuses.
const (
	Warm    HostStatus = "warm"
	Warming HostStatus = "warming"
	Gone    HostStatus = "gone"
)

// Host is the state of one host at the end of its side's window. What is unknown is NaN.
type Host struct {
	Name   string
	Status HostStatus
	Age    float64 // seconds

	Latency, Requests float64 // the deciding measure's mean lately, and the warm requests behind it
	VersusGroup       float64 // 0.2 is 20% above the median latency of its side's warm hosts
	Throughput        float64 // requests a second

	HostMemory
	Workers, WorkerMemory, MasterMemory float64

	Restarts int
	Crashes  []fleet.Crash
	Counted  bool // its crashes are

	LatencyTrend, MemoryTrend []float64
	BoundedTrend              []float64 // of the memory that Bound limits; nil without a limit
}

// CrashCount returns how often the host crashed.
func (h *Host) CrashCount() (count int) {
	for _, c := range h.Crashes {
		count += c.Count
	}
	return count
}

// describeHosts lists the hosts that served lately or crashed, by name.
func describeHosts(s *Study, timeline Timeline) (hosts [2][]*Host) {
	for side, steps := range s.Design.Watched(s.To) {
		var latencies []float64
		for _, m := range s.Sides[side].Members {
			h := describeHost(s, m, side, steps)
			if _, _, lately := m.Requests.Last(steps.Last(s.Steps(goneLength)).From, steps.To); !lately && h.Crashes == nil {
				continue
			}
			h.follow(s, m, steps, timeline)
			if hosts[side] = append(hosts[side], h); h.Status == Warm && finite(h.Latency) {
				latencies = append(latencies, h.Latency)
			}
		}
		typical := stats.Median(latencies)
		for _, h := range hosts[side] {
			h.VersusGroup = orNaN(h.Latency/typical - 1)
		}
	}
	return hosts
}

func describeHost(s *Study, m *fleet.Member, side int, steps fleet.Span) *Host {
	h := &Host{Name: m.Name, Status: Warm}
	for _, c := range s.Past.Restarts[side] {
		if c.Host == m {
			h.Restarts++
		}
	}
	for _, c := range s.Sides[side].Crashes {
		if c.Host == m && steps.Holds(c.Step) {
			h.Crashes = append(h.Crashes, c)
		}
	}
	_, _, h.Counted = m.Signals[fleet.CrashesCounted].Last(steps.From, steps.To)
	if !s.Sides[baseline].CountsCrashes(s.Data) && !s.Sides[candidate].CountsCrashes(s.Data) {
		h.Counted = s.Exports(fleet.CrashesKey) // the snapshot does not say on which hosts
	}
	if !m.PresentAt(steps.To) {
		h.Status = Gone
	} else if m.WarmUntil(steps.To-1) >= steps.To {
		h.Status = Warming
	}
	if _, last, ok := m.Requests.Last(steps.From, steps.To); ok {
		steps.To = last + 1
	}
	h.measureLoad(s, m, steps.Last(max(s.Steps(hostLength), LeastSteps)))
	h.measureProcesses(s, m, steps)
	h.HostMemory, h.Age = hostMemory(s, m, steps), stats.Median(workerAges(s.View, m, steps.To))
	if start, ok := m.LastStart(s.Time(steps.To)); ok {
		h.Age = s.Time(steps.To).Sub(start).Seconds()
	}
	return h
}

func (h *Host) follow(s *Study, m *fleet.Member, steps fleet.Span, timeline Timeline) {
	seconds, requests := s.hostLatency(m)
	h.LatencyTrend, h.MemoryTrend = timeline.gaps(), timeline.gaps()
	if finite(h.LimitUsed) {
		h.BoundedTrend = timeline.gaps()
	}
	latency, mean := oneColumn(requests, seconds), []float64{0}
	for i := range timeline.Points {
		point := timeline.Point(i).Within(steps)
		if latency.average(latency.spikeOrAll(point, slowStep), mean) > 0 {
			h.LatencyTrend[i] = orNaN(mean[0])
		}
		if _, last, ok := requests.Last(point.From, point.To); ok {
			sofar := fleet.Between(steps.From, last+1)
			if h.MemoryTrend[i] = reading(m.Memory, sofar); h.BoundedTrend != nil {
				h.BoundedTrend[i] = reading(h.bounded, sofar)
			}
		}
	}
}

// measureLoad takes latency from the host's warm steps, unless it has none.
func (h *Host) measureLoad(s *Study, m *fleet.Member, steps fleet.Span) {
	requests, samples := m.Requests.Sum(steps)
	h.Throughput = requests / s.Duration(int64(samples)).Seconds()
	var seconds float64
	hostRatio(s.hostLatency).eachWarmStep(m, steps, func(_ int64, amount, per float64) {
		seconds += amount
		h.Requests += per
	})
	h.Latency = orNaN(seconds / h.Requests)
	series, compared := s.hostLatency(m)
	if seconds, samples := series.Sum(steps); h.Requests == 0 && samples > 0 && seconds >= 0 {
		requests, _ = compared.Sum(steps)
		h.Latency = orNaN(seconds / requests)
	}
}

// measureProcesses tells masters from workers, among the processes seen last.
func (h *Host) measureProcesses(s *Study, m *fleet.Member, steps fleet.Span) {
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
	h.Workers = math.Floor(stats.Median(counts))
	h.WorkerMemory, h.MasterMemory = stats.Median(workerBytes), stats.Median(masterBytes)
}
