package model

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/fleet"
)

const (
	epoch = 29_000_000 // the first step of every test fleet
	mib   = 1 << 20
	sigma = 0.6 // of every test fleet's log-normal latency
)

var defaultEdges = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10}

// course gives a value for each minute of a test, counted from epoch.
type course func(minute int64) float64

func steady(value float64) course { return func(int64) float64 { return value } }

func switching(before float64, minute int64, after float64) course {
	return func(m int64) float64 {
		if m < minute {
			return before
		}
		return after
	}
}

// plan describes one simulated group. Its zero fields have usual values.
type plan struct {
	name     string
	hosts    int
	workers  int
	speed    course             // multiplies latency
	load     course             // requests per host and step
	failing  course             // share of requests
	memory   course             // PSS per host
	mix      map[string]float64 // share of requests by route
	edges    []float64          // bucket edges, or nil for none
	summary  bool
	noise    float64 // of each step's latency
	lastStep int64   // the group goes silent here
}

var routeMedians = map[string]float64{"fast": 0.060, "slow": 0.300}

func (p plan) withDefaults(name string, steps int64) plan {
	set := func(c *course, value float64) {
		if *c == nil {
			*c = steady(value)
		}
	}
	set(&p.speed, 1)
	set(&p.load, 600)
	set(&p.failing, 0.001)
	set(&p.memory, 2000*mib)
	if p.name = name; p.hosts == 0 {
		p.hosts = 6
	}
	if p.workers == 0 {
		p.workers = 2
	}
	if p.mix == nil {
		p.mix = map[string]float64{"fast": 0.75, "slow": 0.25}
	}
	if p.lastStep == 0 {
		p.lastStep = steps
	}
	return p
}

func seriesOf(from, to int64, value course) *fleet.Series {
	series := &fleet.Series{}
	series.Reserve(epoch+from, epoch+to)
	for minute := from; minute < to; minute++ {
		series.Set(epoch+minute, value(minute))
	}
	return series
}

func medianOf(route string) float64 {
	if median, ok := routeMedians[route]; ok {
		return median
	}
	return 0.080
}

func (p plan) build(seed uint64) *fleet.Group {
	g := &fleet.Group{
		Name: p.name, Selector: `{variant="` + p.name + `"}`,
		Routes: map[string]fleet.Route{}, Hosts: map[string]*fleet.Host{},
	}
	random, speeds := rand.New(rand.NewPCG(seed, 1)), make([]float64, p.lastStep)
	for minute := range speeds {
		speeds[minute] = p.speed(int64(minute)) * math.Exp(p.noise*random.NormFloat64())
	}
	over := func(value course) *fleet.Series { return seriesOf(0, p.lastStep, value) }
	var mean float64
	for _, route := range slices.Sorted(maps.Keys(p.mix)) {
		count := func(m int64) float64 { return p.load(m) * float64(p.hosts) * p.mix[route] }
		median := func(m int64) float64 { return medianOf(route) * speeds[m] }
		g.Routes[route] = fleet.Route{fleet.RubyTime: p.timing(count, median), fleet.TotalTime: p.timing(count, func(m int64) float64 { return median(m) + 0.040 })}
		mean += p.mix[route] * medianOf(route) * math.Exp(sigma*sigma/2)
	}
	for i := range p.hosts {
		seconds := func(m int64) float64 { return p.load(m) * mean * speeds[m] }
		host := &fleet.Host{
			Name: fmt.Sprintf("%s-%d", p.name, i+1),
			Signals: map[fleet.Signal]*fleet.Series{
				fleet.Requests: over(p.load), fleet.Responses: over(p.load), fleet.RubySeconds: over(seconds),
				fleet.Errors: over(func(m int64) float64 { return p.load(m) * p.failing(m) }),
			},
			Processes: map[string]*fleet.Process{}, Crashes: map[string]*fleet.Series{},
		}
		for w := range p.workers {
			id := fmt.Sprint(w)
			host.Processes[id] = &fleet.Process{ID: id, Signals: map[fleet.Signal]*fleet.Series{
				fleet.PSS: over(func(m int64) float64 { return p.memory(m) / float64(p.workers) }),
				fleet.CPU: over(func(m int64) float64 { return seconds(m) / float64(p.workers) }),
			}}
		}
		g.Hosts[host.Name] = host
	}
	return g
}

func (p plan) timing(count, median course) *fleet.Timing {
	over := func(value course) *fleet.Series { return seriesOf(0, p.lastStep, value) }
	timing := &fleet.Timing{
		Count: over(count),
		Sum:   over(func(m int64) float64 { return count(m) * median(m) * math.Exp(sigma*sigma/2) }),
	}
	for _, edge := range p.edges {
		timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: edge, Count: over(func(m int64) float64 {
			return count(m) * math.Erfc(-math.Log(edge/median(m))/sigma/math.Sqrt2) / 2
		})})
	}
	if p.edges != nil {
		timing.Buckets = append(timing.Buckets, fleet.Bucket{Upper: math.Inf(1), Count: over(count)})
	}
	if p.summary {
		timing.Quantiles = map[float64]*fleet.Series{}
		for _, q := range []float64{0.5, 0.9, 0.99} {
			timing.Quantiles[q] = over(func(m int64) float64 { return median(m) * math.Exp(sigma*math.Sqrt2*math.Erfinv(2*q-1)) })
		}
	}
	return timing
}

// sideBySide returns a snapshot of two groups over so many minutes.
func sideBySide(minutes int64, base, cand plan) *Snapshot {
	s := &Snapshot{
		Step: time.Minute, From: epoch, To: epoch + minutes, Warmup: 10 * time.Minute,
		Baseline: base.withDefaults("web", minutes).build(1), Candidate: cand.withDefaults("yjit", minutes).build(2),
		Origins: map[string]fleet.Origin{},
	}
	for _, key := range []string{"ruby_time", "total_time", "requests", "responses", "errors", "pss", "cpu", "crashes"} {
		s.Origins[key] = fleet.Origin{Method: "from " + key, Queries: []string{"query of " + key}}
	}
	return s
}

// faster returns an hour in which the candidate takes 17% less time.
func faster() *Snapshot { return sideBySide(60, plan{}, plan{speed: steady(0.83)}) }

// beforeAndAfter returns a snapshot of one group with a deploy at a given minute.
func beforeAndAfter(minutes, deploy int64, p plan) *Snapshot {
	s := sideBySide(minutes, p, plan{hosts: 1})
	s.Candidate, s.Deploy = s.Baseline, at(deploy)
	return s
}

func at(minute int64) time.Time { return time.Unix((epoch+minute)*60, 0).UTC() }

func crashAt(host *fleet.Host, minutes ...int64) {
	host.Crashes["SEGV"] = &fleet.Series{}
	for _, minute := range minutes {
		host.Crashes["SEGV"].Set(epoch+minute, 1.07) // as a rate extrapolates it
	}
}

func restartAt(host *fleet.Host, minute int64) {
	host.Starts = append(host.Starts, fleet.Start{Time: at(minute), Restart: true, Evidence: "counter reset"})
}

// startGroup starts every host of a group at a minute, and leaves their warm-up out of its routes.
func startGroup(s *Snapshot, g *fleet.Group, minute int64) {
	start := fleet.Start{Time: at(minute), Evidence: "start time"}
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

func judged(s *Snapshot) Result { return Compare(s, DefaultExperiment()) }

func wantVerdict(t *testing.T, r Result, state State, headline string) {
	t.Helper()
	if r.Verdict.State != state || !strings.HasPrefix(r.Verdict.Reasons[0], headline) {
		t.Errorf("verdict %s %q, want %s %q", r.Verdict.State, r.Verdict.Reasons, state, headline)
	}
}

func wantChange(t *testing.T, c *Comparison, change, tolerance float64, outcome State) {
	t.Helper()
	if c == nil {
		t.Fatal("no such comparison")
	}
	if !(math.Abs(float64(c.Change)-change) <= tolerance) || c.Outcome != outcome {
		t.Errorf("%s: %+.4f %s (%s), want %+.4f %s", c.Label, c.Change, c.Outcome, c.Remark, change, outcome)
	}
}

func noteOf(r Result, code string) Note {
	if i := slices.IndexFunc(r.Notes, func(n Note) bool { return n.Code == code }); i >= 0 {
		return r.Notes[i]
	}
	return Note{}
}

func wantNote(t *testing.T, r Result, code string, severity Severity, text string) {
	t.Helper()
	if note := noteOf(r, code); note.Severity != severity || !strings.Contains(note.Text, text) {
		t.Errorf("want a %s note %s with %q in %v", severity, code, text, r.Notes)
	}
}
