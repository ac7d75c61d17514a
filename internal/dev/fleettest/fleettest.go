// Package fleettest is shorthand for the tests of a comparison: it describes a fixture's world group by group, and
// edits the snapshot. Its steps are minutes, counted from Epoch.
package fleettest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

const (
	Epoch = fixture.Epoch
	MiB   = 1 << 20
	sigma = 0.6 // of every test fleet's log-normal latency
)

var DefaultEdges, At = fixture.DefaultEdges, fixture.At

// Course gives a value for each minute of a test, counted from epoch.
type Course func(minute int64) float64

func Steady(value float64) Course { return func(int64) float64 { return value } }

func Switching(before float64, minute int64, after float64) Course {
	return func(m int64) float64 {
		if m < minute {
			return before
		}
		return after
	}
}

// Plan describes one simulated group. Its zero fields have usual values.
type Plan struct {
	Hosts    int
	Workers  int
	Speed    Course             // multiplies latency
	Load     Course             // requests per host and step
	Failing  Course             // share of requests
	Memory   Course             // PSS per host
	Mix      map[string]float64 // share of requests by route
	Edges    []float64          // bucket edges, or nil for none
	Summary  bool
	Noise    float64 // of each step's latency
	LastStep int64   // the group goes silent here

	Queue        Course // mean seconds in the queue, or nil if that is not exported
	QueueByRoute bool   // otherwise it has no route, as the probe's has none
	OtherCPU     Course // seconds for each request that are used outside it
	IdleCPU      Course // cores that a host uses whatever its load

	// Worker gives each worker of a host its own start and PSS, in place of Memory.
	Worker func(minute int64, worker int) fixture.Worker
}

// routeMedians are of Ruby time, in seconds. Any other route takes 80 ms, and each request waits for 40 ms more.
var routeMedians = map[string]float64{"fast": 0.060, "slow": 0.300}

func (c Course) at(minute int64, usual float64) float64 {
	if c == nil {
		return usual
	}
	return c(minute)
}

func (p Plan) group(name string, minutes int64, seed uint64) *fleet.Group {
	minutes = cmp.Or(p.LastStep, minutes)
	if p.Mix == nil {
		p.Mix = map[string]float64{"fast": 0.75, "slow": 0.25}
	}
	var hosts []string
	for i := range cmp.Or(p.Hosts, 6) {
		hosts = append(hosts, fmt.Sprint(name, "-", i+1))
	}
	tally := fixture.Tally{
		Window:  fleet.Between(Epoch, Epoch+minutes),
		Signals: []fleet.Signal{fleet.Requests, fleet.Responses, fleet.RubySeconds, fleet.TotalSeconds, fleet.Errors},
		Workers: cmp.Or(p.Workers, 2), Edges: [2][]float64{p.Edges, p.Edges}, Summary: p.Summary, Sigma: sigma,
	}
	if p.Queue != nil {
		tally.Queue = fixture.QueueRouteless
	}
	if p.QueueByRoute {
		tally.Queue = fixture.QueueByRoute
	}
	random, routes, toMean := rand.New(rand.NewPCG(seed, 1)), slices.Sorted(maps.Keys(p.Mix)), math.Exp(sigma*sigma/2)
	for minute := range minutes {
		m := fixture.World{}.Moment(fixture.Host{}, float64(minute))
		m.Memory = p.Memory.at(minute, 2000*MiB)
		m.OtherCPU = p.OtherCPU.at(minute, 0)*p.Load.at(minute, 600) + 60*p.IdleCPU.at(minute, 0)
		for i := 0; p.Worker != nil && i < tally.Workers; i++ {
			m.Workers = append(m.Workers, p.Worker(minute, i))
		}
		speed, failing := p.Speed.at(minute, 1)*math.Exp(p.Noise*random.NormFloat64()), p.Failing.at(minute, 0.001)
		for _, route := range routes {
			perSecond, median := p.Load.at(minute, 600)*p.Mix[route]/60, cmp.Or(routeMedians[route], 0.080)*speed
			ok := fixture.Requests{Controller: route, Ruby: median * toMean, Waits: 0.040 * toMean, Queue: p.Queue.at(minute, 0)}
			failed := ok
			ok.Status, ok.PerSecond, failed.PerSecond = "200", perSecond*(1-failing), perSecond*failing
			m.Requests = append(m.Requests, ok, failed)
		}
		tally.Add(&m, hosts...)
	}
	g := tally.Group(nil)
	g.Name, g.Selector = name, `{variant="`+name+`"}`
	return g
}

// SideBySide returns a snapshot of two groups over so many minutes.
func SideBySide(minutes int64, base, cand Plan) *fleet.Snapshot {
	s := fixture.NewSnapshot(0, minutes,
		"ruby_time", "total_time", "requests", "responses", "errors", "pss", "cpu", "crashes")
	if base.Queue != nil || cand.Queue != nil {
		maps.Copy(s.Origins, fixture.NewSnapshot(0, 0, string(fleet.QueueTime)).Origins)
	}
	if base.Worker != nil || cand.Worker != nil {
		maps.Copy(s.Origins, fixture.NewSnapshot(0, 0, string(fleet.Age)).Origins)
	}
	s.Baseline, s.Candidate = base.group("web", minutes, 1), cand.group("yjit", minutes, 2)
	return s
}

// Faster returns an hour in which the candidate takes 17% less time.
func Faster() *fleet.Snapshot { return SideBySide(60, Plan{}, Plan{Speed: Steady(0.83)}) }

// BeforeAndAfter returns a snapshot of one group with a deploy at a given minute.
func BeforeAndAfter(minutes, deploy int64, p Plan) *fleet.Snapshot {
	s := SideBySide(minutes, p, Plan{Hosts: 1})
	s.Candidate, s.Deploy = s.Baseline, At(deploy)
	return s
}

func SeriesOf(from, to int64, value Course) *fleet.Series {
	series := fleet.Blank(fleet.Between(Epoch+from, Epoch+to))
	for minute := from; minute < to; minute++ {
		series.Set(Epoch+minute, value(minute))
	}
	return series
}

func CrashAt(host *fleet.Host, minutes ...int64) {
	host.Crashes["SEGV"] = &fleet.Series{}
	for _, minute := range minutes {
		host.Crashes["SEGV"].Set(Epoch+minute, 1.07) // as a rate extrapolates it
	}
}

func RestartAt(host *fleet.Host, minute int64) {
	host.Starts = append(host.Starts, fleet.Start{Time: At(minute), Restart: true, Evidence: "counter reset"})
}

// StartGroup starts every host of a group at a minute, and leaves their warm-up out of its routes.
func StartGroup(s *fleet.Snapshot, g *fleet.Group, minute int64) {
	start := fleet.Start{Time: At(minute), Evidence: "start time"}
	for _, host := range g.Hosts {
		host.Starts = append(host.Starts, start)
	}
	for _, route := range g.Routes {
		for _, timing := range route {
			timing.Count.Clear(s.WarmupSteps(start))
			timing.Sum.Clear(s.WarmupSteps(start))
		}
	}
}

// EachHost visits the hosts of a group by name.
func EachHost(g *fleet.Group, do func(i int64, host *fleet.Host)) {
	for i, name := range slices.Sorted(maps.Keys(g.Hosts)) {
		do(int64(i), g.Hosts[name])
	}
}

// SetJIT turns the JIT of every worker on (1) or off (0) for the first hour.
func SetJIT(g *fleet.Group, enabled float64) {
	for _, host := range g.Hosts {
		for _, p := range host.Processes {
			p.Signals[fleet.JITEnabled] = SeriesOf(0, 60, Steady(enabled))
		}
	}
}

// SetMemory sets the PSS of a host.
func SetMemory(host *fleet.Host, minutes int64, bytes Course) {
	for _, p := range host.Processes {
		p.Signals[fleet.PSS] = SeriesOf(0, minutes, func(m int64) float64 { return bytes(m) / float64(len(host.Processes)) })
	}
}
