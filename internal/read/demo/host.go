package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

const (
	never moment = math.MaxInt64
	// rollingGap separates the restarts of a pool's hosts in a deploy.
	rollingGap = 7 * time.Second
)

// A host is one slot of a pool. It outlasts restarts, each of which begins a new server.
type host struct {
	sim            *Simulation
	pool           *pool
	index          int
	random         *rand.Rand
	slowness, size float64 // against the pool's typical host

	now       moment // of the latest scrape
	releases  []release
	nextCrash moment
	lastPID   int
	*server   // nil before the first release
}

// A server is the life of a host from one start to the next.
type server struct {
	release
	name, allocation string
	started          moment
	nextRefork       moment
	generation       int        // of pitchfork's reforks
	processes        []*process // masters first

	timings           []routeTimings
	succeeded, failed float64
	segfaults, kills  float64
	app, platform     page
}

// A process is a master, a mold or a worker.
type process struct {
	slot, role string
	pid        int
	started    moment
	coldAt     moment // when it, or the ancestor that it was forked from, had run nothing
	cpu        float64
}

func newHost(sim *Simulation, p *pool, index int, source rand.Source) *host {
	h := &host{sim: sim, pool: p, index: index, random: rand.New(source), releases: p.releases, nextCrash: never}
	h.now = -sim.history + h.upTo(ScrapeInterval).Truncate(time.Millisecond) - ScrapeInterval
	h.lastPID = 100 + h.random.IntN(9000)
	if crash := p.faults[index].crash; crash != 0 {
		h.nextCrash = crash + h.upTo(time.Minute)
	}
	return h
}

func (h *host) advance(to moment) {
	for h.now+ScrapeInterval <= to {
		h.now += ScrapeInterval
		if h.deploy(); h.server == nil {
			continue
		}
		h.refork()
		h.crash()
		h.serve()
		h.scrape()
	}
}

// deploy starts a new server when a release is due or the present one is too old.
func (h *host) deploy() {
	for len(h.releases) > 0 {
		at := h.releases[0].at + time.Duration(h.index)*rollingGap
		if at > h.now {
			break
		}
		h.start(h.releases[0], at-h.pool.lifetime*time.Duration(h.index)/time.Duration(h.pool.hosts))
		h.releases = h.releases[1:]
	}
	for h.server != nil && h.pool.lifetime > 0 && h.started+h.pool.lifetime <= h.now {
		h.start(h.release, h.started+h.pool.lifetime)
	}
}

func (h *host) start(r release, at moment) {
	h.server = &server{
		release: r, started: at, nextRefork: never,
		name:       fmt.Sprintf("%s-%02d", h.pool.name, h.index+1),
		allocation: fmt.Sprintf("%08x", h.random.Uint32()),
		timings:    make([]routeTimings, len(h.sim.routes)),
	}
	if h.pool.lifetime > 0 {
		h.name = h.pool.name + "-" + h.allocation
	}
	if r.reforkEvery > 0 {
		h.nextRefork = at + 5*time.Minute
	}
	for _, role := range []string{"master", "mold"}[:r.masters()] {
		h.processes = append(h.processes, &process{slot: role, role: role})
	}
	for slot := range h.pool.workers {
		h.processes = append(h.processes, &process{slot: strconv.Itoa(slot), role: "worker"})
	}
	for _, p := range h.processes {
		h.fork(p, at)
	}
}

func (h *host) workers() []*process { return h.processes[h.masters():] }

// fork puts a new process in a slot. It starts warm if the mold is a refork.
func (h *host) fork(p *process, at moment) {
	h.lastPID += 1 + h.random.IntN(20)
	p.pid, p.started, p.cpu = h.lastPID, at, 0
	if h.generation == 0 {
		p.coldAt = at
	}
}

func (h *host) refork() {
	if h.nextRefork > h.now {
		return
	}
	h.generation++
	for _, p := range h.processes[1:] {
		h.fork(p, h.nextRefork)
	}
	h.nextRefork += h.reforkEvery
}

// crash replaces a worker that segfaults, or the oldest if the host is out of memory.
// Either loses the request in hand.
func (h *host) crash() {
	workers := h.workers()
	if h.nextCrash <= h.now {
		h.fork(workers[h.random.IntN(len(workers))], h.nextCrash)
		h.segfaults++
		h.failed++
		if every := h.pool.faults[h.index].crashEvery; every > 0 {
			h.nextCrash += every
		} else {
			h.nextCrash = never
		}
	}
	if h.pool.limit > 0 && h.memory() > h.pool.limit {
		h.fork(workers[int(h.kills)%len(workers)], h.now)
		h.kills++
		h.failed++
	}
}

func (h *host) scrape() {
	ms := h.sim.origin.Add(h.now).UnixMilli()
	h.app.begin(h.sim.sink, ms)
	h.sim.exporter(h, &h.app)
	h.app.set("up", 1)
	if h.sim.platform != nil {
		h.platform.begin(h.sim.sink, ms)
		h.sim.platform(h, &h.platform)
	}
}

// label returns the value of one of the pool's labels, or "".
func (h *host) label(name string) string {
	for i := 0; i < len(h.pool.labels); i += 2 {
		if h.pool.labels[i] == name {
			return h.pool.labels[i+1]
		}
	}
	return ""
}

func (h *host) upTo(d time.Duration) time.Duration { return time.Duration(h.random.Int64N(int64(d))) }

// coldStartLeft returns what is left, from 1 to 0, of an effect of a cold start.
func (h *host) coldStartLeft(coldAt moment, timeConstant time.Duration) float64 {
	return math.Exp(-float64(h.now-coldAt) / float64(timeConstant))
}
