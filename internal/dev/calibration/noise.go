package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"jitdash/internal/dev/fixture"
)

const (
	scrapes       = 4   // in a minute
	perMinute     = 300 // requests of one host
	waitShare     = 0.5 // time outside Ruby, as a multiple of the baseline's time in it
	crashesPerDay = 0.5 // of one host
	hostWorkers   = 8
)

// routes gives each one's share of the requests, its mean seconds in Ruby, and the share of its requests that fail.
var routes = [...]struct {
	name                      string
	share, seconds, errorRate float64
}{
	{"posts#show", 0.55, 0.06, 0.001}, {"posts#index", 0.3, 0.12, 0.001},
	{"search#index", 0.14, 0.18, 0.001}, {"exports#create", 0.01, 0.4, 0.02},
}

// Some responses are neither a plain success nor an error.
var statuses, statusShares = []string{"302", "304", "404"}, [...]float64{0.03, 0.08, 0.005}

// wander returns noise that forgets its past over so many minutes: a first-order autoregressive process.
func wander(r *rand.Rand, sd, minutes float64) (next func() float64) {
	value, keep := sd*r.NormFloat64(), math.Exp(-1/minutes)
	return func() float64 {
		value = keep*value + sd*math.Sqrt(1-keep*keep)*r.NormFloat64()
		return value
	}
}

// scatter draws a factor whose logarithm has a mean of 0.
func scatter(r *rand.Rand, sd float64) float64 { return math.Exp(sd * r.NormFloat64()) }

// conditions is what a host meets in one minute.
type conditions struct {
	traffic  float64 // its requests
	slowness float64 // as a logarithm
	failing  float64 // multiplies the error rates
	outage   bool    // of the monitoring
	scraped  float64 // the share of its scrapes that succeed otherwise
}

// sharedConditions begins with the design's past. Errors rise tenfold everywhere for ten minutes, about once a day.
func sharedConditions(r *rand.Rand, s setting, minutes int) []conditions {
	swing := 1.0
	if s.calm {
		swing = 0.3
	}
	all := make([]conditions, s.design.past+minutes)
	load, phase := wander(r, 0.05*swing, 20), 2*math.Pi*r.Float64()
	var outageEnds, incidentEnds int
	for i := range all {
		if r.Float64() < 1.0/(6*hour) && !s.healthy {
			outageEnds = i + 5
		}
		if r.Float64() < 1.0/day {
			incidentEnds = i + 10
		}
		daily := math.Sin(phase + 2*math.Pi*float64(i)/day)
		all[i] = conditions{perMinute * (1 + 0.4*daily), 0.1*swing*daily + load(), 1, i < outageEnds, 1}
		if i < incidentEnds {
			all[i].failing = 10
		}
	}
	return all
}

// machineConditions adds one machine's own speed and failed scrapes to what all share.
func machineConditions(r *rand.Rand, s setting, set int, shared []conditions) []conditions {
	level := s.hardware.spread * r.NormFloat64()
	if s.hardware.spread == 0 {
		level, _ = drawRealHost(r)
	}
	quick, slow := wander(r, 0.03, 2), wander(r, 0.01, hour)
	own := make([]conditions, len(shared))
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
		c.slowness += level + quick() + slow()
		for range scrapes {
			if r.Float64() < 0.02 {
				c.scraped -= 1.0 / scrapes
			}
		}
		own[i] = c
	}
	return own
}

// server is the workers of one host that run alike: all of them, or half.
type server struct {
	setting
	r          *rand.Rand
	name       string
	set        int     // its group at first
	share      float64 // of the host's workers
	machine    []conditions
	groupNoise []float64

	curve        *curve
	variation    float64
	errorRates   [len(routes)]float64
	statusShares [len(statusShares)]float64

	started, crashed float64 // minutes
	lifetime         float64 // requests since the start
	speed, memory    float64 // of these processes and of the host, as logarithms
	burst            struct {
		ends, errors float64 // a minute, and the errors in each
		route        int
	}

	requests []fixture.Requests // working memory
	within   [len(routes)][]float64
}

// eachServer draws each server in turn.
func eachServer(r *rand.Rand, s setting, minutes int, run func(*server)) {
	shared, noise := sharedConditions(r, s, minutes), make([][]float64, 1+s.design.candidates)
	for set := range noise {
		next := wander(r, s.hardware.groupNoise, 10)
		for range shared {
			noise[set] = append(noise[set], next())
		}
	}
	for set := range noise {
		for i := range s.hosts[min(set, 1)] {
			machine, sets := machineConditions(r, s, set, shared), []int{set}
			if s.design == workers {
				sets = []int{0, 1}
			}
			for _, own := range sets {
				v := &server{setting: s, r: r, name: fmt.Sprint(set, "-", i), set: own, share: 1 / float64(len(sets))}
				v.machine, v.groupNoise = machine, noise[own]
				run(v.draw())
			}
		}
	}
}

// draw gives a server its own tail, memory, errors and statuses.
func (v *server) draw() *server {
	v.started, v.crashed, v.burst.ends = math.Inf(-1), -2*day, math.Inf(-1)
	v.curve, v.variation, v.memory = v.shape.drawCurve(v.r), v.shape.variation(), 0.05*v.r.NormFloat64()
	failing := scatter(v.r, 0.2)
	for i, route := range routes {
		v.errorRates[i] = route.errorRate * failing * scatter(v.r, 0.2)
	}
	for i, share := range statusShares {
		v.statusShares[i] = share * scatter(v.r, 0.1)
	}
	return v
}

// group returns the group that a server is in, which each swap changes.
func (v *server) group(m *fixture.Moment) int { return v.set ^ max(int(m.Started), 0)/period%2 }

// coldness is the extra time that a process takes so many minutes after it started.
func coldness(age float64) float64 {
	if age > 3*warmup {
		return 0
	}
	return 0.5 * math.Exp(-age/2)
}

// serve draws what a server does in one minute.
func (v *server) serve(m *fixture.Moment, planted change) {
	r, minute, age := v.r, int(m.Minute), m.Minute-m.Started
	c := v.machine[v.design.past+minute]
	if minute < 0 || v.group(m) != min(v.design.candidates, 1) {
		planted = noChange
	}
	if m.Started != v.started {
		_, between := drawRealHost(r)
		v.started, v.lifetime, v.speed = m.Started, 0, v.hardware.restartChange*between/math.Sqrt2
	}
	if r.Float64() < v.share*crashesPerDay/day && !v.healthy {
		v.crashed, m.Crashes = m.Minute, 1
	}
	v.memory += 0.005 / math.Sqrt(hour) * r.NormFloat64()
	m.Memory = (1 << 30) * planted.memory * math.Exp(v.memory+0.25*(1-math.Exp(-age/(2*hour))))
	m.Scraped = c.scraped
	if c.outage {
		m.Scraped = 0
	}

	slowness := math.Exp(c.slowness + (v.groupNoise[v.design.past+minute] + v.speed))
	inRuby := planted.speedAt(minute) * (1 + coldness(age) + coldness(m.Minute-v.crashed)/(hostWorkers*v.share))
	usual, stall := math.Log(slowness*(inRuby+waitShare)), 0.0
	if r.Float64() < 0.002*scrapes {
		stall = -math.Log(1-r.Float64()) / 1.5 // one scrape's requests take a factor longer that is from Pareto(1.5)
		slowness *= 1 + math.Expm1(stall)/scrapes
	}
	var counts [len(routes)]float64
	m.Requests = v.requests[:0]
	for i, route := range routes {
		n, mean := fixture.Poisson(r, c.traffic*v.share*route.share*c.scraped), route.seconds*slowness
		if n > 0 {
			// The mean of n requests is taken to be log-normal, with the right mean and variance.
			variance := math.Log1p(v.variation * v.variation / n)
			mean *= math.Exp(math.Sqrt(variance)*r.NormFloat64() - variance/2)
		}
		counts[i], v.lifetime = n, v.lifetime+n
		v.within[i] = v.curve.buckets(v.within[i][:0], math.Log(route.seconds)+usual, stall)
		m.Requests = append(m.Requests, fixture.Requests{
			Controller: route.name, Status: "200", PerSecond: n / 60, Ruby: mean * inRuby, Waits: mean * waitShare,
			Within: [2][]float64{1: v.within[i]},
		})
	}
	if planted.tenfoldErrors {
		c.failing *= 10
	}
	v.fail(m, c.failing, counts)
	v.requests, m.Lifetime, m.StatusShares = m.Requests, v.lifetime, v.statusShares[:]
}

// fail turns some requests into errors: at the server's own rates, and every 4 hours in a burst of about 20
// on one route, over 1 to 3 minutes.
func (v *server) fail(m *fixture.Moment, factor float64, requests [len(routes)]float64) {
	if v.r.Float64() < v.share/(4*hour) {
		length := float64(1 + v.r.IntN(3))
		v.burst.ends, v.burst.route, v.burst.errors = m.Minute+length, v.r.IntN(len(routes)), 20/length
	}
	for i, n := range requests {
		expected := factor * v.errorRates[i] * n
		if m.Minute < v.burst.ends && i == v.burst.route {
			expected += v.burst.errors
		}
		if errors := min(fixture.Poisson(v.r, expected), n); errors > 0 {
			failed := m.Requests[i]
			failed.Status, failed.PerSecond, m.Requests[i].PerSecond = "500", errors/60, (n-errors)/60
			m.Requests = append(m.Requests, failed)
		}
	}
}
