package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"jitdash/internal/compare/stats"
)

func TestKayentasRuleMatchesItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	called := 0
	for range 200 {
		// For 20 points a side, the normal approximation puts the 98% bound at the 114th difference.
		var x, y, differences []float64
		for range 20 {
			x, y = append(x, r.NormFloat64()), append(y, r.NormFloat64()+1)
		}
		slices.Sort(x)
		slices.Sort(y)
		for _, a := range x {
			for _, b := range y {
				differences = append(differences, b-a)
			}
		}
		shift := stats.Median(differences)
		want := shift > 0 && differences[113] > shift/4
		if shiftedUp(x, y) != want {
			t.Errorf("a shift of %v with a bound of %v is called %v", shift, differences[113], !want)
		}
		if want {
			called++
		}
	}
	if called < 50 || called > 150 {
		t.Errorf("%d of 200 were called, so the samples do not test the boundary", called)
	}
}
