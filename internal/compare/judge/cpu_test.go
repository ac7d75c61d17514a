package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestCPU(t *testing.T) {
	stopping := onCandidate(func(_ int64, host *fleet.Host) {
		for _, p := range host.Processes {
			p.Signals[fleet.CPU].Clear(Epoch+50, Epoch+60)
		}
	})
	idle := Steady(0.08)
	// A request takes 144 ms of CPU.
	testCheck(t, cpu, []example{
		{name: "alike"},
		{name: "work between requests", cand: Plan{Speed: quick, OtherCPU: Steady(0.08)},
			standing: result.Breached, says: "CPU per request 39% higher"},
		{name: "less than the gain", cand: Plan{Speed: quick, OtherCPU: Steady(0.03)}},
		{name: "a small canary idles as much", base: Plan{IdleCPU: idle}, cand: Plan{IdleCPU: idle, Load: Steady(30)}},
		{name: "a small canary works more", base: Plan{IdleCPU: idle}, standing: result.Breached,
			cand: Plan{IdleCPU: idle, Load: Steady(200), OtherCPU: Steady(0.08)}},
		{name: "more requests for a slow route", cand: Plan{Mix: map[string]float64{"fast": 0.4, "slow": 0.6}}},
		{name: "it stops", change: stopping, standing: result.CannotTell, says: "No CPU time from yjit"},
		{name: "not exported", change: func(s *fleet.Snapshot) { delete(s.Origins, "cpu") }, standing: result.NotExported},
	})
}
