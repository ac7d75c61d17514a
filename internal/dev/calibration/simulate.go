package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"jitdash/internal/fleet"
)

// The simulation counts time in minutes, which are also its steps.
const (
	day     = 24 * 60
	warmup  = 10
	scrapes = 4          // in a minute
	origin  = 29_000_000 // the step of minute 0

	meanSeconds   = 0.1
	perScrape     = 75  // requests of one host
	requestSpread = 1.2 // coefficient of variation of one request's time
	errorRate     = 0.001
	crashesPerDay = 0.5 // of one host
)

// setting is a simulated fleet.
type setting struct {
	hosts      [2]int  // baseline, candidate
	offset     float64 // sd of each host's fixed log latency
	groupNoise float64 // sd of the noise that one group's hosts share
	load       float64 // scales the swings that both groups share
	healthy    bool    // no host crashes, and the monitoring has no outage
}

// wander is noise that forgets its past: a first-order autoregressive process.
type wander struct{ value, keep, fresh float64 }

func newWander(r *rand.Rand, sd, minutes float64) wander {
	keep := math.Exp(-1 / (minutes * scrapes))
	return wander{sd * r.NormFloat64(), keep, sd * math.Sqrt(1-keep*keep)}
}

func (w *wander) next(r *rand.Rand) float64 {
	w.value = w.keep*w.value + w.fresh*r.NormFloat64()
	return w.value
}

// host is what one host did in each minute, with no change planted.
type host struct {
	name                               string
	requests, seconds, memory, crashes []float64
	errors, extraErrors                []float64 // the extra ones make the rate tenfold
}

// world is one run of a setting. A minute with no requests is a gap in the data.
type world struct {
	minutes int
	groups  [2][]host
}

// shared is what every host meets in one scrape.
type shared struct {
	traffic, slowness float64
	outage            bool // of the monitoring
}

func simulate(r *rand.Rand, s setting, minutes int) world {
	conditions := make([]shared, minutes*scrapes)
	load, phase, outageEnds := newWander(r, 0.05*s.load, 20), 2*math.Pi*r.Float64(), 0
	for i := range conditions {
		if r.Float64() < 1.0/(6*60*scrapes) && !s.healthy {
			outageEnds = i + 5*scrapes
		}
		daily := math.Sin(phase + 2*math.Pi*float64(i)/(day*scrapes))
		conditions[i] = shared{perScrape * (1 + 0.4*daily), 0.1*s.load*daily + load.next(r), i < outageEnds}
	}
	w := world{minutes: minutes}
	for side := range w.groups {
		own, noise := make([]shared, len(conditions)), newWander(r, s.groupNoise, 10)
		for i, c := range conditions {
			c.slowness += noise.next(r)
			own[i] = c
		}
		for i := range s.hosts[side] {
			h := simulateLatency(r, s.offset, own)
			h.name = fmt.Sprint(side, "-", i)
			h.simulateErrors(r)
			if h.simulateMemoryAndCrashes(r); s.healthy {
				clear(h.crashes)
			}
			w.groups[side] = append(w.groups[side], h)
		}
	}
	return w
}

func simulateLatency(r *rand.Rand, offsetSD float64, conditions []shared) host {
	minutes := len(conditions) / scrapes
	h := host{requests: make([]float64, minutes), seconds: make([]float64, minutes)}
	offset, quick, slow := offsetSD*r.NormFloat64(), newWander(r, 0.03, 2), newWander(r, 0.01, 60)
	for i, c := range conditions {
		mean := meanSeconds * math.Exp(c.slowness+offset+quick.next(r)+slow.next(r))
		mean *= max(1+requestSpread/math.Sqrt(c.traffic)*r.NormFloat64(), 0.1)
		if r.Float64() < 0.002 {
			mean *= math.Pow(1-r.Float64(), -1/1.5) // a stall, from Pareto(1.5)
		}
		if lost := r.Float64() < 0.02; !lost && !c.outage {
			h.requests[i/scrapes] += c.traffic
			h.seconds[i/scrapes] += c.traffic * mean
		}
	}
	return h
}

// simulateErrors gives the host its own rate, and a burst of about 20 errors
// over 1 to 3 minutes every 4 hours.
func (h *host) simulateErrors(r *rand.Rand) {
	h.errors, h.extraErrors = make([]float64, len(h.requests)), make([]float64, len(h.requests))
	rate := errorRate * math.Exp(0.2*r.NormFloat64())
	var burstEnds int
	var burst float64
	for minute, requests := range h.requests {
		if r.Float64() < 1.0/(4*60) {
			length := 1 + r.IntN(3)
			burstEnds, burst = minute+length, 20/float64(length)
		}
		expected := rate * requests
		if minute < burstEnds {
			expected += burst
		}
		h.errors[minute], h.extraErrors[minute] = poisson(r, expected), poisson(r, 9*rate*requests)
	}
}

func (h *host) simulateMemoryAndCrashes(r *rand.Rand) {
	h.memory, h.crashes = make([]float64, len(h.requests)), make([]float64, len(h.requests))
	level := 0.05 * r.NormFloat64()
	for minute := range h.memory {
		level += 0.005 / math.Sqrt(60) * r.NormFloat64()
		h.memory[minute] = (1 << 30) * math.Exp(level+0.25*(1-math.Exp(-float64(minute)/120)))
		if r.Float64() < crashesPerDay/day {
			h.crashes[minute] = 1
		}
	}
}

// poisson draws a count by waiting times, which suits the small means here.
func poisson(r *rand.Rand, mean float64) (count float64) {
	for spent := r.ExpFloat64(); spent < mean; spent += r.ExpFloat64() {
		count++
	}
	return count
}

// change is what is planted in a group.
type change struct {
	speed         func(minute int) float64 // multiplies latency; nil for none
	tenfoldErrors bool
}

// becomes returns a speed that changes at one minute.
func becomes(before float64, at int, after float64) func(int) float64 {
	return func(minute int) float64 {
		if minute < at {
			return before
		}
		return after
	}
}

// sideBySide returns the first minutes of both groups, which start cold together.
func (w world) sideBySide(minutes int, planted change) *fleet.Snapshot {
	s := emptySnapshot(minutes)
	s.Baseline, s.Candidate = observe(w.groups[0], minutes, 0, change{}), observe(w.groups[1], minutes, 0, planted)
	return s
}

// beforeAndAfter returns the baseline alone, restarted by a deploy at one minute.
func (w world) beforeAndAfter(deploy int, speed float64) *fleet.Snapshot {
	s := emptySnapshot(w.minutes)
	s.Baseline = observe(w.groups[0], w.minutes, deploy, change{speed: becomes(1, deploy, speed)})
	s.Candidate, s.Deploy = s.Baseline, timeOf(deploy)
	return s
}

func timeOf(minute int) time.Time { return time.Unix(int64(origin+minute)*60, 0) }

func emptySnapshot(minutes int) *fleet.Snapshot {
	s := &fleet.Snapshot{
		Step: time.Minute, From: origin, To: origin + int64(minutes), Warmup: warmup * time.Minute,
		Origins: map[string]fleet.Origin{string(fleet.RubyTime): {}, fleet.CrashesKey: {}},
	}
	for _, signal := range []fleet.Signal{fleet.Requests, fleet.Responses, fleet.HostMemory} {
		s.Origins[string(signal)] = fleet.Origin{}
	}
	return s
}

// observe returns a group as the poller would, with its hosts started at a given minute.
func observe(hosts []host, minutes, start int, planted change) *fleet.Group {
	speed := make([]float64, minutes)
	for minute := range speed {
		if speed[minute] = 1; planted.speed != nil {
			speed[minute] = planted.speed(minute)
		}
		if minute >= start {
			speed[minute] *= 1 + 0.5*math.Exp(-float64(minute-start)/2) // a cold start
		}
	}
	g := &fleet.Group{Hosts: map[string]*fleet.Host{}}
	count, sum := make([]float64, minutes), make([]float64, minutes)
	for _, h := range hosts {
		seconds, errors := make([]float64, minutes), make([]float64, minutes)
		for minute := range minutes {
			seconds[minute], errors[minute] = h.seconds[minute]*speed[minute], h.errors[minute]
			if planted.tenfoldErrors {
				errors[minute] += h.extraErrors[minute]
			}
			if minute < start || minute >= start+warmup {
				count[minute] += h.requests[minute]
				sum[minute] += seconds[minute]
			}
		}
		scraped := func(values []float64) *fleet.Series { return series(values[:minutes], h.requests) }
		requests := scraped(h.requests)
		g.Hosts[h.name] = &fleet.Host{
			Name: h.name, Starts: []fleet.Start{{Time: timeOf(start), Restart: start > 0}},
			Crashes: map[string]*fleet.Series{"SEGV": scraped(h.crashes)},
			Signals: map[fleet.Signal]*fleet.Series{
				fleet.Requests: requests, fleet.Responses: requests, fleet.Errors: scraped(errors),
				fleet.RubySeconds: scraped(seconds), fleet.HostMemory: scraped(h.memory),
			},
		}
	}
	g.Routes = map[string]fleet.Route{"": {fleet.RubyTime: {Count: series(count, count), Sum: series(sum, count)}}}
	return g
}

// series returns values, with a gap wherever there were no requests.
func series(values, requests []float64) *fleet.Series {
	s := &fleet.Series{First: origin, Values: make([]float32, len(values))}
	for minute, v := range values {
		if s.Values[minute] = float32(v); requests[minute] == 0 {
			s.Values[minute] = float32(math.NaN())
		}
	}
	return s
}
