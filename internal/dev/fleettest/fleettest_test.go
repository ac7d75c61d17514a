package fleettest

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

func TestAPlanHasQueueTimeCPUAndWorkers(t *testing.T) {
	p := Plan{Hosts: 2, Queue: Steady(0.01), OtherCPU: Steady(0.02), IdleCPU: Steady(0.1)}
	p.Worker = func(_ int64, worker int) fixture.Worker {
		return fixture.Worker{Started: -10 * float64(worker), PSS: float64(100+worker) * MiB}
	}
	byRoute := p
	byRoute.QueueByRoute = true
	s := SideBySide(5, p, byRoute)
	host := s.Baseline.Hosts["web-1"]
	worker, ruby := host.Processes["1"].Signals, host.Signals[fleet.RubySeconds].At(Epoch+4)
	for name, c := range map[string]struct {
		series *fleet.Series
		want   float64
	}{
		"routeless queue time": {s.Baseline.Routes[""][fleet.QueueTime].Sum, 2 * 600 * 0.01},
		"a route's queue time": {s.Candidate.Routes["slow"][fleet.QueueTime].Sum, 2 * 150 * 0.01},
		"CPU":                  {worker[fleet.CPU], (ruby + 600*0.02 + 60*0.1) / 2},
		"age":                  {worker[fleet.Age], 15 * 60},
		"PSS":                  {worker[fleet.PSS], 101 * MiB},
	} {
		if got := c.series.At(Epoch + 4); !(math.Abs(got/c.want-1) < 1e-5) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
