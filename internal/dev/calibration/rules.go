package main

import (
	"iter"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/model"
)

// watch yields a call for the end of each minute: Better, Worse, or another state
// for neither. A call is worked out only if it is asked for.
type watch = iter.Seq2[int, func() model.Standing]

// rule is a way to judge latency.
type rule struct {
	name  string
	watch func(*fleet.Snapshot) watch
}

// rivals are the usual rules, which see the same runs as jitdash.
var rivals = [...]rule{{"5% threshold", watchThreshold}, {"Kayenta's rule", watchKayenta}}

// timeTo returns the minutes from a start until a rule first gives one of some calls.
func timeTo(calls watch, start int, wanted ...model.Standing) float64 {
	for minute, call := range calls {
		if minute > start && slices.Contains(wanted, call()) {
			return float64(minute - start)
		}
	}
	return never
}

// watchTimings feeds a rule each minute's timings over all routes, and offers its call from the fifth.
func watchTimings(s *fleet.Snapshot, add func(side int, count, sum float64), call func() model.Standing) watch {
	return func(yield func(int, func() model.Standing) bool) {
		routes := slices.Sorted(maps.Keys(s.Baseline.Routes))
		for step, seen := s.From, 0; step < s.To; step++ {
			var counts, sums [2]float64
			for side, g := range []*fleet.Group{s.Baseline, s.Candidate} {
				for _, route := range routes {
					if timing := g.Routes[route][fleet.RubyTime]; timing.Count.Has(step) {
						counts[side] += timing.Count.At(step)
						sums[side] += timing.Sum.At(step)
					}
				}
			}
			if counts[0] == 0 || counts[1] == 0 {
				continue
			}
			for side := range counts {
				add(side, counts[side], sums[side])
			}
			seen++
			if seen >= 5 && !yield(int(step+1-origin), call) {
				return
			}
		}
	}
}

// watchThreshold calls any ratio of the window's means beyond 5% either way.
func watchThreshold(s *fleet.Snapshot) watch {
	var counts, sums [2]float64
	add := func(side int, count, sum float64) {
		counts[side] += count
		sums[side] += sum
	}
	return watchTimings(s, add, func() model.Standing {
		switch ratio := (sums[1] / counts[1]) / (sums[0] / counts[0]); {
		case ratio < 0.95:
			return model.Better
		case ratio > 1.05:
			return model.Worse
		}
		return model.Undecided
	})
}

// watchKayenta reruns Kayenta's default rule on the minutes' means at each new
// one, which it was not designed for.
func watchKayenta(s *fleet.Snapshot) watch {
	var sorted [2][]float64
	var total [2]float64
	add := func(side int, count, sum float64) {
		i, _ := slices.BinarySearch(sorted[side], sum/count)
		sorted[side] = slices.Insert(sorted[side], i, sum/count)
		total[side] += sum / count
	}
	return watchTimings(s, add, func() model.Standing {
		switch {
		case total[1] > total[0] && shiftedUp(sorted[0], sorted[1]):
			return model.Worse
		case total[1] < total[0] && shiftedUp(sorted[1], sorted[0]):
			return model.Better
		}
		return model.Undecided
	})
}

// shiftedUp reports whether the 98% Mann-Whitney interval of the shift from x to
// y lies above a quarter of the shift's Hodges-Lehmann estimate. Both are sorted.
// The estimate and the bound are order statistics of the differences y − x.
func shiftedUp(x, y []float64) bool {
	pairs := float64(len(x) * len(y))
	bound := math.Round(pairs/2 - 2.326*math.Sqrt(pairs*float64(len(x)+len(y)+1)/12))
	// Bisect for the estimate only until the answer is the same at both ends.
	low, high := 0.0, y[len(y)-1]-x[0]
	for range 40 {
		if differencesUpTo(x, y, low/4) >= bound {
			return false
		}
		if differencesUpTo(x, y, high/4) < bound {
			return true
		}
		if middle := (low + high) / 2; differencesUpTo(x, y, middle) < pairs/2 {
			low = middle
		} else {
			high = middle
		}
	}
	return false
}

// differencesUpTo counts the pairs in which y − x is at most a limit.
func differencesUpTo(x, y []float64, limit float64) float64 {
	count, j := 0, 0
	for _, v := range x {
		for j < len(y) && y[j]-v <= limit {
			j++
		}
		count += j
	}
	return float64(count)
}
