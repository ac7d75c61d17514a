package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	memorySpread = 0.05 // assumed between identical hosts
	memoryNoise  = 0.01 // is the noise margin: watching a gauge longer adds little
	// memorySteps is how many steps' median makes a reading. A dead process lingers
	// beside its successor for up to two.
	memorySteps = 5
)

// reading returns a gauge's level at the end of a span, or NaN.
func reading(gauge *fleet.Series, in fleet.Span) float64 {
	var buffer [memorySteps]float64
	recent := buffer[:0]
	values, _ := gauge.Stored(in.Last(memorySteps))
	for _, v := range values {
		if v > 0 {
			recent = append(recent, float64(v))
		}
	}
	return stats.Median(recent)
}

// sinceStart returns the part of a span since a host last started, so that no reading spans a restart.
func sinceStart(v *fleet.View, m *fleet.Member, in fleet.Span) fleet.Span {
	if start, ok := m.LifeAt(v, in.To-1); ok {
		in.From = max(in.From, min(v.StepAt(start)+1, in.To-1))
	}
	return in
}

// memoryLevels returns the memory of a side's warm hosts at the end of a span, or
// of all its hosts while none is warm, and their mean.
func (s *Study) memoryLevels(side int, in fleet.Span) (levels []stats.Host, mean float64) {
	g := s.Sides[side]
	in.To = g.LastSeen(in)
	anyWarm := g.Warm.Has(in.To - 1)
	levels = make([]stats.Host, 0, len(g.Members))
	for _, m := range g.Members {
		if !m.PresentAt(in.To) || anyWarm && m.WarmUntil(in.To-1) >= in.To {
			continue
		}
		if bytes := reading(m.Memory, sinceStart(s.View, m, in)); bytes > 0 {
			levels = append(levels, stats.Host{Level: math.Log(bytes), Weight: 1})
			mean += bytes
		}
	}
	return levels, mean / float64(len(levels))
}

// justReplaced reports whether most of a side's hosts restarted around a step, so that their
// memory may count dead processes beside their successors.
func (s *Study) justReplaced(side int, to int64) bool {
	const lingers = 3 // steps, until a median of the readings is past them
	recent := func(start fleet.Start) bool {
		return start.Restart && fleet.Between(to-lingers, to+1).Holds(s.StepAt(start.Time))
	}
	restarted := 0
	for _, m := range s.Sides[side].Members {
		if slices.ContainsFunc(m.Starts, recent) {
			restarted++
		}
	}
	return 2*restarted > len(s.Sides[side].Members)
}

func (s *Study) meanMemory(side int, in fleet.Span) float64 {
	_, mean := s.memoryLevels(side, in)
	return mean
}

// MemoryAt compares memory at equal age, from the steps before to. The host is the sample.
func (s *Study) MemoryAt(to int64) Estimate {
	e := Estimate{NoiseMargin: memoryNoise}
	var levels [2][]stats.Host
	for side, steps := range s.atEqualAge(to) {
		levels[side], e.Value[side] = s.memoryLevels(side, steps)
	}
	e.LogRatio = logRatio(e.Value)
	e.HostMargin = stats.HostSpread(levels[:]...).Margin(stats.Assumed(memorySpread), totalAlpha, s.student)
	return e
}

// makeMemoryComparable adjusts each host's memory where the sides run different numbers of workers.
// It reports whether that memory is now the sum of RSS.
func makeMemoryComparable(v *fleet.View, design fleet.Design, watched Spans) (summedRSS bool) {
	switch {
	case design == fleet.Workers && v.Memory == fleet.PSS:
		asWholeHosts(v)
	case design != fleet.Workers && v.Memory == fleet.RSS && workerCountsDiffer(v, watched):
		// Fewer workers are larger ones. The sum counts shared pages more than once, but it does so on both sides.
		for _, m := range slices.Concat(v.Sides[baseline].Members, v.Sides[candidate].Members) {
			m.Memory = m.SumOfProcesses(fleet.RSS, v.Data)
		}
		return true
	}
	return false
}

// asWholeHosts makes the PSS of half a host's workers what the host, with its master, would use if all ran as they do.
func asWholeHosts(v *fleet.View) {
	for side, g := range v.Sides {
		for _, m := range g.Members {
			other := v.Twin(m, side)
			if other == nil {
				continue
			}
			m.Memory = m.MeanOfWorkers(fleet.PSS, v.Data)
			for i := range m.Memory.Values {
				step := m.Memory.First + int64(i)
				m.Memory.Values[i] *= float32(m.WorkerCount(fleet.PSS, step+1) + other.WorkerCount(fleet.PSS, step+1))
				for _, master := range m.Masters {
					if pss := master.Signals[fleet.PSS].At(step); pss > 0 {
						m.Memory.Values[i] += float32(pss)
					}
				}
			}
		}
	}
}

// workerCountsDiffer reports whether the median host of one side runs over 5% more workers than that of the other.
func workerCountsDiffer(v *fleet.View, watched Spans) bool {
	var workers [2]float64
	for side, g := range v.Sides {
		var counts []float64
		for _, m := range g.MembersIn(watched[side]) {
			for back := range int64(memorySteps) {
				if count := m.WorkerCount(fleet.RSS, g.LastSeen(watched[side])-back); count > 0 {
					counts = append(counts, count)
				}
			}
		}
		workers[side] = stats.Median(counts)
	}
	return max(workers[0]/workers[1], workers[1]/workers[0]) > 1.05
}
