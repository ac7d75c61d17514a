package estimate

import (
	"math"
	"strings"
	"testing"

	"jitdash/internal/compare/result"
)

func TestMoney(t *testing.T) {
	between := func(used, ratio, spread float64) resource {
		return resource{used: used, change: Estimate{LogRatio: math.Log(ratio), NoiseMargin: math.Log(spread)}}
	}
	// 10 cores at 30 fall to 0.8 (0.64 to 1), and 20 GiB at 5 rise to 1.2 (1 to 1.44).
	cpu, memory := between(10, 0.8, 1.25), between(20, 1.2, 1.2)
	both, cpuOnly := result.Prices{Core: 30, GiB: 5}, result.Prices{Core: 30}
	doubtful := memory
	doubtful.doubt = "it is RSS"
	for _, c := range []struct {
		memory   resource
		prices   result.Prices
		want     result.Money
		unpriced string
	}{
		{memory, both, result.Money{PerMonth: -40, Low: -108, High: 44}, ""},
		{resource{}, both, result.Money{PerMonth: -60, Low: -108, Omits: "memory"}, "there are no figures on it"},
		{doubtful, both, result.Money{PerMonth: -60, Low: -108, Omits: "memory"}, "it is RSS"},
		{resource{}, cpuOnly, result.Money{PerMonth: -60, Low: -108}, ""},
	} {
		got, unpriced := money(cpu, c.memory, c.prices)
		off := math.Abs(got.PerMonth-c.want.PerMonth) + math.Abs(got.Low-c.want.Low) + math.Abs(got.High-c.want.High)
		rest := got.PerMonth
		for _, part := range got.Parts {
			rest -= part.Amount * part.Price
		}
		why := strings.TrimPrefix(strings.Join(unpriced, ""), "Memory is not counted: ")
		if got.Omits != c.want.Omits || !(off+math.Abs(rest) < 1e-9) || why != c.unpriced {
			t.Errorf("got %v and %q, want %v", got, unpriced, c.want)
		}
	}
	if got, why := money(between(10, 0.8, math.Inf(1)), memory, cpuOnly); got != nil || len(why) != 1 {
		t.Errorf("without an interval: %v, %q", got, why)
	}
}
