package noisy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func near(t *testing.T, name string, got, want, margin float64) {
	t.Helper()
	if !(math.Abs(got-want) <= margin) {
		t.Errorf("%s: %v, want %v ± %v", name, got, want, margin)
	}
}

func TestBucketsFollowTheShape(t *testing.T) {
	// The busiest route takes 90 ms on average. These are the shares up to 25 ms, 100 ms and 500 ms.
	for shape, want := range map[*Shape][3]float64{LogNormal: {0.19, 0.72, 0.989}, Cached: {0.79, 0.80, 0.953}} {
		f := Fleet{Design: Groups, Hosts: Size{10, 1}, Hardware: TidyHosts, Shape: shape, Calm: true}
		timing := f.Simulate(seeded(), NoChange, 2*Hour)[0].Baseline.Routes[fourRoutes[0].name][fleet.TotalTime]
		requests, _ := timing.Count.Sum(Steps(0, 2*Hour))
		for i, edge := range []int{2, 4, 6} {
			n, _ := timing.Buckets[edge].Count.Sum(Steps(0, 2*Hour))
			near(t, shape.Name, n/requests, want[i], 0.1*(1-want[i])+0.002)
		}
	}
}

func TestSingleRequestsHaveTheirMeanAndVariation(t *testing.T) {
	r := seeded()
	var n, sum, squares float64
	for _, route := range drawRoutes(r) {
		for range 10_000 {
			time := route.drawRuby(r)
			n, sum, squares = n+1, sum+time, squares+time*time
		}
	}
	near(t, "mean", sum/n, 1, 0.01)
	near(t, "variation", math.Sqrt(squares/n-1), 1.3, 0.1)
}

func TestAQuietFleetsBucketsAgreeWithItsSums(t *testing.T) {
	f := Fleet{Design: Workers, Hosts: Size{1}, Hardware: RealHosts, PerSecond: 1, ManyRoutes: true}
	s := f.Simulate(seeded(), NoChange, 2*Hour)[0]
	var requests float64
	for name, route := range s.Candidate.Routes {
		for _, timing := range route {
			for step := timing.Count.Start(); step < timing.Count.End() && name != ""; step++ {
				var least, most, below, edge float64
				for _, b := range timing.Buckets {
					if n := b.Count.At(step) - below; n > 0.5 {
						least, most = least+n*edge, most+n*b.Upper
					}
					below, edge = b.Count.At(step), b.Upper
				}
				if sum := timing.Sum.At(step); sum < least || sum > most {
					t.Fatalf("%s: a sum of %v, with buckets that allow %v to %v", name, sum, least, most)
				}
			}
		}
		if timing := route[fleet.RubyTime]; timing != nil {
			n, _ := timing.Count.Sum(Steps(0, 2*Hour))
			requests += n
		}
	}
	near(t, "requests a second in one half", requests/60/(2*Hour-Warmup), 0.5, 0.22)
}

func TestDeploysRollAndWorkersAreRecycled(t *testing.T) {
	f := Fleet{Design: Groups, Hosts: Size{1, 1}, Hardware: TidyHosts, Shape: LogNormal, Healthy: true}
	f.Deploys, f.Recycle = []Deploy{{At: 20, Stagger: 3}}, Hour
	s := f.Simulate(seeded(), NoChange, 3*Hour)[0]
	var deployed []int64
	for _, host := range []*fleet.Host{s.Baseline.Hosts["0-0"], s.Candidate.Hosts["1-0"]} {
		if len(host.Starts) != 2 || !host.Starts[1].Restart {
			t.Fatalf("%s starts at %v", host.Name, host.Starts)
		}
		deployed = append(deployed, s.StepAt(host.Starts[1].Time)-fixture.Epoch)
		age, pss, recycled := host.Processes["0"].Signals[fleet.Age], host.Processes["0"].Signals[fleet.PSS], 0
		for step := s.From + 30; step < s.To; step++ {
			if age.At(step) < age.At(step-1) && pss.At(step) < pss.At(step-1) {
				recycled++
			}
		}
		near(t, "times that a worker was recycled, and shrank", float64(recycled), 2.5, 1.5)
	}
	if slices.Sort(deployed); !slices.Equal(deployed, []int64{20, 23}) {
		t.Errorf("deployed at %v", deployed)
	}
}

func TestDrawnHostsDifferAsTheRealPairsDo(t *testing.T) {
	r := seeded()
	var gaps []float64
	var real, drawn float64
	for _, pair := range RealPairs() {
		gaps, real = append(gaps, math.Expm1(math.Abs(pair[1]))), real+pair[0]*pair[0]/63
	}
	for range 5000 {
		a, _ := drawRealHost(r)
		b, _ := drawRealHost(r)
		drawn += (a - b) * (a - b) / 5000
	}
	slices.Sort(gaps)
	near(t, "pairs", float64(len(gaps)), 63, 0)
	near(t, "median gap", gaps[31], 0.049, 0.003)
	near(t, "drawn variance ÷ real", drawn/real, 1, 0.1)
}
