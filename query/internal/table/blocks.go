package table

import (
	"math"
	"slices"
	"strconv"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
)

// A block is not steady, and so is read step by step, if it passes any of these.
const (
	// mismatch is by how much the rise of a side's buckets may differ from the requests in its steps.
	// More means that counters were reset or ended, and that some of their requests would be lost.
	mismatch, mismatchRequests = 0.001, 2
	// spike is how many times the block's mean a step's may be.
	spike = 1.5
	// longerTail is how many times the baseline's share of requests a candidate may have beyond an edge,
	// where that is leastTail of its requests and leastInTail in number. The budget for stalls allows more of each.
	longerTail, leastTail, leastInTail = 1.5, 0.001, 5
)

// Blocks holds the readings of bucket counters at the ends of some blocks of steps. Where a
// block was steady, they give its percentiles for a small part of the cost of its steps.
type Blocks struct {
	table    *Table
	measures []fleet.Measure
	steps    fleet.Span // whole blocks
	length   int64
	readings map[*fleet.Timing]map[float64][]float64 // by upper edge; a block lies between two
}

// NewBlocks divides some steps, whose counts and sums are stored, into blocks of a length.
func (t *Table) NewBlocks(measures []fleet.Measure, steps fleet.Span, length int64) *Blocks {
	return &Blocks{t, measures, steps, length, map[*fleet.Timing]map[float64][]float64{}}
}

// AddBucket stores the readings of one bucket of a classic histogram.
func (b *Blocks) AddBucket(timing *fleet.Timing, found promapi.Series, scale float64) {
	upper, err := strconv.ParseFloat(found.Labels["le"], 64)
	if err != nil || math.IsNaN(upper) {
		return
	}
	if b.readings[timing] == nil {
		b.readings[timing] = map[float64][]float64{}
	}
	values := b.readings[timing][upper*scale]
	if values == nil {
		values = slices.Repeat([]float64{math.NaN()}, int(b.steps.Steps()/b.length)+1)
		b.readings[timing][upper*scale] = values
	}
	for _, point := range found.Points {
		if i := b.index(b.table.plan.StepOf(point.Time) + 1); math.IsNaN(values[i]) {
			values[i] = point.Value
		} else {
			values[i] += point.Value
		}
	}
}

func (b *Blocks) index(step int64) int64 { return (step - b.steps.From) / b.length }

// rise returns a bucket's requests in a block, or NaN if it lacks a reading.
func (b *Blocks) rise(readings []float64, block fleet.Span) float64 {
	if readings == nil {
		return math.NaN()
	}
	return readings[b.index(block.To)] - readings[b.index(block.From)]
}

// Spread shares out the requests of each steady block's buckets among its steps, by their
// counts. It returns those blocks.
func (b *Blocks) Spread() (steady []fleet.Span) {
	for from := b.steps.From; from < b.steps.To; from += b.length {
		if block := fleet.Between(from, from+b.length); b.steady(block) {
			steady = append(steady, block)
		}
	}
	if len(steady) == 0 {
		return nil
	}
	for timing, edges := range b.readings {
		for upper, readings := range edges {
			i, _ := bucket(timing, upper)
			into := timing.Buckets[i].Count
			into.Reserve(steady[0].From, steady[len(steady)-1].To)
			for _, block := range steady {
				share := b.rise(readings, block) / max(b.rise(edges[math.Inf(1)], block), 1)
				for step := block.From; step < block.To; step++ {
					into.Set(step, share*timing.Count.At(step))
				}
			}
			if into.Clear(0, 0); into.Empty() { // which trims the room that was not used
				timing.Buckets = slices.Delete(timing.Buckets, i, i+1)
			}
		}
	}
	return steady
}

func (b *Blocks) steady(block fleet.Span) bool {
	p := b.table.plan
	for side := range p.Sides {
		if len(b.table.Warmups(side, block, 0)) > 0 {
			return false
		}
	}
	for _, m := range b.measures {
		for _, split := range p.SplitValues {
			baseline := b.sum(b.table.Group(0, split), m, block)
			if !baseline.steady() {
				return false
			}
			for side := 1; side < len(p.Sides); side++ {
				if candidate := b.sum(b.table.Group(side, split), m, block); !candidate.steady() || candidate.slower(baseline) {
					return false
				}
			}
		}
	}
	return true
}

// blockSum is one time of one side in a block, over the routes that have buckets.
type blockSum struct {
	broken          bool // a bucket fell or lacks a reading
	rose            float64
	counts, seconds []float64 // by step

	deciding float64             // requests of the routes that decide
	beyond   map[float64]float64 // those that took longer than each edge
}

func (b *Blocks) sum(g *fleet.Group, m fleet.Measure, block fleet.Span) blockSum {
	s := blockSum{counts: make([]float64, b.length), seconds: make([]float64, b.length), beyond: map[float64]float64{}}
	served, p := false, b.table.plan
	for name, route := range g.Routes {
		timing := route[m]
		if timing == nil {
			continue
		}
		requests, _ := timing.Count.Sum(block)
		edges := b.readings[timing]
		served = served || requests > 0
		if edges == nil || !(requests > 0) {
			continue
		}
		all := b.rise(edges[math.Inf(1)], block)
		s.rose, s.broken = s.rose+all, s.broken || !(all >= 0)
		for i := range s.counts {
			count, seconds := timing.Count.At(block.From+int64(i)), timing.Sum.At(block.From+int64(i))
			if count > 0 && seconds >= 0 {
				s.counts[i], s.seconds[i] = s.counts[i]+count, s.seconds[i]+seconds
			}
		}
		decides := !slices.ContainsFunc(p.LeftOut, func(left plan.Labels) bool { return p.Route(left) == name })
		if decides {
			s.deciding += all
		}
		for upper, readings := range edges {
			below := b.rise(readings, block)
			s.broken = s.broken || !(below >= 0 && below <= all)
			if decides {
				s.beyond[upper] += all - below
			}
		}
	}
	s.broken = s.broken || served && s.rose == 0
	return s
}

func (s blockSum) steady() bool {
	var requests, seconds float64
	for i := range s.counts {
		requests, seconds = requests+s.counts[i], seconds+s.seconds[i]
	}
	for i, count := range s.counts {
		if s.seconds[i] > spike*count*(seconds-s.seconds[i])/(requests-count) {
			return false
		}
	}
	return !s.broken && math.Abs(s.rose-requests) <= mismatch*requests+mismatchRequests
}

// slower reports whether the tail looks longer than the baseline's, so that the verdict may turn on its steps.
func (s blockSum) slower(baseline blockSum) bool {
	for upper, slow := range s.beyond {
		usual := baseline.beyond[upper] / baseline.deciding * s.deciding
		if slow >= max(leastInTail, leastTail*s.deciding) && slow > longerTail*usual {
			return true
		}
	}
	return false
}
