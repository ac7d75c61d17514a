package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

// ScrapeInterval is how often each simulated host is scraped.
const ScrapeInterval = time.Minute

// The spread between the hosts of a pool, as the standard deviation of a logarithm.
const (
	speedSpread  = 0.015
	memorySpread = 0.02
)

// Series takes the samples of one series, oldest first.
type Series interface {
	Append(ms int64, v float64)
}

// Sink returns the Series with some labels. It may be asked for one more than once.
type Sink func(labels.Labels) Series

// Simulation plays a scenario. Its samples depend on the seed alone, and not on
// when it is run or how it is advanced.
type Simulation struct {
	fleet
	origin time.Time
	sink   Sink
	phases []float64 // of the ripples
	bounds []string  // the buckets, as le labels
	hosts  []*host
}

// Simulate prepares to play the scenario so that its history ends at about now.
func (s Scenario) Simulate(seed uint64, now time.Time, sink Sink) *Simulation {
	random := rand.New(rand.NewPCG(seed, 0))
	sim := &Simulation{fleet: s.fleet, origin: now.Truncate(ScrapeInterval), sink: sink}
	for range ripples {
		sim.phases = append(sim.phases, random.Float64())
	}
	for _, bound := range sim.buckets {
		sim.bounds = append(sim.bounds, strconv.FormatFloat(bound, 'f', -1, 64))
	}
	for i := range sim.pools {
		p := &sim.pools[i]
		speeds, sizes := centredFactors(random, p.hosts, speedSpread), centredFactors(random, p.hosts, memorySpread)
		for index := range p.hosts {
			h := newHost(sim, p, index, rand.NewPCG(seed, uint64(len(sim.hosts)+1)))
			h.slowness, h.size = speeds[index]*(1+p.offset), sizes[index]
			sim.hosts = append(sim.hosts, h)
		}
	}
	return sim
}

// Advance writes the scrapes that are due by a time, host after host.
func (s *Simulation) Advance(to time.Time) {
	for _, h := range s.hosts {
		h.advance(to.Sub(s.origin))
	}
}

// ripples are the load's short waves, in cycles an hour. They are whole numbers so
// that every hour has the same mean, and no seed can bias a before/after scenario.
var ripples = []float64{1, 2, 3, 5, 8, 13}

// load returns the traffic that all hosts see at a moment, as a multiple of the usual.
func (s *Simulation) load(at moment) float64 {
	load := 1 - s.swing*math.Cos(2*math.Pi*(at-s.trough).Hours()/24)
	for i, cycles := range ripples {
		load += s.swing / 8 * math.Sin(2*math.Pi*(cycles*at.Hours()+s.phases[i]))
	}
	return load
}

// centredFactors draws factors whose geometric mean is exactly 1, so that chance
// differences between hosts never add to or take from a planted effect.
func centredFactors(random *rand.Rand, n int, spread float64) []float64 {
	factors, mean := make([]float64, n), 0.0
	for i := range factors {
		factors[i] = random.NormFloat64() * spread
		mean += factors[i] / float64(n)
	}
	for i := range factors {
		factors[i] = math.Exp(factors[i] - mean)
	}
	return factors
}
