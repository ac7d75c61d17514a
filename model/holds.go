package model

import (
	"fmt"
	"math"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

const (
	downShare    = 0.10 // of the candidate's host time, beyond the baseline's
	failingShare = 0.20 // of requests
	starvedShare = 0.20 // of the share of traffic that the candidate has had
)

// findHolds lists signs that the timings, however good, are not those of a healthy
// candidate. None proves it worse, so each holds a pass back and fails nothing.
func (a *analysis) findHolds(to int64) []string {
	holds := []string{a.holdForRestarts(to), a.holdForDownHosts(to), a.holdForFailures(to), a.holdForStarving(to), a.holdForColdHosts(to),
		a.holdForRedeploy(to), a.holdForTotalTime(to)}
	return slices.DeleteFunc(holds, func(hold string) bool { return hold == "" })
}

// holdForRestarts catches the crash loops that nothing counts as crashes, such as
// an exit at boot or a failed liveness probe. A lone restart is only a warning.
func (a *analysis) holdForRestarts(to int64) string {
	sides := a.watched(to)
	t := a.newCountTest(sides)
	for side, restarts := range a.past.restarts {
		for _, c := range restarts {
			if c.kind != workerReplaced && sides[side].holds(c.step) {
				t.count[side]++
			}
		}
	}
	if !(t.count[candidate] > 2*t.expected()+1+float64(a.budget.MaxCrashes)) {
		return ""
	}
	return fmt.Sprintf("%.0f unexplained restarts (%s %.0f): find the cause, or accept them with --max-crashes %.0f",
		t.count[candidate], a.otherSide(), t.count[baseline], math.Ceil(t.count[candidate]-2*t.expected()-1))
}

// holdForDownHosts keeps the survivors from speaking for a group.
func (a *analysis) holdForDownHosts(to int64) string {
	var down, all [2]float64
	var names []string
	for side, latest := range a.latest(to, recentLength) {
		for _, m := range a.groups[side].hosts {
			steps := latest
			if !m.requests.Empty() && m.requests.First < to {
				steps = steps.within(span{m.requests.First, to}) // failed scrapes before its first request were its boot
			}
			values, _ := stored(m.Signals[fleet.Up], steps)
			for _, up := range values {
				if up >= 0 {
					down[side], all[side] = down[side]+1-float64(up), all[side]+1
				}
			}
			if side == candidate && slices.Contains(values, 0) {
				names = append(names, m.Name)
			}
		}
	}
	share := down[candidate] / all[candidate]
	if down[candidate] < currentSteps || share-down[baseline]/max(all[baseline], 1) < downShare {
		return ""
	}
	return fmt.Sprintf("Scrapes of %s failed %s of the time lately: %s", a.title(candidate), wholePercent(share), someNames(names))
}

// holdForFailures catches an outage that both sides share, which no ratio shows.
func (a *analysis) holdForFailures(to int64) string {
	r := a.countErrors(a.latest(to, recentLength))
	if r.value[candidate] >= failingShare && r.errors[candidate] >= leastErrors && !r.exceeds(candidate, suspectFactor) {
		return wholePercent(r.value[candidate]) + " of requests fail, on both sides: these are the timings of failures"
	}
	return ""
}

// holdForStarving catches a candidate whose good figures are all old, since the
// load balancer has all but dropped it.
func (a *analysis) holdForStarving(to int64) string {
	share := func(sides [2]span) float64 {
		own, _ := sumOver(a.groups[candidate].requests, sides[candidate])
		other, _ := sumOver(a.groups[baseline].requests, sides[baseline])
		return own / (own + other)
	}
	if a.rollout != nil {
		return ""
	}
	// Four times the recent span is enough to know the usual share, and bounds the work.
	if usual, lately := share(a.latest(to, 4*recentLength)), share(a.latest(to, freshLength)); lately < starvedShare*usual {
		return fmt.Sprintf("The traffic of %s has fallen to %s of all, from %s", a.title(candidate), format.Value(lately, "ratio"), format.Value(usual, "ratio"))
	}
	return ""
}

// holdForColdHosts keeps the last build from speaking for the one that is replacing it.
func (a *analysis) holdForColdHosts(to int64) string {
	hosts, warm := a.groups[candidate].presence.pair(span{to - 1, to})
	if warm == 0 || 2*warm >= hosts {
		return ""
	}
	return fmt.Sprintf("%.0f of %.0f hosts %s are warming up", hosts-warm, hosts, a.role(candidate))
}

// holdForRedeploy does the same once the new build is warm, until that has passed by itself.
func (a *analysis) holdForRedeploy(to int64) string {
	since := span{a.StepAt(a.past.redeploy), to}
	if a.past.redeploy.IsZero() || a.rollout != nil || since.from >= to || a.anyWarming(to) {
		return ""
	}
	if outcome := a.estimate(a.overall, a.meanFigure(overallAlpha), [2]span{since, since}).outcome(); outcome == Better || outcome == NoChange {
		return ""
	}
	return "No gain shown since the deploy at " + clockTime(a.past.redeploy) + ": judge it alone with --since"
}

// holdForTotalTime catches a candidate that spends less time in Ruby and keeps its users waiting longer.
func (a *analysis) holdForTotalTime(to int64) string {
	if a.total == nil || !(a.total.change(a.timed(to), plainMean).theta > math.Log1p(recentLimit)) {
		return ""
	}
	e := a.estimate(a.total, a.meanFigure(overallAlpha), a.timed(to))
	if low, _ := e.bounds(); low > math.Log1p(recentLimit) {
		return "Total time is " + higherOrLower(e) + ": look at the database and other waits"
	}
	return ""
}
