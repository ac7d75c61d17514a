package model

import (
	"iter"
	"math"
	"time"
)

const (
	recentLength = 15 * time.Minute
	freshLength  = 5 * time.Minute // a regression this young holds a pass back, but does not fail it
	recentLimit  = 0.10
)

// Look is the verdict as it stood at one moment.
type Look struct {
	Time       time.Time
	State      State
	Guardrails Guardrails

	// Outcome, Change, Low and High are those of the deciding measure's mean.
	Outcome           State
	Change, Low, High Number
}

// Replay yields the verdict at the end of each step of the window, as Compare
// would have given it then, for a small part of the cost. It judges the
// measurements alone, and leaves out the check that the JIT is on.
func Replay(s *Snapshot, e Experiment) iter.Seq[Look] {
	return func(yield func(Look) bool) {
		a := analyse(s, e)
		for to := a.watched(a.window.to)[candidate].from + 1; to <= a.window.to; to++ {
			j := a.judge(to)
			change, low, high := j.deciding.relative()
			look := Look{a.Time(to), j.state, j.guardrails, j.deciding.outcome(), figureOf(change), figureOf(low), figureOf(high)}
			if !yield(look) {
				return
			}
		}
	}
}

// judgement is a verdict and the figures that led to it.
type judgement struct {
	state      State
	guardrails Guardrails
	pulse      [2]pulse
	lapses     []lapse
	holds      []string

	deciding     estimate
	recent       estimate
	recentLength time.Duration
	errors       errorCheck
	crashes      countTest
	memory       estimate
}

// judge gives the verdict on the steps before to.
func (a *analysis) judge(to int64) judgement {
	j := judgement{
		pulse:    [2]pulse{a.pulse(baseline, to), a.pulse(candidate, to)},
		deciding: a.estimate(a.overall, a.meanFigure(overallAlpha), a.timed(to)),
		errors:   a.checkErrors(to),
		crashes:  a.countCrashes(to),
		memory:   a.estimateMemory(to),
	}
	j.guardrails = Guardrails{
		Errors:  j.errors.standing,
		Crashes: a.crashGuardrail(j.crashes),
		Memory:  a.memoryGuardrail(j.memory, to),
	}
	j.guardrails.Recent, j.recent, j.recentLength = a.checkRecent(to)
	j.lapses, j.holds = a.findLapses(&j, to), a.findHolds(to)
	j.state = a.decide(&j)
	return j
}

func (a *analysis) decide(j *judgement) State {
	switch {
	case j.pulse[baseline].lost():
		return Unknown
	case j.guardrails.Crashes == Breached:
		return Worse // even if the crashes have silenced the candidate
	case j.pulse[candidate].lost():
		return Unknown
	case j.deciding.outcome() == Worse || j.guardrails.any(Breached):
		return Worse
	case len(a.Faults) > 0 || len(j.lapses) > 0 || a.jitOff:
		return Unknown
	case j.guardrails.any(Suspect) || len(j.holds) > 0 || j.warming() || j.errors.whole.tooEarly() || j.deciding.outcome() == Unknown:
		return Undecided
	}
	return j.deciding.outcome()
}

func (g Guardrails) any(standing Guardrail) bool {
	return g.Errors == standing || g.Crashes == standing || g.Memory == standing || g.Recent == standing
}

func (j *judgement) warming() bool {
	return j.pulse[baseline] == warmingUp || j.pulse[candidate] == warmingUp
}

// checkRecent keeps a long good window from hiding a fresh regression. A window
// that the regression only partly fills has a wide interval, so it tries shorter ones.
func (a *analysis) checkRecent(to int64) (Guardrail, estimate, time.Duration) {
	if !a.exports(string(a.deciding)) {
		return NotExported, estimate{}, 0
	}
	for _, check := range []struct {
		length   time.Duration
		standing Guardrail
	}{{recentLength, Breached}, {recentLength * 2 / 3, Breached}, {freshLength, Suspect}} {
		sides := a.latest(to, check.length)
		sides[candidate].from = max(sides[candidate].from, a.timed(to)[candidate].from)
		if !(a.overall.change(sides, plainMean).theta > math.Log1p(recentLimit)) {
			continue // saves working out the interval
		}
		e := a.estimate(a.overall, a.meanFigure(overallAlpha), sides)
		if low, _ := e.bounds(); low > math.Log1p(recentLimit) {
			return check.standing, e, a.duration(sides[candidate].steps())
		}
	}
	return OK, estimate{}, 0
}

// pulse is what a side's latest steps show of it.
type pulse int

const (
	serving   pulse = iota
	warmingUp       // none of its hosts is warm
	untimed         // it serves requests, but reports no timings for them
	idle            // its hosts report, but have no requests
	silent          // no host reports
)

// lost reports whether the side's figures are no longer current.
func (p pulse) lost() bool { return p >= untimed }

func (a *analysis) pulse(side int, to int64) pulse {
	g, latest := a.groups[side], span{a.window.from, to}.last(currentSteps)
	if a.rollout != nil && side == baseline {
		latest = a.rollout.before // its time is over, so any data will do
	}
	requests, samples := sumOver(g.requests, latest)
	warm, _ := sumOver(g.warm, latest)
	timed, _ := sumOver(g.timed, latest)
	switch {
	case samples == 0:
		return silent
	case !(requests > 0):
		return idle
	case warm > 0 && !(timed > 0):
		return untimed
	case a.rollout != nil && side == baseline:
		return serving
	case a.rollout != nil && to <= a.rollout.warm, !g.warm.Has(g.lastSeen(latest) - 1):
		return warmingUp
	}
	return serving
}

func (a *analysis) anyWarming(to int64) bool {
	return a.pulse(baseline, to) == warmingUp || a.pulse(candidate, to) == warmingUp
}

// warmupLeft returns how long it is until both sides have a warm host.
func (a *analysis) warmupLeft() time.Duration {
	to := a.window.to
	ready := to
	if a.rollout != nil {
		ready = max(ready, a.rollout.warm)
	}
	for _, g := range a.groups {
		first := int64(math.MaxInt64)
		for _, m := range g.hostsIn(a.window) {
			first = min(first, m.warmUntil(to-1))
		}
		if first != math.MaxInt64 {
			ready = max(ready, first)
		}
	}
	return a.duration(ready - to)
}
