package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

const (
	crashEvidence = 20              // odds at which crashes are called unequal
	crashLoopGap  = 5 * time.Minute // a host's crashes this close together are one loop
	mostInStep    = 1000            // events; more is a broken counter
)

// crash is the counted deaths of one cause on one host in one step.
type crash struct {
	step  int64
	host  *member
	cause string
	count int
	loop  bool // it follows another on the same host closely
}

// findCrashes lists a side's crashes in the window, oldest first.
func (a *analysis) findCrashes(side int) []crash {
	var crashes []crash
	for _, m := range a.groups[side].hosts {
		for _, cause := range slices.Sorted(maps.Keys(m.Crashes)) {
			eachCounted(m.Crashes[cause], a.window, func(step int64, count int) {
				if !a.hasMoved(m, side, step) {
					crashes = append(crashes, crash{step: step, host: m, cause: cause, count: count})
				}
			})
		}
	}
	slices.SortStableFunc(crashes, func(x, y crash) int { return cmp.Compare(x.step, y.step) })
	latest := map[*member]int64{}
	for i, c := range crashes {
		step, ok := latest[c.host]
		crashes[i].loop = ok && c.step-step <= a.stepsIn(crashLoopGap, 1)
		latest[c.host] = c.step
	}
	return crashes
}

// eachCounted visits the whole events in a series of counts per step. A rate
// can spread one event over two steps, so fractions carry over.
func eachCounted(counts *fleet.Series, in span, visit func(step int64, count int)) {
	var owed float64
	values, first := stored(counts, in)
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

// hasMoved reports whether a machine served the other side more recently.
func (a *analysis) hasMoved(m *member, side int, step int64) bool {
	other := a.groups[1-side].Hosts[m.Name]
	if other == nil || a.rollout != nil {
		return false
	}
	_, here, wasHere := m.requests.Last(a.From, step+1)
	_, there, wasThere := other.Signals[fleet.Requests].Last(a.From, step+1)
	return wasThere && (!wasHere || there > here)
}

// countTest compares two counts of rare events.
type countTest struct {
	count    [2]float64
	separate [2]float64 // with each loop counted once
	share    float64    // the candidate's share of host time
}

func (a *analysis) newCountTest(sides [2]span) countTest {
	before, _ := a.groups[baseline].presence.pair(sides[baseline])
	after, _ := a.groups[candidate].presence.pair(sides[candidate])
	return countTest{share: after / (before + after)}
}

func (a *analysis) countCrashes(to int64) countTest {
	sides := a.watched(to)
	t := a.newCountTest(sides)
	for side, g := range a.groups {
		for _, c := range g.crashes {
			if !sides[side].holds(c.step) {
				continue
			}
			t.count[side] += float64(c.count)
			if !c.loop {
				t.separate[side]++
			}
		}
	}
	return t
}

// outcome is never NoChange: no number of quiet hours shows that.
func (t countTest) outcome() State {
	a, b := t.separate[baseline], t.separate[candidate]
	switch {
	case !(t.share > 0 && t.share < 1):
		return Unknown
	case stats.CountEvidence(a, b, t.share) < crashEvidence:
		return Undecided
	case b/(a+b) > t.share:
		return Worse
	}
	return Better
}

// expected returns the baseline's count, scaled to the candidate's size.
func (t countTest) expected() float64 {
	if t.count[baseline] == 0 {
		return 0
	}
	return t.count[baseline] * t.share / (1 - t.share)
}

func (a *analysis) crashGuardrail(t countTest) Guardrail {
	// A host that has crashed misses a few steps, which must not tip a tie.
	const slack = 1.02
	switch {
	case !a.exports(fleet.CrashesKey) && t.count == [2]float64{}:
		return NotExported
	case t.outcome() == Worse:
		return Breached
	case t.count[candidate] > slack*t.expected()+float64(a.budget.MaxCrashes):
		return Suspect
	}
	return OK
}

func (a *analysis) compareCrashes(t countTest) Comparison {
	var steps [2][]int64
	for side, g := range a.groups {
		for _, c := range g.crashes {
			steps[side] = append(steps[side], slices.Repeat([]int64{c.step}, c.count)...)
		}
	}
	method := cmp.Or(a.Origins[fleet.CrashesKey].Method, "counted")
	return a.compareCounts(Comparison{Measure: "crashes", Label: "Crashes", Method: method, Queries: a.queries(fleet.CrashesKey)}, t, steps)
}

// compareCounts completes the comparison of events that fell in the given steps.
// Its change is that of the plain counts; its outcome allows for the groups' sizes.
func (a *analysis) compareCounts(c Comparison, t countTest, steps [2][]int64) Comparison {
	c.Stat, c.Unit = "count", "count"
	estimate{value: t.count, theta: logRatio(t.count), timeTerm: math.Inf(1)}.fill(&c)
	if c.Outcome = t.outcome(); t.count == [2]float64{} {
		c.Remark = "none"
	}
	n := a.points()
	c.Trend = Trend{gaps(n), gaps(n), gaps(n), gaps(n), gaps(n)}
	for side, watched := range a.watched(a.window.to) {
		for i := range n {
			point := a.point(i).within(watched)
			first, _ := slices.BinarySearch(steps[side], point.from)
			end, _ := slices.BinarySearch(steps[side], point.to)
			if end > first || a.groups[side].lastSeen(point) > point.from {
				c.Trend.of(side)[i] = float64(end - first)
			}
		}
	}
	return c
}
