package estimate

import (
	"math"
	"testing"

	"jitdash/internal/compare/figure"
)

func TestMoney(t *testing.T) {
	between := func(measure figure.Measure, ratio, spread float64) Comparison {
		e := Estimate{LogRatio: math.Log(ratio), TimeTerm: math.Log(spread)}
		return Comparison{Measure: measure, Stat: figure.Mean, Estimate: e}
	}
	// 10 cores at 30 fall to 0.8 (0.64 to 1), and 20 GiB at 5 rise to 1.2 (1 to 1.44).
	f := Figures{
		Overall: []Comparison{between(figure.CPUPerRequest, 0.8, 1.25), between(figure.Memory, 1.2, 1.2)},
		Trade:   Trade{BaselineCores: 10, BaselineBytes: 20 << 30},
	}
	check := func(p Prices, want Money, wantOK bool) {
		t.Helper()
		got, ok := f.Money(p)
		off := math.Abs(got.Amount-want.Amount) + math.Abs(got.Low-want.Low) + math.Abs(got.High-want.High)
		if ok != wantOK || got.Omits != want.Omits || !(off < 1e-9) {
			t.Errorf("at %v: got %v, %t; want %v", p, got, ok, want)
		}
	}
	check(Prices{30, 5}, Money{-40, -108, 44, ""}, true)
	f.Trade.BaselineBytes = 0 // RSS
	check(Prices{30, 5}, Money{-60, -108, 0, figure.Memory}, true)
	check(Prices{30, 0}, Money{-60, -108, 0, ""}, true)
	f.Overall[0].TimeTerm = math.Inf(1)
	check(Prices{30, 0}, Money{Omits: figure.CPU}, false)
}
