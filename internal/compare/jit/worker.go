package jit

import (
	"cmp"
	"math"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// The compilers.
const (
	YJIT = "YJIT"
	ZJIT = "ZJIT"
)

// worker is a worker as it was last seen. Under a slot label such as "0" it
// stands for each process that held the slot in turn.
type worker struct {
	*fleet.Process
	Host   *fleet.Member
	State  result.JITState
	JIT    string // YJIT, ZJIT or ""
	Ruby   string
	Budget Budget

	last     int64 // the last step in which it was seen
	replaced bool  // its host went on without it
}

func lastSeen(p *fleet.Process, from, to int64) (last int64, seen bool) {
	see := func(series *fleet.Series) {
		if _, step, ok := series.Last(from, to); ok {
			last, from, seen = step, step, true
		}
	}
	for signal, series := range p.Signals {
		if signal != fleet.CPU { // a rate outlives its process by a step
			see(series)
		}
	}
	for _, series := range p.Facts {
		see(series)
	}
	return last, seen
}

// reading returns a signal as the worker last reported it, or NaN.
func (w *worker) reading(signal fleet.Signal) float64 {
	value, _, _ := w.Signals[signal].Last(w.last-1, w.last+1)
	return value
}

// size is reading, for a worker whose JIT is on.
func (w *worker) size(signal fleet.Signal) float64 {
	if w.State != result.JITOn {
		return math.NaN()
	}
	return w.reading(signal)
}

func (w *worker) name() string {
	if w.ID == "" {
		return w.Host.Name
	}
	return w.Host.Name + " worker " + w.ID
}

// disableOption keeps the worker's JIT off at boot, whatever its other options.
func (w *worker) disableOption() string {
	return "--" + strings.ToLower(cmp.Or(w.JIT, YJIT)) + "-disable"
}

// budgetUsed is from 0 to 1, or NaN.
func (w *worker) budgetUsed() float64 { return min(w.Budget.share(), 1) }

func (w *worker) fact(name string) string {
	return cmp.Or(w.Fact(name, w.last), w.Fact(name, w.last-1))
}

func (w *worker) state() result.JITState {
	switch named, enabled := w.fact(fleet.JITName), w.reading(fleet.JITEnabled); {
	case enabled == 0, math.IsNaN(enabled) && strings.EqualFold(named, "none"):
		return result.JITOff
	case enabled > 0, named != "", w.reading(fleet.JITCode) > 0, w.reading(fleet.JITCompiled) > 0:
		return result.JITOn
	case w.reading(fleet.JITCode) == 0:
		return result.JITOff // a JIT that is on has code from its first moment
	}
	return result.JITUnknown
}

// identify works out whether the worker runs a JIT, which, and within what budget.
func (w *worker) identify(v *fleet.View) {
	w.State, w.Ruby = w.state(), w.fact(fleet.RubyVersion)
	if w.State == result.JITOn {
		metric := func(signal fleet.Signal) string { return v.Origins[string(signal)].Method }
		w.JIT = namedIn(w.fact(fleet.JITName), metric(fleet.JITEnabled), metric(fleet.JITCode))
		w.Budget = budgetOf(w)
	}
}

// namedIn returns the JIT of the first text that names one and not the other.
func namedIn(texts ...string) string {
	for _, text := range texts {
		text = strings.ToUpper(text)
		switch yjit, zjit := strings.Contains(text, YJIT), strings.Contains(text, ZJIT); {
		case yjit && !zjit:
			return YJIT
		case zjit && !yjit:
			return ZJIT
		}
	}
	return ""
}

// shownByCodeAlone reports whether the exporter shows a running JIT only through its
// code, so that silence means off. One that has an on/off flag would have set it.
func (w *worker) shownByCodeAlone() bool {
	return math.IsNaN(w.reading(fleet.JITEnabled)) && w.fact(fleet.JITName) == ""
}

// collectsCodeWhenFull reports whether a full JIT throws its code away, rather than stopping.
func (w *worker) collectsCodeWhenFull() bool { return rubyIs(w.Ruby, "3.2") }

func rubyIs(version, series string) bool { return strings.HasPrefix(version+".", series+".") }

// changedProcess reports whether another process took the worker's slot in a step.
func (w *worker) changedProcess(step int64) bool {
	age, generation := w.Signals[fleet.Age], w.Signals[fleet.Generation]
	return age.At(step) <= age.At(step-1) || generation.At(step) > generation.At(step-1)
}

// rise adds up the growth of a reading over the steps [from, to), and counts the
// steps that had a reading to compare with. It leaves out those that skip names.
func (w *worker) rise(signal fleet.Signal, from, to int64, skip func(step int64) bool) (rise float64, steps int64) {
	return riseOf(w.Signals[signal], from, to, skip)
}

func riseOf(series *fleet.Series, from, to int64, skip func(step int64) bool) (rise float64, steps int64) {
	for step := from; step < to; step++ {
		if change := series.At(step) - series.At(step-1); !math.IsNaN(change) && (skip == nil || !skip(step)) {
			rise, steps = rise+max(change, 0), steps+1
		}
	}
	return rise, steps
}
