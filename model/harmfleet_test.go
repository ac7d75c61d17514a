package model_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"

	"jitdash/internal/dev/noisy"
	"jitdash/model"
)

// To try more, and then one of them again:
//
//	go test ./model -run 'Harm' -fleets 500
//	go test ./model -run 'TestNoHarmPasses/^417$' -fleets 500 -v
var randomFleets = flag.Int("fleets", 16, "random fleets in each test of harms and of their look-alikes")

// randomFleet has a good candidate, and enough hosts, traffic and time to show that.
type randomFleet struct {
	noisy.Fleet
	r       *rand.Rand
	seed    uint64
	minutes int
	ruby    float64 // the candidate's time in it, as a multiple of the baseline's
}

func drawFleet(seed int) *randomFleet {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	f := &randomFleet{r: r, seed: uint64(seed)}
	f.minutes = 130 + 35*r.IntN(3) + r.IntN(10) // well after a crossover's last warm-up
	f.ruby, f.Healthy = f.between(0.62, 0.8), true
	f.Design = oneOf(r, noisy.Groups, noisy.Groups, noisy.ShortHistory, noisy.ShortHistory, noisy.Workers, noisy.Workers,
		noisy.OneSwap, noisy.ManySwaps, noisy.ThreeArms, noisy.BeforeAfter)
	f.Hardware, f.Hosts = noisy.RealHosts, oneOf(r, noisy.Size{1, 1}, noisy.Size{2, 2}, noisy.Size{4, 4}, noisy.Size{5, 1})
	switch f.Design {
	case noisy.Groups, noisy.ThreeArms: // these cannot tell a slow host from a slow candidate
		f.Hardware, f.Hosts = noisy.TidyHosts, oneOf(r, noisy.Size{3, 3}, noisy.Size{6, 6}, noisy.Size{8, 2})
	case noisy.Workers, noisy.BeforeAfter:
		f.Hosts = noisy.Size{oneOf(r, 1, 2, 4)}
	case noisy.OneSwap, noisy.ManySwaps:
		f.Hosts[0] = f.Hosts[1]
	}
	f.PerSecond, f.Shape = oneOf(r, 2.0, 3, 5, 10, 30), oneOf(r, noisy.LogNormal, noisy.Cached)
	f.ManyRoutes, f.Recycle = f.PerSecond < 5, oneOf(r, 0, 0, f.between(60, 180))
	return f
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (f *randomFleet) between(low, high float64) float64 { return low + (high-low)*f.r.Float64() }

// ago draws a minute that lies so long before the end.
func (f *randomFleet) ago(least, most int) int { return f.minutes - least - f.r.IntN(most-least+1) }

func (f *randomFleet) candidateHosts() int {
	if f.Hosts[1] == 0 {
		return f.Hosts[0]
	}
	return f.Hosts[1]
}

// snapshot plants something on top of the good candidate.
func (f *randomFleet) snapshot(planted noisy.Change) *model.Snapshot {
	return f.Simulate(rand.New(rand.NewPCG(f.seed, 2)), noisy.JIT(f.ruby).And(planted), f.minutes)[0]
}

func (f *randomFleet) String() string {
	routes := "4 routes, " + f.Shape.Name
	if f.ManyRoutes {
		routes = "40 routes"
	}
	return fmt.Sprintf("%s, %s, %v requests a second on each host, %s, recycled after %.0f, Ruby ×%.2f, %d minutes",
		f.Design.Name, f.Hosts, f.PerSecond, routes, f.Recycle, f.ruby, f.minutes)
}

// verdictOn returns the verdict at the end of a snapshot, and describes it.
func verdictOn(s *model.Snapshot) (model.Standing, string) {
	r := model.Compare(s, model.DefaultExperiment())
	var blocking []string
	for _, c := range r.Blocking() {
		blocking = append(blocking, c.Code+" "+string(c.Standing))
	}
	return r.Verdict.State, fmt.Sprintf("%s %v: %s", r.Verdict.State, blocking, strings.Join(r.Verdict.Reasons, "; "))
}
