package jit

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

const (
	NearlyFull = 0.85 // of the cap

	lookback = time.Hour // over which code GCs and replaced workers are counted
	thrash   = 2         // code GCs in one worker
	churn    = 3         // workers replaced while cold

	// A storm is stormRate invalidations a minute in a warm worker over the last stormLength, and stormFloor in all.
	stormLength = 15 * time.Minute
	stormRate   = 60
	stormFloor  = 200
)

// Code identifies a Finding. The values are those of the JSON report.
type Code string

// The findings.
const (
	BudgetExhausted   Code = "jit_budget_exhausted"
	BudgetNearlyFull  Code = "jit_budget_nearly_full"
	BudgetUnknown     Code = "jit_budget_unknown"
	CodeGCThrashing   Code = "jit_code_gc_thrashing"  // Amount code GCs in Length
	InvalidationStorm Code = "jit_invalidation_storm" // Amount invalidations in Length
	RecycledCold      Code = "jit_recycled_cold"      // in Length, typically Amount seconds old
	WarmingUp         Code = "jit_warming_up"         // the share Amount of the compiling was done in Length
)

// Finding is a diagnosis of a side, with its evidence.
type Finding struct {
	Code    Code
	Warning bool
	Workers int // to which it applies
	Worst   *Worker
	Amount  float64
	Length  time.Duration
}

// Findings diagnoses the workers that run a JIT.
func (s *Side) Findings() (findings []Finding) {
	for _, find := range []func(*Side) *Finding{findBudget, findCodeGC, findStorm, findRecycling, findWarming} {
		if finding := find(s); finding != nil && len(s.Running) > 0 {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// since returns the first step of the last so much of a worker's time.
func (s *Side) since(w *Worker, d time.Duration) int64 {
	return max(s.steps.From, w.last+1-s.view.Steps(d))
}

func findBudget(s *Side) *Finding {
	full := slices.DeleteFunc(slices.Clone(s.Running), func(w *Worker) bool { return !s.exhausted(w) })
	if len(full) > 0 {
		return &Finding{Code: BudgetExhausted, Warning: true, Workers: len(full), Worst: fullest(full)}
	}
	if worst, count := highest(s.Running, NearlyFull, func(w *Worker) float64 { return w.Budget.share() }); worst != nil {
		return &Finding{Code: BudgetNearlyFull, Workers: count, Worst: worst}
	}
	worst, _ := highest(s.Running, 0, func(w *Worker) float64 { return w.Budget.Used })
	if worst == nil || worst.Budget.Limit > 0 {
		return nil
	}
	return &Finding{Code: BudgetUnknown, Worst: worst}
}

// exhausted reports whether a worker has stopped compiling for lack of memory.
// A cap that is only assumed needs a second sign: that the code has stopped growing.
func (s *Side) exhausted(w *Worker) bool {
	if !w.Budget.full() || w.CollectsCodeWhenFull() || s.codeGCs(w) > 0 {
		return false
	}
	rise, steps := w.rise(fleet.JITCode, w.last-1, w.last+1, nil)
	return !w.Budget.Assumed || steps > 0 && rise == 0
}

// codeGCs counts a worker's recent code GCs. A new process inherits its
// parent's count, and a mold may run one on purpose: neither is counted.
func (s *Side) codeGCs(w *Worker) float64 {
	if !(w.Reading(fleet.JITCodeGCs) > 0) {
		return 0
	}
	count, _ := w.rise(fleet.JITCodeGCs, s.since(w, lookback), w.last+1, w.changedProcess)
	return count
}

func findCodeGC(s *Side) *Finding {
	worst, count := highest(s.Running, thrash, s.codeGCs)
	if worst == nil {
		return nil
	}
	length := s.view.Duration(worst.last + 1 - s.since(worst, lookback))
	return &Finding{CodeGCThrashing, true, count, worst, s.codeGCs(worst), length}
}

// invalidations counts a worker's recent invalidations and the time in which
// they fell. Warm-up is left out: loading code invalidates as a matter of course.
func (s *Side) invalidations(w *Worker) (float64, time.Duration) {
	from := s.since(w, stormLength)
	if rise, _ := w.rise(fleet.JITInvalidations, from, w.last+1, nil); rise < stormFloor {
		return 0, 0
	}
	count, steps := w.rise(fleet.JITInvalidations, from, w.last+1, func(step int64) bool {
		young := w.Signals[fleet.Age].At(step) < s.view.Warmup.Seconds()
		return young || w.changedProcess(step) || s.view.Warming(w.Host.Host, step)
	})
	return count, s.view.Duration(steps)
}

func findStorm(s *Side) *Finding {
	worst, workers := highest(s.Running, stormRate, func(w *Worker) float64 {
		if count, length := s.invalidations(w); count >= stormFloor {
			return count / length.Minutes()
		}
		return 0
	})
	if worst == nil {
		return nil
	}
	count, length := s.invalidations(worst)
	return &Finding{InvalidationStorm, true, workers, worst, count, length}
}

// endedLives returns the last step of each process that recently left a
// worker's place while its host went on serving. Reforks are left out, as a
// reforked worker inherits its code.
func (s *Side) endedLives(w *Worker) (lasts []int64) {
	curve, age, generation := w.Signals[s.Curve.Signal], w.Signals[fleet.Age], w.Signals[fleet.Generation]
	for step := s.steps.Last(s.view.Steps(lookback)).From; step <= w.last; step++ {
		// Code GC shrinks the code, but not the count of compiled methods.
		reset := s.Curve != code && curve.At(step+1) < curve.At(step)
		ended := step == w.last && w.replaced || step < w.last && (reset || age.At(step+1) <= age.At(step))
		if !ended || !curve.Has(step) || generation.At(step) > 0 || generation.At(step+1) > 0 {
			continue
		}
		if !slices.ContainsFunc(w.Host.Starts, func(start fleet.Start) bool {
			return fleet.Between(step-1, step+grace+1).Holds(s.view.StepAt(start.Time))
		}) {
			lasts = append(lasts, step)
		}
	}
	return lasts
}

func findRecycling(s *Side) *Finding {
	var ended int
	var ages []float64 // of those that were cold
	for _, w := range s.all {
		for _, last := range s.endedLives(w) {
			ended++
			age := w.Signals[fleet.Age].At(last)
			if s.recentShare(w, last) >= busyShare || age < s.view.Duration(s.lately()).Seconds() {
				ages = append(ages, age)
			}
		}
	}
	cold := len(ages)
	if cold < churn || 2*cold < ended || 2*cold < len(s.Running) {
		return nil
	}
	return &Finding{RecycledCold, true, cold, nil, median(ages), min(lookback, s.view.Duration(s.steps.Steps()))}
}

func findWarming(s *Side) *Finding {
	if !s.Warming() {
		return nil
	}
	shares := s.stillCompiling()
	return &Finding{Code: WarmingUp, Workers: len(shares), Amount: median(shares), Length: s.view.Duration(s.lately())}
}
