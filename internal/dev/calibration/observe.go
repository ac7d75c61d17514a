package main

import (
	"math"
	"math/rand/v2"
	"time"

	"jitdash/internal/compare/fleet"
)

// edges are the default buckets of Prometheus's clients, in seconds.
var edges = [...]float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, math.Inf(1)}

// edgeRatios holds the log ratio of each finite edge to each route's mean.
var edgeRatios = func() (ratios [len(routes)][len(edges) - 1]float64) {
	for i, route := range routes {
		for k := range ratios[i] {
			ratios[i][k] = math.Log(edges[k] / route.seconds)
		}
	}
	return ratios
}()

var hostSignals = [...]fleet.Signal{
	fleet.Requests, fleet.RubySeconds, fleet.TotalSeconds, fleet.Errors, fleet.Lifetime, fleet.Up,
	fleet.HostMemory, fleet.MemoryLimit, fleet.CrashesCounted,
}

func timeOf(minute int) time.Time { return time.Unix(int64(origin+minute)*60, 0) }

func steps(from, to int) fleet.Span { return fleet.Between(int64(origin+from), int64(origin+to)) }

// observer turns what the servers did into snapshots, as the poller would.
type observer struct {
	design        design
	window        fleet.Span
	sides, before []*tally
}

func newObserver(d design, minutes int) *observer {
	o := &observer{design: d, window: steps(0, minutes)}
	if d == beforeAfter {
		o.window = steps(-d.past, minutes)
	}
	for range 1 + d.candidates {
		o.sides, o.before = append(o.sides, newTally(o.window)), append(o.before, newTally(steps(-d.past, 0)))
	}
	return o
}

func (o *observer) add(v *server, side, minute int, did *served) {
	t := o.sides[side]
	if !o.window.Holds(int64(origin + minute)) {
		t = o.before[side]
	}
	t.addHost(v, minute, did)
	t.addRoutes(v, minute, did)
}

func (o *observer) snapshots(r *rand.Rand) (snapshots []*fleet.Snapshot) {
	s := fleet.Snapshot{
		Step: time.Minute, From: o.window.From, To: o.window.To, Warmup: warmup * time.Minute,
		ByWorker: o.design == workers, Origins: map[string]fleet.Origin{},
	}
	for _, key := range []string{
		string(fleet.RubyTime), string(fleet.TotalTime), fleet.TotalTime.BucketsKey(), string(fleet.Responses),
		fleet.CrashesKey, fleet.StatusesKey, fleet.RouteErrorsKey,
	} {
		s.Origins[key] = fleet.Origin{Method: "simulated"}
	}
	for _, signal := range hostSignals {
		s.Origins[string(signal)] = fleet.Origin{Method: "simulated"}
	}
	var all []*fleet.Group
	for side, t := range o.sides {
		if all = append(all, t.group(r)); o.design.found == fleet.History {
			// The poller stops a step short of the switch.
			all[side].Before, s.Switched, s.History = o.before[side].group(r), timeOf(0), steps(-o.design.past, -1)
		}
	}
	if s.Baseline = all[0]; o.design == beforeAfter {
		s.Deploy, all = timeOf(0), append(all, s.Baseline)
	}
	if len(all) > 2 {
		s.Arms = all[1:]
	}
	for _, s.Candidate = range all[1:] {
		snapshots = append(snapshots, new(s))
	}
	return snapshots
}

// tally adds up one group over some steps.
type tally struct {
	in     fleet.Span
	hosts  map[*server]*hostTally
	routes [][len(routes)]routeMinute // for each step
}

type hostTally struct {
	signals [len(hostSignals)]*fleet.Series
	crashes *fleet.Series
	starts  []fleet.Start
	started int
}

// routeMinute is one route of a group in one minute. Its timings leave out warm-up.
type routeMinute struct {
	requests, ruby, total float64
	errors, failingHosts  float64
	// These are expected counts, around which the real ones are drawn once for the whole group.
	upTo     [len(edges) - 1]float64
	statuses [len(statuses)]float64
}

func newTally(in fleet.Span) *tally {
	return &tally{in, map[*server]*hostTally{}, make([][len(routes)]routeMinute, in.Steps())}
}

func (t *tally) addHost(v *server, minute int, did *served) {
	h := t.hosts[v]
	if h == nil {
		h = &hostTally{crashes: fleet.Blank(t.in), started: math.MinInt}
		for i := range h.signals {
			h.signals[i] = fleet.Blank(t.in)
		}
		t.hosts[v] = h
	}
	if h.started != v.started {
		start := fleet.Start{Time: timeOf(v.started), Restart: v.started > -v.design.past, Evidence: "start time"}
		h.started, h.starts = v.started, append(h.starts, start)
	}
	var up float64
	if did.allScraped {
		up = 1
	}
	at := int64(origin+minute) - t.in.From
	for i, value := range [len(hostSignals)]float64{
		sum(did.requests), sum(did.ruby), sum(did.total), sum(did.errors), v.lifetime, up, did.memory, memoryLimit, 1,
	} {
		h.signals[i].Values[at] = float32(value)
	}
	h.crashes.Values[at] = float32(did.crashes)
}

func sum(byRoute [len(routes)]float64) (total float64) {
	for _, v := range byRoute {
		total += v
	}
	return total
}

func (t *tally) addRoutes(v *server, minute int, did *served) {
	for i, n := range did.requests {
		m := &t.routes[int64(origin+minute)-t.in.From][i]
		m.errors, m.failingHosts = m.errors+did.errors[i], m.failingHosts+min(did.errors[i], 1)
		for k, share := range v.statusShares {
			m.statuses[k] += n * share
		}
		if minute < v.started+warmup {
			continue
		}
		m.requests, m.ruby, m.total = m.requests+n, m.ruby+did.ruby[i], m.total+did.total[i]
		for k, edge := range edgeRatios[i] {
			share := v.curve.at(edge - did.slowness)
			if did.stall > 0 {
				share += (v.curve.at(edge-did.slowness-did.stall) - share) / scrapes
			}
			m.upTo[k] += n * share
		}
	}
}

func (t *tally) group(r *rand.Rand) *fleet.Group {
	g := &fleet.Group{
		Hosts: map[string]*fleet.Host{}, Routes: map[string]fleet.Route{}, Responses: map[string]*fleet.RouteResponses{},
	}
	for v, h := range t.hosts {
		signals := map[fleet.Signal]*fleet.Series{}
		for i, signal := range hostSignals {
			signals[signal] = trimmed(h.signals[i])
		}
		signals[fleet.Responses] = signals[fleet.Requests]
		crashes := map[string]*fleet.Series{"SEGV": trimmed(h.crashes)}
		g.Hosts[v.name] = &fleet.Host{Name: v.name, Signals: signals, Crashes: crashes, Starts: h.starts}
	}
	for i, route := range routes {
		g.Routes[route.name], g.Responses[route.name] = t.timings(r, i), t.responses(r, i)
	}
	return g
}

// trimmed drops the gaps at both ends of a series.
func trimmed(s *fleet.Series) *fleet.Series {
	s.Clear(0, 0)
	return s
}

// series returns a figure of a route, with a gap wherever it is 0.
func (t *tally) series(route int, figure func(*routeMinute) float64) *fleet.Series {
	s := fleet.Blank(t.in)
	for i := range t.routes {
		if v := figure(&t.routes[i][route]); v > 0 {
			s.Values[i] = float32(v)
		}
	}
	return trimmed(s)
}

func (t *tally) responses(r *rand.Rand, route int) *fleet.RouteResponses {
	responses := &fleet.RouteResponses{
		Errors:       t.series(route, func(m *routeMinute) float64 { return m.errors }),
		FailingHosts: t.series(route, func(m *routeMinute) float64 { return m.failingHosts }),
		ByStatus:     map[string]*fleet.Series{},
	}
	for k, status := range statuses {
		responses.ByStatus[status.code] = t.series(route, func(m *routeMinute) float64 { return poisson(r, m.statuses[k]) })
	}
	return responses
}

func (t *tally) timings(r *rand.Rand, route int) fleet.Route {
	count := t.series(route, func(m *routeMinute) float64 { return m.requests })
	ruby := &fleet.Timing{Count: count, Sum: t.series(route, func(m *routeMinute) float64 { return m.ruby })}
	total := &fleet.Timing{Count: count, Sum: t.series(route, func(m *routeMinute) float64 { return m.total })}
	for _, edge := range edges {
		total.Buckets = append(total.Buckets, fleet.Bucket{Upper: edge, Count: count.Clone()})
	}
	// Each edge, from the highest down, keeps a part of the requests that are left.
	for i := range count.Values {
		m := &t.routes[count.First-t.in.From+int64(i)][route]
		left, expected := m.requests, m.requests
		for k := len(m.upTo) - 1; k >= 0 && m.requests > 0; k-- {
			if left > 0 {
				left -= binomial(r, left, 1-m.upTo[k]/expected)
			}
			total.Buckets[k].Count.Values[i], expected = float32(left), m.upTo[k]
		}
	}
	return fleet.Route{fleet.RubyTime: ruby, fleet.TotalTime: total}
}
