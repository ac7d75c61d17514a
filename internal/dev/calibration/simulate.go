package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"jitdash/internal/compare/fleet"
)

const (
	scrapes       = 4   // in a minute
	perMinute     = 300 // requests of one host
	waitShare     = 0.5 // time outside Ruby, as a multiple of the baseline's time in it
	crashesPerDay = 0.5 // of one host
	hostWorkers   = 8
	memoryLimit   = 2 << 30
)

// routes gives each one's share of the requests, its mean seconds in Ruby, and the share of its requests that fail.
var routes = [...]struct {
	name                      string
	share, seconds, errorRate float64
}{
	{"posts#show", 0.55, 0.06, 0.001}, {"posts#index", 0.3, 0.12, 0.001},
	{"search#index", 0.14, 0.18, 0.001}, {"exports#create", 0.01, 0.4, 0.02},
}

// statuses gives the shares of the responses that are neither a plain success nor an error.
var statuses = [...]struct {
	code  string
	share float64
}{{"302", 0.03}, {"304", 0.08}, {"404", 0.005}}

// conditions is what several hosts meet in one minute.
type conditions struct {
	traffic  float64 // requests of one host
	slowness float64 // as a logarithm
	failing  float64 // multiplies the error rates
	outage   bool    // of the monitoring
}

// simulate returns a snapshot for each candidate, from the start of the experiment to some minute.
func simulate(r *rand.Rand, s setting, planted change, minutes int) []*fleet.Snapshot {
	shared, seen := simulateConditions(r, s, minutes), newObserver(s.design, minutes)
	noise := make([][]float64, 1+s.design.candidates)
	for set := range noise {
		w := newWander(r, s.hardware.groupNoise, 10)
		for range shared {
			noise[set] = append(noise[set], w.next(r))
		}
	}
	for set := range noise {
		for i := range s.hosts[min(set, 1)] {
			name, machine := fmt.Sprint(set, "-", i), simulateMachine(r, s, set, shared)
			if s.design != workers {
				newServer(r, s, name, set, 1).run(machine, noise[set], planted, seen)
				continue
			}
			for half := range noise {
				newServer(r, s, name, half, 0.5).run(machine, noise[half], planted, seen)
			}
		}
	}
	return seen.snapshots(r)
}

// simulateConditions begins with the design's past. Errors rise tenfold everywhere for ten minutes, about once a day.
func simulateConditions(r *rand.Rand, s setting, minutes int) []conditions {
	swing := 1.0
	if s.calm {
		swing = 0.3
	}
	all := make([]conditions, s.design.past+minutes)
	load, phase := newWander(r, 0.05*swing, 20), 2*math.Pi*r.Float64()
	var outageEnds, incidentEnds int
	for i := range all {
		if r.Float64() < 1.0/(6*hour) && !s.healthy {
			outageEnds = i + 5
		}
		if r.Float64() < 1.0/day {
			incidentEnds = i + 10
		}
		daily := math.Sin(phase + 2*math.Pi*float64(i)/day)
		all[i] = conditions{perMinute * (1 + 0.4*daily), 0.1*swing*daily + load.next(r), 1, i < outageEnds}
		if i < incidentEnds {
			all[i].failing = 10
		}
	}
	return all
}

// machineMinute is what all the workers of one host meet in one minute.
type machineMinute struct {
	conditions
	scrapes float64 // that succeeded
}

func simulateMachine(r *rand.Rand, s setting, set int, shared []conditions) []machineMinute {
	level := s.hardware.spread * r.NormFloat64()
	if s.hardware.spread == 0 {
		level, _ = drawRealHost(r)
	}
	quick, slow := newWander(r, 0.03, 2), newWander(r, 0.01, hour)
	minutes := make([]machineMinute, len(shared))
	for i, c := range shared {
		level += s.hardware.drift / math.Sqrt(day) * r.NormFloat64()
		if r.Float64() < s.hardware.jumpsPerDay/day {
			level += 0.05 * r.NormFloat64()
		}
		if s.pair != nil && i < s.design.past {
			level = float64(set) * s.pair[0]
		} else if s.pair != nil {
			level = float64(set) * s.pair[1]
		}
		c.slowness += level + quick.next(r) + slow.next(r)
		minutes[i].conditions = c
		for range scrapes {
			if lost := r.Float64() < 0.02; !lost {
				minutes[i].scrapes++
			}
		}
	}
	return minutes
}

// server is the workers of one host that run alike: all of them, or half.
type server struct {
	setting
	r         *rand.Rand
	name      string
	set       int     // its side at first
	share     float64 // of the host's workers
	curve     *curve
	variation float64

	errorRates   [len(routes)]float64
	statusShares [len(statuses)]float64

	started, crashed int     // minutes
	luck             float64 // of these processes, as a logarithm
	memory           float64 // the host's own level, as a logarithm
	lifetime         float64 // requests since the start
	burst            struct {
		ends, route int
		errors      float64 // in a minute
	}
}

func newServer(r *rand.Rand, s setting, name string, set int, share float64) *server {
	v := &server{setting: s, r: r, name: name, set: set, share: share, started: math.MinInt, crashed: -2 * day}
	v.curve, v.variation, v.memory = s.shape.drawCurve(r), s.shape.variation(), 0.05*r.NormFloat64()
	v.burst.ends = math.MinInt
	failing := scatter(r, 0.2)
	for i, route := range routes {
		v.errorRates[i] = route.errorRate * failing * scatter(r, 0.2)
	}
	for i, status := range statuses {
		v.statusShares[i] = status.share * scatter(r, 0.1)
	}
	return v
}

// served is what a server did in one minute.
type served struct {
	requests, ruby, total, errors [len(routes)]float64
	slowness, stall               float64 // logarithms of factors on total time; the stall is of one scrape's requests
	memory, crashes               float64
	allScraped                    bool
}

func (v *server) run(machine []machineMinute, groupNoise []float64, planted change, seen *observer) {
	for i, m := range machine {
		minute := i - v.design.past
		start, swaps := v.design.lastStart(minute)
		if start != v.started {
			_, between := drawRealHost(v.r)
			v.started, v.lifetime, v.luck = start, 0, v.hardware.restartLuck*between/math.Sqrt2
		}
		side, own := v.set^swaps%2, noChange
		if minute >= 0 && side == min(v.design.candidates, 1) {
			own = planted
		}
		m.slowness += groupNoise[i] + v.luck
		if did := v.serve(minute, m, own); m.scrapes > 0 && !m.outage {
			seen.add(v, side, minute, &did)
		}
	}
}

// coldness is the extra time that a process takes so many minutes after it started.
func coldness(age int) float64 {
	if age > 3*warmup {
		return 0
	}
	return 0.5 * math.Exp(-float64(age)/2)
}

func (v *server) serve(minute int, m machineMinute, planted change) (did served) {
	r, age := v.r, minute-v.started
	if r.Float64() < v.share*crashesPerDay/day && !v.healthy {
		v.crashed, did.crashes = minute, 1
	}
	v.memory += 0.005 / math.Sqrt(hour) * r.NormFloat64()
	did.memory = (1 << 30) * planted.memory * math.Exp(v.memory+0.25*(1-math.Exp(-float64(age)/(2*hour))))

	slowness := math.Exp(m.slowness)
	inRuby := planted.speedAt(minute) * (1 + coldness(age) + coldness(minute-v.crashed)/(hostWorkers*v.share))
	did.slowness, did.allScraped = math.Log(slowness*(inRuby+waitShare)), m.scrapes == scrapes
	if r.Float64() < 0.002*scrapes {
		did.stall = -math.Log(1-r.Float64()) / 1.5 // the factor is from Pareto(1.5)
		slowness *= 1 + math.Expm1(did.stall)/scrapes
	}
	for i, route := range routes {
		n := poisson(r, m.traffic*v.share*route.share*m.scrapes/scrapes)
		if n == 0 {
			continue
		}
		// The mean of n requests is taken to be log-normal, with the right mean and variance.
		variance := math.Log1p(v.variation * v.variation / n)
		seconds := n * route.seconds * slowness * math.Exp(math.Sqrt(variance)*r.NormFloat64()-variance/2)
		did.requests[i], did.ruby[i], did.total[i] = n, seconds*inRuby, seconds*(inRuby+waitShare)
		v.lifetime += n
	}
	v.fail(minute, m.failing, planted, &did)
	return did
}

// fail adds errors at the server's own rates, and every 4 hours a burst of about 20 on one route over 1 to 3 minutes.
func (v *server) fail(minute int, factor float64, planted change, did *served) {
	if v.r.Float64() < v.share/(4*hour) {
		length := 1 + v.r.IntN(3)
		v.burst.ends, v.burst.route, v.burst.errors = minute+length, v.r.IntN(len(routes)), 20/float64(length)
	}
	if planted.tenfoldErrors {
		factor *= 10
	}
	for i, requests := range did.requests {
		expected := factor * v.errorRates[i] * requests
		if minute < v.burst.ends && i == v.burst.route {
			expected += v.burst.errors
		}
		did.errors[i] = min(poisson(v.r, expected), requests)
	}
}
