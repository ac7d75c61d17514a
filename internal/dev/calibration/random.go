package main

import (
	"math"
	"math/rand/v2"
)

// wander is noise that forgets its past: a first-order autoregressive process.
type wander struct{ value, keep, fresh float64 }

func newWander(r *rand.Rand, sd, minutes float64) wander {
	keep := math.Exp(-1 / minutes)
	return wander{sd * r.NormFloat64(), keep, sd * math.Sqrt(1-keep*keep)}
}

func (w *wander) next(r *rand.Rand) float64 {
	w.value = w.keep*w.value + w.fresh*r.NormFloat64()
	return w.value
}

// poisson draws a small count by waiting times, and a large one by the normal approximation.
func poisson(r *rand.Rand, mean float64) (count float64) {
	if mean > 10 {
		return max(math.Round(mean+math.Sqrt(mean)*r.NormFloat64()), 0)
	}
	for spent := r.ExpFloat64(); spent < mean; spent += r.ExpFloat64() {
		count++
	}
	return count
}

// scatter draws a factor whose logarithm has a mean of 0.
func scatter(r *rand.Rand, sd float64) float64 { return math.Exp(sd * r.NormFloat64()) }

// binomial draws how many of n tries succeed: by the gaps between successes if they are few, else as a normal count.
func binomial(r *rand.Rand, n, chance float64) (count float64) {
	switch {
	case !(chance > 0):
		return 0
	case chance > 0.5:
		return n - binomial(r, n, 1-chance)
	case n*chance > 10:
		return min(max(math.Round(n*chance+math.Sqrt(n*chance*(1-chance))*r.NormFloat64()), 0), n)
	}
	gap := -1 / math.Log1p(-chance)
	for tried := math.Ceil(gap * r.ExpFloat64()); tried <= n; tried += math.Ceil(gap * r.ExpFloat64()) {
		count++
	}
	return count
}
