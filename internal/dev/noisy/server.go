package noisy

import (
	"math"

	"jitdash/internal/dev/fixture"
)

const outsideRequests = 0.1 // CPU time, as a multiple of the usual time in Ruby

// server is the workers of one host that run alike: all of them, or half.
type server struct {
	*run
	*machine
	set   int     // its group at first
	share float64 // of the host's workers

	curve        *curve
	variation    float64
	errorRates   []float64
	statusShares [len(statusShares)]float64

	workers       []worker
	started, from float64 // the minutes of its last start, and at which it became a target
	lifetime      float64 // requests since the start
	speed, memory float64 // of these processes and of the host, as logarithms
	burst         struct {
		ends, errors float64 // a minute, and the errors in each
		route        int
	}

	effect Effect // working memory
	moment fixture.Moment
	shares [len(statusShares)]float64
	within [][2][]float64
}

// newServer gives a server its own tail, memory, errors and statuses.
func newServer(n *run, host *machine, set int, share float64) *server {
	v := &server{run: n, machine: host, set: set, share: share, workers: make([]worker, int(hostWorkers*share))}
	v.started, v.from, v.burst.ends = math.Inf(-1), math.Inf(-1), math.Inf(-1)
	v.memory, v.effect.Routes = 0.05*v.r.NormFloat64(), make([]RouteEffect, len(v.routes))
	if !v.ManyRoutes {
		v.curve, v.variation = v.Shape.drawCurve(v.r), v.Shape.variation()
	}
	failing := scatter(v.r, 0.2)
	for _, route := range v.routes {
		v.errorRates = append(v.errorRates, route.errorRate*failing*scatter(v.r, 0.2))
		v.within = append(v.within, [2][]float64{make([]float64, len(v.edges[0])), make([]float64, len(v.edges[1]))})
	}
	for i, share := range statusShares {
		v.statusShares[i] = share * scatter(v.r, 0.1)
	}
	return v
}

// group returns the group that a server is in, which each swap changes.
func (v *server) group(minute int) int { return v.set ^ v.Design.swapsBy(minute)%2 }

// serve draws what a server does in one minute, as its moment.
func (v *server) serve(minute int) {
	e, m, c := &v.effect, &v.moment, v.conditions[v.Design.past+minute]
	e.reset()
	v.planted(Place{minute, v.index, minute >= 0 && v.group(minute) == min(v.Design.candidates, 1)}, e)
	*m = fixture.Moment{Minute: float64(minute), Requests: m.Requests[:0], Workers: m.Workers[:0]}
	if e.Gone {
		v.from = m.Minute + 1
		return
	}
	m.Started, m.From = max(v.lastStart(minute), v.from), int(max(v.from, 0))
	if m.Started != v.started {
		v.start(m.Started)
	}
	if !c.outage {
		m.Scraped, m.Down = c.scraped, e.Down
	}
	c.slowness += v.groupNoise[v.set][v.Design.past+minute] + v.speed
	v.drawRequests(c, v.codeAt(minute)*(1+v.runWorkers(m)))
	v.shares = v.statusShares
	v.shares[len(v.shares)-1] += e.NotFound
	m.Lifetime, m.StatusShares = v.lifetime, v.shares[:]
}

func (v *server) start(minute float64) {
	_, change := drawRealHost(v.r)
	v.started, v.lifetime, v.speed = minute, 0, v.Hardware.restartChange*change/math.Sqrt2
	for i := range v.workers {
		v.workers[i] = v.fork(minute)
	}
}

// drawRequests draws each route's requests, and the CPU time outside them. Their Ruby time is multiplied by inRuby.
func (v *server) drawRequests(c conditions, inRuby float64) {
	r, m, slowness := v.r, &v.moment, math.Exp(c.slowness)
	stall, stalled := 0.0, 1.0
	if r.Float64() < 0.002*scrapes {
		stall = -math.Log(1-r.Float64()) / 1.5 // one scrape's requests take a factor longer that is from Pareto(1.5)
		stalled += math.Expm1(stall) / scrapes
	}
	if r.Float64() < v.share/(4*Hour) { // about 20 errors on one route, over 1 to 3 minutes
		length := float64(1 + r.IntN(3))
		v.burst.ends, v.burst.route, v.burst.errors = m.Minute+length, r.IntN(len(fourRoutes)), 20/length
	}
	var usualRuby float64
	for i := range v.routes {
		route, e := &v.routes[i], v.effect.Routes[i]
		n := fixture.Poisson(r, c.traffic*v.share*route.share*c.scraped*e.Traffic)
		if n == 0 {
			continue
		}
		v.lifetime, usualRuby = v.lifetime+n, usualRuby+n*route.ruby*slowness
		pace := slowness * (1 - e.Cached*(1-cachedTime))
		q := fixture.Requests{
			Controller: route.name, Status: "200", Within: v.within[i],
			Ruby: route.ruby * pace * inRuby * e.Ruby, Waits: (route.waits + e.Waits*(route.ruby+route.waits)) * pace,
			Queue: (c.queue*stalled + v.effect.Queue) * drawMean(r, 1.5, n),
		}
		if v.ManyRoutes {
			q.Ruby, q.Waits = q.Ruby*stalled, q.Waits*stalled
			route.drawEach(r, n, e.Stalls, &q)
		} else {
			v.curve.fill(q.Within[1], math.Log(q.Ruby+q.Waits), stall)
			luck := stalled * drawMean(r, v.variation, n)
			q.Ruby, q.Waits = q.Ruby*luck, q.Waits*luck
			addStalls(&q, min(fixture.Poisson(r, n*e.Stalls)/n, 1))
		}
		expected := (c.failing*v.errorRates[i] + e.Errors) * n
		if m.Minute < v.burst.ends && i == v.burst.route {
			expected += v.burst.errors
		}
		v.add(q, n, min(fixture.Poisson(r, expected), n))
	}
	idle := 60 * idleCores * float64(len(v.workers)) * c.scraped
	m.OtherCPU = (usualRuby*(outsideRequests+v.effect.OtherCPU) + idle) * scatter(r, 0.2)
}

// addStalls makes a share of some requests wait.
func addStalls(q *fixture.Requests, share float64) {
	if share == 0 {
		return
	}
	for k := range q.Within[1] {
		q.Within[1][k] *= 1 - share
	}
	countWithin(q.Within[1], fixture.DefaultEdges, q.Ruby+q.Waits+stallSeconds, share)
	q.Waits += share * stallSeconds
}

// add puts n requests into the moment, some of them as errors.
func (v *server) add(q fixture.Requests, n, errors float64) {
	q.PerSecond = (n - errors) / 60
	v.moment.Requests = append(v.moment.Requests, q)
	if errors > 0 {
		q.Status, q.PerSecond = "500", errors/60
		v.moment.Requests = append(v.moment.Requests, q)
	}
}
