package fleet

import (
	"math"
	"sort"
)

// Reading is a counter's value at a time, in any unit.
type Reading struct {
	Time  int64
	Value float64
}

// Agreement counts how many readings could be of the counter that gave some others, and how many could not.
// That shows whether two targets, or the two sides, are really the same counters scraped twice.
type Agreement struct{ Fit, Misfit int }

// Add compares two runs of readings, each oldest first. A reading fits if it equals the other's of the same time, or
// else lies between its neighbours. Their clocks may differ by skew. An idle counter shows nothing, and is not counted.
func (a *Agreement) Add(readings, others []Reading, skew int64) {
	from := func(time int64) int {
		return sort.Search(len(others), func(i int) bool { return others[i].Time >= time })
	}
	for _, r := range readings {
		before, at, after := from(r.Time-skew)-1, from(r.Time), from(r.Time+skew)
		if before < 0 || after == len(others) || !(others[before].Value < others[after].Value) {
			continue
		}
		low, high := others[before].Value, others[after].Value
		if others[at].Time == r.Time {
			low, high = others[at].Value, others[at].Value
		}
		if low <= r.Value && r.Value <= high {
			a.Fit++
		} else {
			a.Misfit++
		}
	}
}

// Same reports whether the readings are of one counter. It allows one misfit for so many that fit.
func (a Agreement) Same(fitsPerMisfit int) bool { return a.Fit >= 2 && a.Misfit <= a.Fit/fitsPerMisfit }

// SameCounters reports whether a host has the same request counters on both sides in some steps.
func (s *Snapshot) SameCounters(a, b *Host, steps Span) bool {
	// Two scrapes of one counter are at different moments of a step, so their seconds may differ by a small share.
	// Workers of one host may come as close by chance, but they are scraped at the same moment.
	tolerance, offset := 0.015, int64(1)
	if s.ByWorker {
		tolerance, offset = 0, 0
	}
	var seconds [2]float64
	for step := steps.From; step < steps.To; step++ {
		own, other := a.Signals[TotalSeconds].At(step), b.Signals[TotalSeconds].At(step)
		if !math.IsNaN(own + other) {
			seconds[0], seconds[1] = seconds[0]+own, seconds[1]+other
		}
	}
	if !(math.Abs(seconds[0]/seconds[1]-1) <= tolerance) {
		return false
	}
	var agreement Agreement
	agreement.Add(a.readings(steps, 0), b.readings(Span{steps.From - offset, steps.To}, offset), 2*offset)
	return agreement.Same(9)
}

// readings returns those of the request counters. Time is in quarter steps, so that with an offset of 1 another
// host's reading is compared with those of the steps before and after it.
func (h *Host) readings(steps Span, offset int64) (readings []Reading) {
	for step := steps.From; step < steps.To; step++ {
		if counters := h.Signals[Lifetime]; counters.Has(step) {
			readings = append(readings, Reading{4*step + offset, counters.At(step)})
		}
	}
	return readings
}
