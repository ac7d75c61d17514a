package model

import (
	"fmt"
	"math"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/stats"
)

const (
	longestWait = 24 * time.Hour
	mostHosts   = 200
)

// describeWait says why the deciding measure has no outcome, and what would give it one.
func (a *analysis) describeWait(e estimate) []string {
	if math.IsNaN(e.theta) && int64(e.steps) < leastSteps && a.timedTogether() >= 2*leastSteps {
		return []string{"The groups have no route in common"}
	}
	if math.IsNaN(e.theta) && e.steps >= leastSteps {
		return []string{a.measureName() + " is reported as zero"}
	}
	if e.steps < leastSteps || e.fewest() < leastRequests {
		return []string{"Too little data: needs about " + roughly(a.timeToMinimum(e)) + " more"}
	}
	lead := a.speed(e)
	if a.rollout != nil {
		return a.describeDrift(lead, e)
	}
	// The half-width at which the present estimate would be called either way.
	room := max(math.Abs(e.theta)-leastChange, noChangeMargin-math.Abs(e.theta))
	if wait, ok := a.timeToNarrow(e, room-e.hostTerm); ok {
		return []string{lead + ", but unclear: needs about " + roughly(wait) + " more"}
	}
	advice := "Hosts differ by about as much as the groups do, and waiting will not change that"
	if hosts, ok := a.hostsToNarrow(room); ok {
		advice += fmt.Sprintf(": about %d in each group would settle it", hosts)
	}
	return []string{lead + ", but unclear: needs more hosts", advice}
}

// timedTogether returns the steps in which both sides had timings of any route.
func (a *analysis) timedTogether() int {
	sides := a.timed(a.window.to)
	_, before := sumOver(a.groups[baseline].timed, sides[baseline])
	_, after := sumOver(a.groups[candidate].timed, sides[candidate])
	return min(before, after)
}

func (a *analysis) describeDrift(lead string, e estimate) []string {
	r := a.rollout
	if math.IsInf(e.timeTerm, 0) {
		return []string{lead + ", but too little history for a verdict", fmt.Sprintf(
			"Telling a deploy from the usual drift takes %s of data before it, and there is %s",
			format.Duration(a.historyNeeded()), format.Duration(a.duration(r.start-a.data.from)))}
	}
	advice := "Waiting will not settle it: run both versions side by side, so that load cancels"
	if left := r.warm + r.length - a.window.to; left > 0 {
		advice = "The comparison takes in " + format.Duration(a.duration(left)) + " more, which may settle it"
	}
	return []string{lead + ", within the usual drift of " + wholePercent(e.timeTerm+e.hostTerm+leastChange), advice}
}

// timeToMinimum returns how long it takes to gather the least data for an interval.
func (a *analysis) timeToMinimum(e estimate) time.Duration {
	needed := float64(leastSteps)
	if e.steps > 0 {
		needed = max(needed, math.Ceil(leastRequests/e.fewest()*float64(e.steps)))
	}
	return a.duration(int64(min(needed, mostSteps)) - int64(e.steps))
}

// timeToJudgeErrors returns how long the candidate takes, at its present rate,
// either to rule a tenfold rise out or to gather enough errors to be suspect.
func (a *analysis) timeToJudgeErrors(r errorRates) time.Duration {
	toRuleOut := stats.CountCeiling(r.errors[candidate]) / (ruledOutFactor * r.value[baseline] * r.count[candidate])
	growth := min(toRuleOut, leastErrors/r.errors[candidate]) - 1
	steps := float64(a.watched(a.window.to)[candidate].steps())
	return a.duration(int64(min(max(growth*steps, leastSteps), mostSteps)))
}

// timeToNarrow returns how long the time term takes to shrink to a half-width,
// if the noise goes on as it has.
func (a *analysis) timeToNarrow(e estimate, halfWidth float64) (time.Duration, bool) {
	multiplier := func(steps int) float64 { return stats.Multiplier(min(steps, stats.MaxBlocks), overallAlpha) }
	noise := e.timeTerm / multiplier(e.steps) * math.Sqrt(float64(e.steps))
	for more := 1; more < mostSteps && a.duration(int64(more)) <= longestWait; more += 1 + more/8 {
		if steps := e.steps + more; multiplier(steps)*noise/math.Sqrt(float64(steps)) < halfWidth {
			return a.duration(int64(more)), true
		}
	}
	return 0, false
}

// hostsToNarrow returns the size of group at which the host term leaves the time
// term a third of a half-width.
func (a *analysis) hostsToNarrow(halfWidth float64) (int, bool) {
	spread := a.latency.spread(a.timed(a.window.to), a.budget.HostSpread)
	for hosts := int(min(spread.Hosts[baseline], spread.Hosts[candidate])+0.5) + 1; hosts > 0 && hosts <= mostHosts; hosts++ {
		if spread.Hosts = [2]float64{float64(hosts), float64(hosts)}; spread.Term() < halfWidth*2/3 {
			return hosts, true
		}
	}
	return 0, false
}

// roughly spells a forecast with no more precision than it has.
func roughly(d time.Duration) string {
	switch {
	case d >= 90*time.Minute:
		d = d.Round(time.Hour)
	case d >= 15*time.Minute:
		d = d.Round(5 * time.Minute)
	case d >= time.Minute:
		d = d.Round(time.Minute)
	}
	return format.Duration(d)
}
