package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	memorySpread = 0.05 // assumed between like hosts
	memoryNoise  = 0.01 // stands in for a time term: watching a gauge longer adds little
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

// memoryLevels returns the memory of a side's warm hosts at the end of a span, or
// of all its hosts while none is warm, and their mean.
func memoryLevels(g *fleet.Side, in fleet.Span) (levels []stats.Host, mean float64) {
	in.To = g.LastSeen(in)
	anyWarm := g.Warm.Has(in.To - 1)
	levels = make([]stats.Host, 0, len(g.Members))
	for _, m := range g.Members {
		if !m.PresentAt(in.To) || anyWarm && m.WarmUntil(in.To-1) >= in.To {
			continue
		}
		if bytes := reading(m.Memory, in); bytes > 0 {
			levels = append(levels, stats.Host{Level: math.Log(bytes), Weight: 1})
			mean += bytes
		}
	}
	return levels, mean / float64(len(levels))
}

// MemoryAt compares memory as it stood before step to. The host is the sample.
func (s *Study) MemoryAt(to int64) Estimate {
	e := Estimate{TimeTerm: memoryNoise}
	var levels [2][]stats.Host
	for side, steps := range s.Design.Watched(to) {
		levels[side], e.Value[side] = memoryLevels(s.Sides[side], steps)
	}
	e.LogRatio = logRatio(e.Value)
	e.HostTerm = stats.HostSpread(levels[:]...).Term(stats.Assumed(memorySpread), overallAlpha, s.student)
	return e
}

// asWholeHosts makes the PSS of a part of a host's workers what the host would use if all were like them.
func asWholeHosts(v *fleet.View) {
	for side, g := range v.Sides {
		for _, m := range g.Members {
			if twin := v.Sides[1-side].Index(m.Name); twin >= 0 && v.Memory == fleet.PSS {
				other := v.Sides[1-side].Members[twin]
				m.Memory = m.MeanOfWorkers(fleet.PSS, v.Data)
				for i := range m.Memory.Values {
					to := m.Memory.First + int64(i) + 1
					m.Memory.Values[i] *= float32(m.WorkerCount(fleet.PSS, to) + other.WorkerCount(fleet.PSS, to))
				}
			}
		}
	}
}

// sumRSSIfWorkersDiffer makes each host's memory the sum of its processes' RSS, if a side runs fewer workers
// and so larger ones. That counts shared pages more than once, but it does so on both sides.
func sumRSSIfWorkersDiffer(s *Study) bool {
	const unlike = 1.05
	if s.Design.Name() == fleet.Workers {
		return false
	}
	var workers [2]float64
	for side, steps := range s.Design.Watched(s.To) {
		var counts []float64
		for _, m := range s.Sides[side].MembersIn(steps) {
			for back := range int64(memorySteps) {
				if count := m.WorkerCount(fleet.RSS, s.Sides[side].LastSeen(steps)-back); count > 0 {
					counts = append(counts, count)
				}
			}
		}
		workers[side] = stats.Median(counts)
	}
	if s.Memory != fleet.RSS || !(max(workers[0]/workers[1], workers[1]/workers[0]) > unlike) {
		return false
	}
	for _, m := range slices.Concat(s.Sides[baseline].Members, s.Sides[candidate].Members) {
		m.Memory = m.SumOfProcesses(fleet.RSS, s.Data)
	}
	return true
}
