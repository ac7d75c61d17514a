package main

import (
	"fmt"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

// The simulation counts time in minutes, which are also its steps. The experiment begins at minute 0.
const (
	hour   = 60
	day    = 24 * hour
	warmup = fixture.Warmup
	period = 35            // from one swap of a crossover to the next
	origin = fixture.Epoch // the step of minute 0
)

// design is how an experiment is run. The product is not told: it has to find the design in the data.
type design struct {
	name       string
	found      fleet.Design // what the product should make of it
	past       int          // minutes that are known before the experiment
	swaps      int          // at most
	candidates int
}

var (
	groups      = design{name: "Groups", found: fleet.Groups, candidates: 1}
	history     = design{name: "History", found: fleet.History, past: 6 * hour, candidates: 1}
	oneSwap     = design{name: "Crossover, one swap", found: fleet.Crossover, swaps: 1, candidates: 1}
	manySwaps   = design{name: "Crossover, a swap every 35 min", found: fleet.Crossover, swaps: day, candidates: 1}
	workers     = design{name: "Workers", found: fleet.Workers, candidates: 1}
	threeArms   = design{name: "Three arms, as groups", found: fleet.Groups, candidates: 2}
	beforeAfter = design{name: "Before/after", found: fleet.BeforeAfter, past: day}
)

// restarts returns when the hosts start, which they all do together: long before, at the switch, and at each swap.
func (d design) restarts(minutes int) []int {
	restarts := []int{-d.past - day}
	for swap := range min(minutes/period, d.swaps) + 1 {
		restarts = append(restarts, swap*period)
	}
	return restarts
}

// hardware says how identical hosts differ.
type hardware struct {
	name          string
	spread        float64 // sd of each host's fixed log latency; 0 draws it from the real hosts
	restartChange float64 // the share of a real host's change between runs that a restart brings
	drift         float64 // sd of a host's change over a day
	jumpsPerDay   float64 // of one host
	groupNoise    float64 // sd of the noise that one group's hosts share
}

var (
	tidyHosts  = hardware{name: "hosts 2% apart", spread: 0.02, groupNoise: 0.005}
	realHosts  = hardware{name: "real hosts", restartChange: 0.6, drift: 0.005, jumpsPerDay: 0.1, groupNoise: 0.005}
	harshHosts = hardware{name: "harsh", restartChange: 1, drift: 0.005, jumpsPerDay: 0.5, groupNoise: 0.02}
)

// size is the hosts of the baseline, and of each candidate. A split of workers runs on all of them.
type size [2]int

func (s size) String() string { return fmt.Sprint(s[1], "v", s[0]) }

var sizes = []size{{1, 1}, {3, 3}, {10, 10}}

// setting is a simulated experiment.
type setting struct {
	design     design
	hosts      size
	hardware   hardware
	shape      *shape    // of latency; if nil, the runs take turns at each
	pair       *realPair // gives the levels of one host against one
	calm       bool      // the swings in load are 0.3 times as large
	healthy    bool      // no host crashes, and the monitoring has no outage
	hostSpread float64   // as --host-spread gives it, or 0
}

// change is what is planted in the first candidate.
type change struct {
	speed         float64 // multiplies Ruby time
	regressesAt   int     // the minute from which the speed is regressed instead, or 0
	memory        float64 // multiplies it
	tenfoldErrors bool
}

const faster, regressed = 0.83, 1.3

var (
	noChange = change{speed: 1, memory: 1}
	gain     = change{speed: faster, memory: 1.1}
	loss     = change{speed: regressed, memory: 1.1}
	lateLoss = change{speed: faster, regressesAt: warmup + 12*hour, memory: 1.1}
	badGain  = change{speed: faster, memory: 1.1, tenfoldErrors: true}
)

func (c change) speedAt(minute int) float64 {
	if c.regressesAt > 0 && minute >= c.regressesAt {
		return regressed
	}
	return c.speed
}
