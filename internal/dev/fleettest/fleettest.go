// Package fleettest builds simulated snapshots for tests. Their steps are minutes, counted from Epoch.
package fleettest

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

const (
	Epoch = 29_000_000 // the first step of every test fleet
	MiB   = 1 << 20
	sigma = 0.6 // of every test fleet's log-normal latency
)

var DefaultEdges = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10}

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
	name     string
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
}

var routeMedians = map[string]float64{"fast": 0.060, "slow": 0.300}

func (p Plan) withDefaults(name string, steps int64) Plan {
	set := func(c *Course, value float64) {
		if *c == nil {
			*c = Steady(value)
		}
	}
	set(&p.Speed, 1)
	set(&p.Load, 600)
	set(&p.Failing, 0.001)
	set(&p.Memory, 2000*MiB)
	if p.name = name; p.Hosts == 0 {
		p.Hosts = 6
	}
	if p.Workers == 0 {
		p.Workers = 2
	}
	if p.Mix == nil {
		p.Mix = map[string]float64{"fast": 0.75, "slow": 0.25}
	}
	if p.LastStep == 0 {
		p.LastStep = steps
	}
	return p
}

func SeriesOf(from, to int64, value Course) *fleet.Series {
	series := &fleet.Series{}
	series.Reserve(Epoch+from, Epoch+to)
	for minute := from; minute < to; minute++ {
		series.Set(Epoch+minute, value(minute))
	}
	return series
}

func medianOf(route string) float64 {
	if median, ok := routeMedians[route]; ok {
		return median
	}
	return 0.080
}

func (p Plan) build(seed uint64) *fleet.Group {
	g := &fleet.Group{
		Name: p.name, Selector: `{variant="` + p.name + `"}`,
		Routes: map[string]fleet.Route{}, Hosts: map[string]*fleet.Host{},
	}
	random, speeds := rand.New(rand.NewPCG(seed, 1)), make([]float64, p.LastStep)
	for minute := range speeds {
		speeds[minute] = p.Speed(int64(minute)) * math.Exp(p.Noise*random.NormFloat64())
	}
	over := func(value Course) *fleet.Series { return SeriesOf(0, p.LastStep, value) }
	var mean float64
	for _, route := range slices.Sorted(maps.Keys(p.Mix)) {
		count := func(m int64) float64 { return p.Load(m) * float64(p.Hosts) * p.Mix[route] }
		median := func(m int64) float64 { return medianOf(route) * speeds[m] }
		g.Routes[route] = fleet.Route{
			fleet.RubyTime:  p.timing(count, median),
			fleet.TotalTime: p.timing(count, func(m int64) float64 { return median(m) + 0.040 }),
		}
		mean += p.Mix[route] * medianOf(route) * math.Exp(sigma*sigma/2)
	}
	for i := range p.Hosts {
		seconds := func(m int64) float64 { return p.Load(m) * mean * speeds[m] }
		host := &fleet.Host{
			Name: fmt.Sprintf("%s-%d", p.name, i+1),
			Signals: map[fleet.Signal]*fleet.Series{
				fleet.Requests: over(p.Load), fleet.Responses: over(p.Load), fleet.RubySeconds: over(seconds),
				fleet.Errors: over(func(m int64) float64 { return p.Load(m) * p.Failing(m) }),
			},
			Processes: map[string]*fleet.Process{}, Crashes: map[string]*fleet.Series{},
		}
		for w := range p.Workers {
			id := fmt.Sprint(w)
			host.Processes[id] = &fleet.Process{ID: id, Signals: map[fleet.Signal]*fleet.Series{
				fleet.PSS: over(func(m int64) float64 { return p.Memory(m) / float64(p.Workers) }),
				fleet.CPU: over(func(m int64) float64 { return seconds(m) / float64(p.Workers) }),
			}}
		}
		g.Hosts[host.Name] = host
	}
	return g
}

func (p Plan) timing(count, median Course) *fleet.Timing {
	over := func(value Course) *fleet.Series { return SeriesOf(0, p.LastStep, value) }
	timing := &fleet.Timing{
		Count: over(count),
		Sum:   over(func(m int64) float64 { return count(m) * median(m) * math.Exp(sigma*sigma/2) }),
	}
	for _, edge := range p.Edges {
		timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: edge, Count: over(func(m int64) float64 {
			return count(m) * math.Erfc(-math.Log(edge/median(m))/sigma/math.Sqrt2) / 2
		})})
	}
	if p.Edges != nil {
		timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: math.Inf(1), Count: over(count)})
	}
	if p.Summary {
		timing.Quantiles = map[float64]*fleet.Series{}
		for _, q := range []float64{0.5, 0.9, 0.99} {
			factor := math.Exp(sigma * math.Sqrt2 * math.Erfinv(2*q-1))
			timing.Quantiles[q] = over(func(m int64) float64 { return median(m) * factor })
		}
	}
	return timing
}

// SideBySide returns a snapshot of two groups over so many minutes.
func SideBySide(minutes int64, base, cand Plan) *fleet.Snapshot {
	s := &fleet.Snapshot{
		Step: time.Minute, From: Epoch, To: Epoch + minutes, Warmup: 10 * time.Minute,
		Baseline: base.withDefaults("web", minutes).build(1), Candidate: cand.withDefaults("yjit", minutes).build(2),
		Origins: map[string]fleet.Origin{},
	}
	for _, key := range []string{"ruby_time", "total_time", "requests", "responses", "errors", "pss", "cpu", "crashes"} {
		s.Origins[key] = fleet.Origin{Method: "from " + key, Queries: []string{"query of " + key}}
	}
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

func At(minute int64) time.Time { return time.Unix((Epoch+minute)*60, 0).UTC() }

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
