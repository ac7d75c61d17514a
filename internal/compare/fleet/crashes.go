package fleet

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

const (
	crashLoopGap = 5 * time.Minute // a host's crashes this close together are one loop
	mostInStep   = 1000            // events; more is a broken counter
	oomKill      = "OOM kill"
)

// Crash is the counted deaths of one cause on one host in one step.
type Crash struct {
	Step  int64
	Host  *Member
	Cause string
	Count int
	Loop  bool // it follows another on the same host closely
	// HalfUnknown is set if the host's workers are split and the crash may have been in either half.
	// It then counts against the candidate.
	HalfUnknown bool
}

// findCrashes lists a side's crashes, oldest first.
func findCrashes(v *View, side int) []Crash {
	var crashes []Crash
	// A host shows its first requests a step or two after it starts, and may have crashed by then.
	steps := Span{max(v.From, v.Data.From-CurrentSteps), v.To}
	for _, m := range v.Sides[side].Members {
		for _, cause := range slices.Sorted(maps.Keys(m.Crashes)) {
			m.Crashes[cause].EachEvent(steps, func(step int64, count int) {
				// A half whose workers keep crashing may serve nothing, and has not changed sides for that.
				if v.ByWorker || !v.HasMoved(m, side, step) {
					crashes = append(crashes, Crash{Step: max(step, v.Data.From), Host: m, Cause: cause, Count: count})
				}
			})
		}
		ofWholeHost := func(cause string, step int64, count int) {
			if counts, halfUnknown := v.takesUnlabelled(m, side, step); counts {
				crashes = append(crashes, Crash{
					Step: max(step, v.Data.From), Host: m, Cause: cause, Count: count, HalfUnknown: halfUnknown,
				})
			}
		}
		for _, cause := range slices.Sorted(maps.Keys(m.UnlabelledCrashes)) {
			m.UnlabelledCrashes[cause].EachEvent(steps, func(step int64, count int) { ofWholeHost(cause, step, count) })
		}
		m.Signals[OOMKills].EachEvent(steps, func(step int64, count int) {
			if twin := v.Twin(m, side); !m.crashedNear(step) && (twin == nil || !twin.crashedNear(step)) {
				ofWholeHost(oomKill, step, count)
			}
		})
	}
	slices.SortStableFunc(crashes, func(x, y Crash) int { return cmp.Compare(x.Step, y.Step) })
	latest := map[*Member]int64{}
	for i, c := range crashes {
		step, ok := latest[c.Host]
		crashes[i].Loop = ok && c.Step-step <= v.Steps(crashLoopGap)
		latest[c.Host] = c.Step
	}
	return crashes
}

// crashedNear reports whether a crash counter of the host rose so near a step that it may tell of the same death.
func (h *Host) crashedNear(step int64) bool {
	for _, counters := range []map[string]*Series{h.Crashes, h.UnlabelledCrashes} {
		for _, counts := range counters {
			if count, _ := counts.Sum(Span{step - CurrentSteps, step + CurrentSteps + 1}); count > 0 {
				return true
			}
		}
	}
	return false
}

// takesUnlabelled reports whether a host's unlabelled crashes in a step count against a side. They count against
// the candidate, unless the host then had only the baseline's workers.
func (v *View) takesUnlabelled(m *Member, side int, step int64) (counts, halfUnknown bool) {
	twin := v.Twin(m, side)
	if twin == nil {
		return true, false
	}
	var halves [2]*Member
	halves[side], halves[1-side] = m, twin
	onlyBaseline := halves[Baseline].runsAt(step) && !halves[Candidate].runsAt(step)
	if side == Baseline {
		return onlyBaseline, false
	}
	return !onlyBaseline, true
}

// EachEvent visits the whole events in a series of counts per step. A rate can
// spread one event over two steps, so fractions carry over.
func (s *Series) EachEvent(in Span, visit func(step int64, count int)) {
	var owed float64
	values, first := s.Stored(in)
	for i, v := range values {
		if !(v > 0) {
			owed = 0
			continue
		}
		owed += min(float64(v), mostInStep)
		if whole := math.Round(owed); whole >= 1 {
			visit(first+int64(i), int(whole))
			owed -= whole
		}
	}
}
