// Package noisy simulates experiments with the noise of real fleets, for the calibration and for property tests.
// A Fleet says how one is run, a Change says what is planted in it, and Simulate gives its snapshots.
package noisy

import (
	"fmt"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

// The simulation counts time in minutes, which are also its steps. The experiment begins at minute 0.
const (
	Hour   = 60
	Day    = 24 * Hour
	Warmup = fixture.Warmup
	period = 35 // from one swap of a crossover to the next
)

// Fleet is a simulated experiment.
type Fleet struct {
	Design   Design
	Hosts    Size
	Hardware Hardware
	Pair     *RealPair // gives the levels of one host against one

	PerSecond  float64 // requests of each host; 0 is 5
	Shape      *Shape  // of the latency of four routes
	ManyRoutes bool    // in place of those, 40 routes as the probe exports them, whose requests are drawn one by one

	Deploys []Deploy
	Recycle float64 // the mean life of a worker in minutes, or 0 if it lasts as long as its host
	Calm    bool    // the swings in load are 0.3 times as large
	Healthy bool    // no worker crashes, and the monitoring has no outage
}

// Deploy has nothing to do with the experiment. It restarts the hosts of all groups, in a random order.
type Deploy struct {
	At      int
	Stagger int // from one host to the next
}

// Design is how an experiment is run. The product is not told: it has to find the design in the data.
type Design struct {
	Name       string
	Found      fleet.Design // what the product should make of it
	past       int          // minutes that are known before the experiment
	swaps      int          // at most
	candidates int
}

// The designs.
var (
	Groups       = Design{Name: "Groups", Found: fleet.Groups, candidates: 1}
	History      = Design{Name: "History", Found: fleet.History, past: 6 * Hour, candidates: 1}
	ShortHistory = Design{Name: "History of 2 h", Found: fleet.History, past: 2 * Hour, candidates: 1}
	OneSwap      = Design{Name: "Crossover, one swap", Found: fleet.Crossover, swaps: 1, candidates: 1}
	ManySwaps    = Design{Name: "Crossover, a swap every 35 min", Found: fleet.Crossover, swaps: Day, candidates: 1}
	Workers      = Design{Name: "Workers", Found: fleet.Workers, candidates: 1}
	ThreeArms    = Design{Name: "Three arms, as groups", Found: fleet.Groups, candidates: 2}
	BeforeAfter  = Design{Name: "Before/after", Found: fleet.BeforeAfter, past: Day}
)

// restarts returns when all hosts start together: long before, at the switch, and at each swap.
func (d Design) restarts(minutes int) []int {
	restarts := []int{-d.past - Day}
	for swap := range d.swapsBy(minutes) + 1 {
		restarts = append(restarts, swap*period)
	}
	return restarts
}

func (d Design) swapsBy(minute int) int { return min(max(minute, 0)/period, d.swaps) }

// Hardware says how identical hosts differ.
type Hardware struct {
	Name          string
	spread        float64 // sd of each host's fixed log latency; 0 draws it from the real hosts
	restartChange float64 // the share of a real host's change between runs that a restart brings
	drift         float64 // sd of a host's change over a day
	jumpsPerDay   float64 // of one host
	groupNoise    float64 // sd of the noise that one group's hosts share
}

// The kinds of hardware.
var (
	TidyHosts  = Hardware{Name: "hosts 2% apart", spread: 0.02, groupNoise: 0.005}
	RealHosts  = Hardware{Name: "real hosts", restartChange: 0.6, drift: 0.005, jumpsPerDay: 0.1, groupNoise: 0.005}
	HarshHosts = Hardware{Name: "harsh", restartChange: 1, drift: 0.005, jumpsPerDay: 0.5, groupNoise: 0.02}
)

// Size is the hosts of the baseline, and of each candidate. A split of workers runs on all of them.
type Size [2]int

func (s Size) String() string {
	if s[1] == 0 {
		return fmt.Sprint(s[0], " in all")
	}
	return fmt.Sprint(s[1], "v", s[0])
}
