package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

const (
	hostLength = 30 * time.Minute // over which a host's latency and load are taken
	goneLength = time.Hour        // for which a host that has left stays listed

	growthLength = 3 * time.Hour // over which memory growth is measured
	growthLeast  = 20 * time.Minute
	growthPoints = 16
)

// hostReport is a Host, and what it takes to rank it and to write its notes.
type hostReport struct {
	Host
	requests float64
	steady   bool          // its memory grows steadily
	watched  time.Duration // since its warm-up
	used     float64       // share of its memory limit
	notes    []Note
}

// describeHosts lists the hosts of both sides, worst first, and notes their problems.
func (a *analysis) describeHosts(h *history) ([]Host, []Note) {
	var reports []*hostReport
	for side, steps := range a.watched(a.window.to) {
		var group []*hostReport
		for _, m := range a.groups[side].hosts {
			report := a.describeHost(m, side, steps, h)
			if _, _, lately := m.requests.Last(steps.last(a.Steps(goneLength)).from, steps.to); lately || report.Crashes > 0 {
				group = append(group, report)
			}
		}
		a.diagnose(group)
		reports = append(reports, group...)
	}
	slices.SortStableFunc(reports, func(x, y *hostReport) int {
		return cmp.Or(y.Severity.rank()-x.Severity.rank(), len(y.notes)-len(x.notes),
			cmp.Compare(y.Crashes, x.Crashes), cmp.Compare(y.VersusGroup, x.VersusGroup))
	})
	hosts, notes := []Host{}, []Note(nil)
	for _, report := range reports {
		hosts = append(hosts, report.Host)
		if a.rollout == nil || report.Side == sideNames[candidate] {
			notes = append(notes, report.notes...)
		}
	}
	return hosts, notes
}

func (a *analysis) describeHost(m *member, side int, steps span, h *history) *hostReport {
	r := &hostReport{Host: Host{Name: m.Name, Side: sideNames[side], Status: "warm", Severity: Info, Crashes: missing}}
	for _, c := range h.restarts[side] {
		if c.host == m {
			r.Restarts++
		}
	}
	crashes := 0
	for _, c := range a.groups[side].crashes {
		if c.host == m && steps.holds(c.step) {
			crashes += c.count
		}
	}
	if crashes > 0 || a.exports(fleet.CrashesKey) {
		r.Crashes = Number(crashes)
	}
	a.followHost(r, m, steps)

	if !m.presentAt(steps.to) {
		r.Status = "gone"
	} else if m.warmUntil(steps.to-1) >= steps.to {
		r.Status = "warming"
	}
	if _, last, ok := m.requests.Last(steps.from, steps.to); ok {
		steps.to = last + 1
	}
	a.measureLoad(r, m, steps.last(a.stepsIn(hostLength, leastSteps)))
	a.measureMemory(r, m, steps)
	r.Age = figureOf(stats.Median(a.workerAges(m, steps.to)))
	if start, ok := a.lastStart(m, steps.to); ok {
		r.Age = figureOf(a.Time(steps.to).Sub(start).Seconds())
	}
	return r
}

func (a *analysis) followHost(r *hostReport, m *member, steps span) {
	seconds, requests := a.hostLatency(m)
	r.LatencyTrend, r.MemoryTrend = gaps(a.points()), gaps(a.points())
	latency, mean := cells{count: requests, sums: []*fleet.Series{seconds}}, []float64{0}
	for i := range a.points() {
		point := a.point(i).within(steps)
		if latency.pool(latency.spikeOrAll(point, slowStep), mean) > 0 {
			r.LatencyTrend[i] = float64(figureOf(mean[0]))
		}
		if _, last, ok := requests.Last(point.from, point.to); ok {
			r.MemoryTrend[i] = reading(m.memory, span{steps.from, last + 1})
		}
	}
}

// measureLoad takes latency from the host's warm steps, unless it has none.
func (a *analysis) measureLoad(r *hostReport, m *member, steps span) {
	requests, samples := sumOver(m.requests, steps)
	r.Throughput = figureOf(requests / a.duration(int64(samples)).Seconds())
	var seconds float64
	m.eachWarmStep(a.hostLatency, steps, func(_ int64, amount, per float64) {
		seconds += amount
		r.requests += per
	})
	r.Latency = figureOf(seconds / r.requests)
	series, _ := a.hostLatency(m)
	if seconds, samples := sumOver(series, steps); r.requests == 0 && samples > 0 {
		r.Latency = figureOf(seconds / requests)
	}
}

func (a *analysis) measureMemory(r *hostReport, m *member, steps span) {
	r.Memory = figureOf(reading(m.memory, steps))
	r.MemoryLimit = figureOf(reading(m.Signals[fleet.MemoryLimit], steps))
	a.measureProcesses(r, m, steps)

	if start, ok := a.lastStart(m, steps.to); ok {
		steps.from = max(steps.from, m.warmUntil(a.StepAt(start)))
	}
	growth, steady := a.growth(m.memory, steps)
	r.Growth, r.steady, r.watched = figureOf(growth), steady, a.duration(steps.within(extent(m.memory)).steps())

	// A limit bounds the container, which one worker's RSS says little about.
	limited := m.Signals[fleet.HostMemory]
	if limited.Empty() && a.memory.signal == fleet.PSS {
		limited = m.memory
	}
	used := reading(limited, steps)
	r.used, r.UntilLimit = used/float64(r.MemoryLimit), missing
	if !r.MemoryLimit.Known() {
		return
	}
	if growth, steady := a.growth(limited, steps); steady {
		r.UntilLimit = figureOf(max(float64(r.MemoryLimit)-used, 0) / growth * time.Hour.Seconds())
	}
}

// measureProcesses tells master from workers, among the processes seen last.
func (a *analysis) measureProcesses(r *hostReport, m *member, steps span) {
	signal := fleet.RSS
	if a.exports(string(fleet.PSS)) {
		signal = fleet.PSS
	}
	var counts, workerBytes, masterBytes []float64
	for step := steps.last(memorySteps).from; step < steps.to; step++ {
		var workers, worker, master float64
		for _, p := range m.processes {
			if bytes := p.Signals[signal].At(step); bytes > 0 && p.Master {
				master += bytes
			} else if bytes > 0 {
				workers, worker = workers+1, worker+bytes
			}
		}
		if workers > 0 {
			counts, workerBytes = append(counts, workers), append(workerBytes, worker/workers)
		}
		if master > 0 {
			masterBytes = append(masterBytes, master)
		}
	}
	r.Workers = figureOf(math.Floor(stats.Median(counts)))
	r.WorkerMemory, r.MasterMemory = figureOf(stats.Median(workerBytes)), figureOf(stats.Median(masterBytes))
}

// growth returns how fast a gauge has risen lately, in an hour, or NaN if it has
// not been watched for long enough.
func (a *analysis) growth(gauge *fleet.Series, steps span) (perHour float64, steady bool) {
	steps = steps.within(extent(gauge)).last(a.Steps(growthLength))
	if steps.steps() < a.stepsIn(growthLeast, leastSteps) {
		return math.NaN(), false
	}
	var hours, values []float64
	for i := range growthPoints {
		part := steps.part(i, growthPoints)
		if value, step, ok := gauge.Last(part.from, part.to); ok {
			hours, values = append(hours, a.duration(step-steps.from).Hours()), append(values, value)
		}
	}
	if len(values) < leastSteps {
		return math.NaN(), false
	}
	return stats.Slope(hours, values)
}
