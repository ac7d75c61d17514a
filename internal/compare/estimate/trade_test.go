package estimate

import (
	"math"
	"testing"

	"jitdash/internal/compare/result"
)

func TestMoney(t *testing.T) {
	between := func(used, ratio, spread float64) resource {
		return resource{used, Estimate{LogRatio: math.Log(ratio), NoiseMargin: math.Log(spread)}}
	}
	// 10 cores at 30 fall to 0.8 (0.64 to 1), and 20 GiB at 5 rise to 1.2 (1 to 1.44).
	cpu, memory := between(10, 0.8, 1.25), between(20, 1.2, 1.2)
	both, cpuOnly := result.Prices{Core: 30, GiB: 5}, result.Prices{Core: 30}
	check := func(got *result.Money, want result.Money) {
		t.Helper()
		off := math.Abs(got.PerMonth-want.PerMonth) + math.Abs(got.Low-want.Low) + math.Abs(got.High-want.High)
		if got.Omits != want.Omits || !(off < 1e-9) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	check(money(cpu, memory, both), result.Money{PerMonth: -40, Low: -108, High: 44})
	check(money(cpu, resource{}, both), result.Money{PerMonth: -60, Low: -108, Omits: "memory"})
	check(money(cpu, resource{}, cpuOnly), result.Money{PerMonth: -60, Low: -108})
	if got := money(between(10, 0.8, math.Inf(1)), memory, cpuOnly); got != nil {
		t.Errorf("without an interval: %v", got)
	}
}
