package jit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// These thresholds, like those of the other findings, are rules of thumb. They were not tuned on production fleets.
const (
	nearlyFull = 0.85 // of the cap

	lookback = time.Hour // over which code GCs and replaced workers are counted
	thrash   = 2         // code GCs in one worker
	churn    = 3         // workers replaced while cold
)

// diagnoses lists what is looked for in the workers that run a JIT.
var diagnoses = []func(*side) *result.Finding{
	findTracer, findResets, findBudget, findCodeGC, findStorm, findRecycling, findWarming,
}

// some says to how many of the side's workers a finding applies: "2 of 8 workers".
func (s *side) some(workers int) string {
	return fmt.Sprintf("%d of %s", workers, format.Count(len(s.Running), "worker", "workers"))
}

// since returns the first step of the last so much of a worker's time.
func (s *side) since(w *worker, d time.Duration) int64 {
	return max(s.steps.From, w.last+1-s.view.Steps(d))
}

func findBudget(s *side) *result.Finding {
	full := s.workersWhere(s.exhausted)
	if starved := slices.DeleteFunc(slices.Clone(full), (*worker).expectsCap); len(starved) > 0 {
		return &result.Finding{
			Code: "jit_budget_exhausted", Standing: result.Warning, Title: "JIT budget exhausted",
			Text:   s.describeFull(starved),
			Remedy: s.raiseCap(fullest(starved)),
		}
	}
	if len(full) > 0 {
		return &result.Finding{
			Code: "jit_cap_reached", Standing: result.Info, Title: "JIT cap reached, as expected",
			Text:   s.describeFull(full),
			Remedy: "If the JIT's gain shrinks as the application grows, run jitdash tune again.",
		}
	}
	needRoom := slices.DeleteFunc(slices.Clone(s.Running), (*worker).expectsCap)
	if worst, count := highest(needRoom, nearlyFull, func(w *worker) float64 { return w.Budget.share() }); worst != nil {
		return &result.Finding{
			Code: "jit_budget_nearly_full", Standing: result.Info, Title: "JIT budget nearly full",
			Text:   fmt.Sprintf("%s above %s of the cap. %s", s.some(count), format.Percent(nearlyFull), describeUse(worst)),
			Remedy: s.raiseCap(worst),
		}
	}
	worst, _ := highest(s.Running, 0, func(w *worker) float64 { return w.Budget.Used })
	if worst == nil || worst.Budget.Limit > 0 {
		return nil
	}
	why := "That is more than Ruby's default cap, and the real cap is not exported."
	if worst.Budget.Partial {
		why = "From Ruby 3.4 the cap also counts metadata, which is not exported and is often larger than the code."
	}
	return &result.Finding{
		Code: "jit_budget_unknown", Standing: result.Info, Title: "JIT budget cannot be judged",
		Text:   fmt.Sprintf("%s has %s of %s. %s", worst.name(), format.Bytes(worst.Budget.Used), worst.Budget.Rule, why),
		Remedy: addProbe(s.view.Probe),
	}
}

// expectsCap reports whether the worker's cap was set low on purpose, as jitdash tune does.
func (w *worker) expectsCap() bool { return w.reading(fleet.JITCapExpected) > 0 }

func (s *side) describeFull(workers []*worker) string {
	return s.some(len(workers)) + " at the cap, so new code runs interpreted. " + describeUse(fullest(workers))
}

// describeUse says how much of its budget a worker uses.
func describeUse(w *worker) string {
	b := w.Budget
	text := fmt.Sprintf("%s uses %s of %s (%s).", w.name(), format.Bytes(b.Used), format.Bytes(b.Limit), b.Rule)
	if b.Assumed {
		text += " The cap is assumed: it is the default of Ruby " + cmp.Or(w.Ruby, "3.4 and later") + "."
	}
	return text
}

func (s *side) raiseCap(w *worker) string {
	b := w.Budget
	// Any option of a JIT turns that JIT on, unless it comes with the one that keeps it off.
	where := "in RUBYOPT on this group only"
	if s.view.ByWorker {
		where = "in RUBYOPT, with " + w.disableOption() + " to keep the split"
	}
	text := "Raise " + b.Option
	if b.Limit > 0 {
		text = fmt.Sprintf("Set %s=%.0f", b.Option, max(2*math.Ceil(b.Limit/mib), 64))
	}
	text += " " + where + ", if each worker has the memory to spare."
	if b.Option == "--yjit-mem-size" {
		text += " From Ruby 3.4, raising --yjit-exec-mem-size alone does not help."
	}
	return text
}

// exhausted reports whether a worker has stopped compiling for lack of memory.
// A cap that is only assumed needs a second sign: that the code has stopped growing.
func (s *side) exhausted(w *worker) bool {
	if !w.Budget.full() || w.collectsCodeWhenFull() || s.codeGCs(w) > 0 {
		return false
	}
	rise, steps := w.rise(fleet.JITCode, w.last-1, w.last+1, nil)
	return !w.Budget.Assumed || steps > 0 && rise == 0
}

// codeGCs counts a worker's recent code GCs. A new process inherits its
// parent's count, and a mold may run one on purpose: neither is counted.
func (s *side) codeGCs(w *worker) float64 {
	if !(w.reading(fleet.JITCodeGCs) > 0) {
		return 0
	}
	count, _ := w.rise(fleet.JITCodeGCs, s.since(w, lookback), w.last+1, w.changedProcess)
	return count
}

func findCodeGC(s *side) *result.Finding {
	worst, count := highest(s.Running, thrash, s.codeGCs)
	if worst == nil {
		return nil
	}
	length := s.view.Duration(worst.last + 1 - s.since(worst, lookback))
	advice := s.raiseCap(worst)
	if !worst.collectsCodeWhenFull() {
		advice += " Or drop --yjit-code-gc and calls to RubyVM::YJIT.code_gc, so that a full JIT keeps its code."
	}
	return &result.Finding{
		Code: "jit_code_gc_thrashing", Standing: result.Warning, Title: "Code GC is thrashing",
		Text: fmt.Sprintf("%s threw away all compiled code repeatedly: %s did %.0f times in %s.",
			s.some(count), worst.name(), s.codeGCs(worst), format.Duration(length)),
		Remedy: advice,
	}
}

// endedLives returns the last step of each process that recently left a
// worker's place while its host went on serving. Reforks are left out, as a
// reforked worker inherits its code.
func (s *side) endedLives(w *worker) (lasts []int64) {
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

func findRecycling(s *side) *result.Finding {
	var ended int
	var ages []float64 // of those that were cold
	for _, w := range s.all {
		for _, last := range s.endedLives(w) {
			ended++
			age := w.Signals[fleet.Age].At(last)
			if s.recentShare(w, last) >= busyShare || age < s.view.Duration(s.recentSteps()).Seconds() {
				ages = append(ages, age)
			}
		}
	}
	cold := len(ages)
	if cold < churn || 2*cold < ended || 2*cold < len(s.Running) {
		return nil
	}
	text := fmt.Sprintf("%d workers were replaced while still compiling in the last %s",
		cold, format.Duration(min(lookback, s.view.Duration(s.steps.Steps()))))
	if age := median(ages); age > 0 {
		text += ", typically at " + format.Duration(time.Duration(math.Round(age))*time.Second) + " old"
	}
	return &result.Finding{
		Code: "jit_recycled_cold", Standing: result.Warning, Title: "Workers are recycled before they warm up",
		Text: text + ".",
		Remedy: "Unless they are crashing, let workers live longer: raise the worker killer's memory or request limit, " +
			"as the JIT adds to each worker's memory. With pitchfork, set refork_after so that new workers start warm.",
	}
}

func findWarming(s *side) *result.Finding {
	if !s.warming() {
		return nil
	}
	shares := s.stillCompiling()
	return &result.Finding{
		Code: "jit_warming_up", Standing: result.Info, Title: "JIT is still warming up",
		Text: fmt.Sprintf("%s still compiling: the typical one did %.0f%% of its compiling in the last %s.",
			s.some(len(shares)), 100*median(shares), format.Duration(s.view.Duration(s.recentSteps()))),
		Remedy: "Wait, as the gain may still grow. If compiling outlasts the warm-up that is left out, raise --warmup.",
	}
}
