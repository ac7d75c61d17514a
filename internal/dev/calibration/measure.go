package main

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
	"jitdash/model"
)

const (
	faster     = 0.83
	regressed  = 1.3
	regression = warmup + 12*60 // the minute in which it starts
	patience   = 120            // minutes for which a change is waited for
)

// trial is what one run showed. Times are minutes, and +Inf for never.
type trial struct {
	falseCall    [3]bool    // by rule: identical groups were called better or worse within a day
	gainTime     [3]float64 // by rule: from the end of warm-up until -17% is called
	lossTime     [3]float64 // by rule: from the start of a late +30% until it is called
	falseVerdict bool       // identical groups showed FASTER or ROLL BACK, with every guardrail on
	passTime     float64    // from the end of warm-up until -17% shows FASTER, with every guardrail on
	covered      bool       // the interval held the truth at every look
	badPass      bool       // a faster candidate with ten times the errors passed
}

func runTrial(r *rand.Rand, s setting) trial {
	w := simulate(r, s, warmup+day)
	alike := w.sideBySide(w.minutes, change{})
	gain := w.sideBySide(warmup+patience, change{speed: becomes(faster, 0, faster)})
	loss := w.sideBySide(regression+patience, change{speed: becomes(faster, regression, regressed)})

	var t trial
	t.falseCall[0], t.falseVerdict, t.covered = watchAlike(alike)
	for i, rule := range rules[1:] {
		t.falseCall[1+i] = !math.IsInf(timeTo(rule.watch(alike), 0, model.Better, model.Worse), 0)
	}
	for i, rule := range rules {
		t.gainTime[i] = timeTo(rule.watch(gain), warmup, model.Better)
		t.lossTime[i] = timeTo(rule.watch(loss), regression, model.Worse)
	}
	t.passTime = timeTo(watchVerdict(gain), warmup, model.Better)
	t.badPass = passes(w.sideBySide(warmup+patience, change{speed: becomes(faster, 0, faster), tenfoldErrors: true}))
	return t
}

func decided(state model.State) bool { return state == model.Better || state == model.Worse }

// watchAlike watches a snapshot in which nothing has changed.
func watchAlike(s *fleet.Snapshot) (onLatencyAlone, withGuardrails, covered bool) {
	covered = true
	for look := range model.Replay(s, model.DefaultExperiment()) {
		onLatencyAlone = onLatencyAlone || decided(onLatency(look))
		withGuardrails = withGuardrails || decided(look.State)
		covered = covered && !(look.Low > 0 || look.High < 0)
	}
	return onLatencyAlone, withGuardrails, covered
}

// timeTo returns the minutes from a start until a rule first gives one of some calls.
func timeTo(calls watch, start int, wanted ...model.State) float64 {
	for minute, call := range calls {
		if minute > start && slices.Contains(wanted, call()) {
			return float64(minute - start)
		}
	}
	return math.Inf(1)
}

// passes does as `check --wait`: it takes the first verdict that is not a wait.
func passes(s *fleet.Snapshot) bool {
	for look := range model.Replay(s, model.DefaultExperiment()) {
		switch look.State {
		case model.Better, model.NoChange:
			return true
		case model.Worse:
			return false
		}
	}
	return false
}

// deployTrial is what one before/after run showed within the hour that is timed.
type deployTrial struct {
	falseCall, falseVerdict, gainFound, lossFound bool
}

func runDeployTrial(r *rand.Rand, s setting) deployTrial {
	w := simulate(r, s, day+warmup+60)
	found := func(speed float64, state model.State) bool {
		return !math.IsInf(timeTo(watchLatency(w.beforeAndAfter(day, speed)), day, state), 0)
	}
	t := deployTrial{gainFound: found(faster, model.Better), lossFound: found(regressed, model.Worse)}
	t.falseCall, t.falseVerdict, _ = watchAlike(w.beforeAndAfter(day, 1))
	return t
}

// repeat runs a trial many times, in parallel. Each run's seed is its own, so the
// results do not depend on the order.
func repeat[T any](seed uint64, runs int, s setting, run func(*rand.Rand, setting) T) []T {
	trials := make([]T, runs)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() error {
			trials[i] = run(rand.New(rand.NewPCG(seed, uint64(i))), s)
			return nil
		})
	}
	_ = group.Wait() // no run can fail
	return trials
}

// percent returns the percentage of trials of which something is true.
func percent[T any](trials []T, holds func(T) bool) float64 {
	var count float64
	for _, t := range trials {
		if holds(t) {
			count++
		}
	}
	return 100 * count / float64(len(trials))
}

func median(trials []trial, of func(trial) float64) float64 {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = of(t)
	}
	return stats.Median(values)
}
