package model

import (
	"fmt"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

const (
	// jitLookback is how far back code GCs and replaced workers are counted.
	jitLookback = time.Hour
	jitThrash   = 2 // code GCs in one worker
	jitChurn    = 3 // workers replaced while cold

	// A storm is jitStormRate invalidations a minute in a warm worker over the
	// last jitStormWindow, and jitStormFloor in all.
	jitStormWindow = 15 * time.Minute
	jitStormRate   = 60
	jitStormFloor  = 200
)

func (side *jitSide) findings() []JITFinding {
	findings := []JITFinding{}
	if len(side.on) == 0 {
		return findings
	}
	for _, finding := range []*JITFinding{
		side.findBudget(), side.findCodeGC(), side.findInvalidations(), side.findRecycling(), side.findWarming(),
	} {
		if finding != nil {
			finding.Side = side.name
			findings = append(findings, *finding)
		}
	}
	return findings
}

func (side *jitSide) some(count int) string {
	return fmt.Sprintf("%d of %s", count, format.Count(len(side.on), "worker", "workers"))
}

// since returns the first step of the last so much of a worker's time in the window.
func (side *jitSide) since(w *jitWorker, d time.Duration) int64 {
	return max(side.from, w.last+1-side.snapshot.Steps(d))
}

func (side *jitSide) length(steps int64) time.Duration {
	return time.Duration(steps) * side.snapshot.Step
}

func (side *jitSide) findBudget() *JITFinding {
	exhausted := slices.DeleteFunc(slices.Clone(side.on), func(w *jitWorker) bool { return !side.exhausted(w) })
	if len(exhausted) > 0 {
		worst := jitFullest(exhausted)
		return &JITFinding{
			Code: "jit_budget_exhausted", Severity: Warning, Title: "JIT budget exhausted",
			Evidence: fmt.Sprintf("%s at the cap, so new code runs interpreted. %s", side.some(len(exhausted)), worst.budgetInWords()),
			Advice:   worst.adviceToRaiseCap(),
		}
	}
	if worst, count := jitWorst(side.on, jitNearlyFull, func(w *jitWorker) float64 { return w.budget.share() }); worst != nil {
		return &JITFinding{
			Code: "jit_budget_nearly_full", Severity: Info, Title: "JIT budget nearly full",
			Evidence: fmt.Sprintf("%s above %.0f%% of the cap. %s", side.some(count), 100*jitNearlyFull, worst.budgetInWords()),
			Advice:   worst.adviceToRaiseCap(),
		}
	}
	worst, _ := jitWorst(side.on, 0, func(w *jitWorker) float64 { return w.budget.used })
	if worst == nil || worst.budget.limit > 0 {
		return nil
	}
	why := "That is more than Ruby's default cap, and the real cap is not exported."
	if worst.budget.partial {
		why = "From Ruby 3.4 the cap also counts metadata, which is not exported and is often larger than the code."
	}
	return &JITFinding{
		Code: "jit_budget_unknown", Severity: Info, Title: "JIT budget cannot be judged",
		Evidence: fmt.Sprintf("%s has %s of %s. %s", worst.label(), format.Bytes(worst.budget.used), worst.budget.rule, why),
		Advice:   jitAddProbe,
	}
}

// exhausted reports whether a worker has stopped compiling for lack of memory.
// A cap that is only assumed needs a second sign: that the code has stopped growing.
func (side *jitSide) exhausted(w *jitWorker) bool {
	if !w.budget.full() || w.collectsCodeWhenFull() || side.codeGCs(w) > 0 {
		return false
	}
	rise, steps := w.rise(fleet.JITCode, w.last-1, w.last+1, nil)
	return !w.budget.assumed || steps > 0 && rise == 0
}

func (w *jitWorker) collectsCodeWhenFull() bool { return jitRubyIs(w.ruby, "3.2") }

func (w *jitWorker) budgetInWords() string {
	b := w.budget
	text := fmt.Sprintf("%s uses %s of %s (%s).", w.label(), format.Bytes(b.used), format.Bytes(b.limit), b.rule)
	switch {
	case b.assumed && w.ruby == "":
		text += " The cap is assumed: it is the default of Ruby 3.4 and later."
	case b.assumed:
		text += " The cap is assumed: it is the default of Ruby " + w.ruby + "."
	}
	return text
}

func (w *jitWorker) adviceToRaiseCap() string {
	b := w.budget
	text := "Raise " + b.flag + " in RUBYOPT"
	if b.limit > 0 {
		text = fmt.Sprintf("Set %s=%.0f in RUBYOPT", b.flag, max(2*math.Ceil(b.limit/jitMiB), 64))
	}
	text += ", if each worker has the memory to spare."
	if b.flag == "--yjit-mem-size" {
		text += " From Ruby 3.4, raising --yjit-exec-mem-size alone does not help."
	}
	return text
}

// codeGCs counts a worker's recent code GCs. A new process inherits its
// parent's count, and a mold may run one on purpose: neither is counted.
func (side *jitSide) codeGCs(w *jitWorker) float64 {
	if !(w.reading(fleet.JITCodeGCs) > 0) {
		return 0
	}
	count, _ := w.rise(fleet.JITCodeGCs, side.since(w, jitLookback), w.last+1, w.changedProcess)
	return count
}

// changedProcess reports whether another process took the worker's slot in a step.
func (w *jitWorker) changedProcess(step int64) bool {
	age, generation := w.Signals[fleet.Age], w.Signals[fleet.Generation]
	return age.At(step) <= age.At(step-1) || generation.At(step) > generation.At(step-1)
}

func (side *jitSide) findCodeGC() *JITFinding {
	worst, count := jitWorst(side.on, jitThrash, side.codeGCs)
	if worst == nil {
		return nil
	}
	advice := worst.adviceToRaiseCap()
	if !worst.collectsCodeWhenFull() {
		advice += " Or drop --yjit-code-gc and calls to RubyVM::YJIT.code_gc, so that a full JIT keeps its code."
	}
	return &JITFinding{
		Code: "jit_code_gc_thrashing", Severity: Warning, Title: "Code GC is thrashing",
		Evidence: fmt.Sprintf("%s threw away all compiled code repeatedly: %s did %.0f times in %s.",
			side.some(count), worst.label(), side.codeGCs(worst),
			format.Duration(side.length(worst.last+1-side.since(worst, jitLookback)))),
		Advice: advice,
	}
}

// invalidations counts a worker's recent invalidations and the time in which
// they fell. Warm-up is left out: loading code invalidates as a matter of course.
func (side *jitSide) invalidations(w *jitWorker) (float64, time.Duration) {
	from := side.since(w, jitStormWindow)
	if rise, _ := w.rise(fleet.JITInvalidations, from, w.last+1, nil); rise < jitStormFloor {
		return 0, 0
	}
	count, steps := w.rise(fleet.JITInvalidations, from, w.last+1, func(step int64) bool {
		young := w.Signals[fleet.Age].At(step) < side.snapshot.Warmup.Seconds()
		return young || w.changedProcess(step) || side.snapshot.Warming(w.host, step)
	})
	return count, side.length(steps)
}

func (side *jitSide) findInvalidations() *JITFinding {
	worst, workers := jitWorst(side.on, jitStormRate, func(w *jitWorker) float64 {
		if count, period := side.invalidations(w); count >= jitStormFloor {
			return count / period.Minutes()
		}
		return 0
	})
	if worst == nil {
		return nil
	}
	count, period := side.invalidations(worst)
	return &JITFinding{
		Code: "jit_invalidation_storm", Severity: Warning, Title: "Invalidation storm",
		Evidence: fmt.Sprintf("%s kept discarding compiled code after warm-up: %s had %s invalidations in %s.",
			side.some(workers), worst.label(), format.Value(count, "count"), format.Duration(period)),
		Advice: "Stop defining constants or methods during requests: set config.eager_load = true, and look for " +
			"OpenStruct, extend on an instance and TracePoint. The invalidate_* counters of --yjit-stats give the cause.",
	}
}

// endedLives returns the last step of each process that recently left a
// worker's place while its host went on serving. Reforks are left out, as a
// reforked worker inherits its code.
func (side *jitSide) endedLives(w *jitWorker) []int64 {
	curve, age, generation := w.Signals[side.curve.signal], w.Signals[fleet.Age], w.Signals[fleet.Generation]
	var lasts []int64
	for step := max(side.from, side.to-side.snapshot.Steps(jitLookback)); step <= w.last; step++ {
		// Code GC shrinks the code, but not the count of compiled methods.
		reset := side.curve != jitCode && curve.At(step+1) < curve.At(step)
		ended := step == w.last && w.replaced || step < w.last && (reset || age.At(step+1) <= age.At(step))
		if ended && curve.Has(step) && !(generation.At(step) > 0 || generation.At(step+1) > 0) && !side.hostStarted(w.host, step) {
			lasts = append(lasts, step)
		}
	}
	return lasts
}

// hostStarted reports whether a host started at about a step.
func (side *jitSide) hostStarted(host *fleet.Host, step int64) bool {
	return slices.ContainsFunc(host.Starts, func(start fleet.Start) bool {
		at := side.snapshot.StepAt(start.Time)
		return at-jitGrace <= step && step <= at+1
	})
}

func (side *jitSide) findRecycling() *JITFinding {
	var ended, cold int
	var ages []float64
	for _, w := range side.all {
		for _, last := range side.endedLives(w) {
			ended++
			age := w.Signals[fleet.Age].At(last)
			if side.recentShare(w, last) >= jitBusy || age < side.length(side.span()).Seconds() {
				cold, ages = cold+1, append(ages, age)
			}
		}
	}
	if cold < jitChurn || 2*cold < ended || 2*cold < len(side.on) {
		return nil
	}
	evidence := fmt.Sprintf("%d workers were replaced while still compiling in the last %s",
		cold, format.Duration(min(jitLookback, side.length(side.to-side.from))))
	if age := jitMedian(ages); age > 0 {
		evidence += ", typically at " + format.Duration(time.Duration(age*float64(time.Second))) + " old"
	}
	return &JITFinding{
		Code: "jit_recycled_cold", Severity: Warning, Title: "Workers are recycled before they warm up",
		Evidence: evidence + ".",
		Advice: "Unless they are crashing, let workers live longer: raise the worker killer's memory or request " +
			"limit, as the JIT adds to each worker's memory. With pitchfork, set refork_after so that new workers start warm.",
	}
}

func (side *jitSide) findWarming() *JITFinding {
	if !side.warming() {
		return nil
	}
	var shares []float64
	for _, w := range side.stillCompiling() {
		shares = append(shares, side.recentShare(w, w.last))
	}
	return &JITFinding{
		Code: "jit_warming_up", Severity: Info, Title: "JIT is still warming up",
		Evidence: fmt.Sprintf("%s still compiling: the typical one did %.0f%% of its compiling in the last %s.",
			side.some(len(shares)), 100*jitMedian(shares), format.Duration(side.length(side.span()))),
		Advice: "Wait, as the gain may still grow. If compiling outlasts the warm-up that is left out, raise --warmup.",
	}
}
