package jit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The findings of this file are about a JIT that is on, and whose code is thrown away.

const (
	// A storm is stormRate invalidations a minute in a warm worker over the last stormLength, and stormFloor in all.
	stormLength = 15 * time.Minute
	stormRate   = 60
	stormFloor  = 200
	// New code brings a method for every 13 blocks in Redmine, and new pages in a warm worker for every 72.
	blocksPerMethod = 300
	// recovery is how long a JIT gets to compile its code again.
	recovery = 5 * time.Minute

	unnamed = "unknown" // the culprit where the probe saw only the effect
	tracers = "Look for TracePoint, set_trace_func and Coverage in the application and its gems, and for a debugger or " +
		"a tracing profiler."
)

// workersWhere returns the workers with a JIT of which something is true.
func (s *side) workersWhere(holds func(*worker) bool) []*worker {
	return slices.DeleteFunc(slices.Clone(s.Running), func(w *worker) bool { return !holds(w) })
}

// tracer returns what the probe blames, or "". A collector may also remember what it blamed in earlier processes.
func (w *worker) tracer() string {
	name, newest := "", 0.0
	for fact, times := range w.Facts {
		at, _, _ := times.Last(w.last-1, w.last+1)
		if fact.Name == fleet.JITTracedBy && (at > newest || at == newest && at > 0 && fact.Value < name) {
			name, newest = fact.Value, at
		}
	}
	return name
}

// commonest returns the tracer that most of the workers name, or "".
func commonest(workers []*worker) string {
	counts := map[string]int{"": 0}
	for _, w := range workers {
		if name := w.tracer(); name != "" && name != unnamed {
			counts[name]++
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

func findTracer(s *side) *result.Finding {
	traced := s.workersWhere(func(w *worker) bool { return w.reading(fleet.JITTraced) > 0 })
	if len(traced) == 0 {
		return findCollapse(s)
	}
	name := commonest(traced)
	f := tracerFinding(fmt.Sprintf("%s stopped the JIT in %s. Ruby leaves traced code to the interpreter, "+
		"even after the tracing has ended.", cmp.Or(name, "A tracer"), s.some(len(traced))))
	switch name {
	case "":
		f.Remedy = "It began before the probe was loaded, in a C extension or on one thread. " + tracers +
			" Remove it from production, and restart the server."
	case "Coverage":
		f.Remedy = "Remove SimpleCov, Coverband or Coverage.start from production, or use only oneshot_lines, " +
			"which does not stop the JIT. Then restart the server."
	default:
		f.Subjects = []string{name}
		f.Remedy = "Remove that call or its gem from production, and restart the server. " +
			"A TracePoint for :class or :raise is harmless, and so is one that is enabled once with a target."
	}
	return f
}

func tracerFinding(text string) *result.Finding {
	return &result.Finding{Code: "jit_traced", Standing: result.Warning, Title: "JIT is on but idle", Text: text}
}

// findCollapse finds a tracer by its effect, for exporters that do not look for one. Ruby frees the metadata of
// code that it throws away. A code GC or a new process would shrink the code too.
func findCollapse(s *side) *result.Finding {
	for _, sign := range []statistic{metadata, ratio} {
		fallen := s.workersWhere(func(w *worker) bool {
			return !(w.reading(fleet.JITTraced) >= 0) && s.fellFrom(w, sign.Signal) > 0 && !w.Budget.full()
		})
		if len(fallen) == 0 {
			continue
		}
		w := fallen[0]
		f := tracerFinding(fmt.Sprintf("%s lost most compiled code and did not compile it again, as after a TracePoint. "+
			"%s of %s fell from %s to %s.", s.some(len(fallen)), sign.Label, w.name(),
			format.Value(s.fellFrom(w, sign.Signal), sign.Unit), format.Value(w.reading(sign.Signal), sign.Unit)))
		f.Remedy = tracers + " Remove it, and restart the server. The probe names the line. " + addProbe(s.view.Probe)
		return f
	}
	return nil
}

// fellFrom returns the peak of a reading in the worker's present process, if it has stayed
// under half of that for as long as a JIT needs to recover. Otherwise it returns 0.
func (s *side) fellFrom(w *worker, signal fleet.Signal) float64 {
	series, code := w.Signals[signal], w.Signals[fleet.JITCode]
	recovered := w.last - max(3, s.view.Steps(recovery))
	var peak, since float64
	for step := w.last; step >= s.steps.From && series.Has(step) && code.Has(step); step-- {
		if step > recovered {
			since = max(since, series.At(step))
		}
		peak = max(peak, series.At(step))
		if w.changedProcess(step) || code.At(step) < code.At(step-1) {
			break
		}
	}
	if since > 0 && since < peak/2 {
		return peak
	}
	return 0
}

// cold reports whether a worker was warming up in a step. Loading code invalidates as a matter of course.
func (s *side) cold(w *worker, step int64) bool {
	young := w.Signals[fleet.Age].At(step) < s.view.Warmup.Seconds()
	return young || w.changedProcess(step) || s.view.Warming(w.Host.Host, step)
}

// resets counts the recent steps in which a warm worker threw all its code away, other than in a code GC.
func (s *side) resets(w *worker) (count float64) {
	resets, gcs := w.Signals[fleet.JITResets], w.Signals[fleet.JITCodeGCs]
	for step := s.since(w, lookback); step <= w.last; step++ {
		if resets.At(step) > resets.At(step-1) && !(gcs.At(step) > gcs.At(step-1)) && !s.cold(w, step) {
			count++
		}
	}
	return count
}

func findResets(s *side) *result.Finding {
	worst, workers := highest(s.Running, thrash, s.resets)
	if worst == nil {
		return nil
	}
	name := worst.tracer()
	f := &result.Finding{
		Code: "jit_code_discarded", Standing: result.Warning, Title: "All compiled code is thrown away repeatedly",
		Text: fmt.Sprintf("%s made %s compile everything again: %s did at least %.0f times in %s.",
			cmp.Or(name, "A tracer"), s.some(workers), worst.name(), s.resets(worst),
			format.Duration(s.view.Duration(worst.last+1-s.since(worst, lookback)))),
		Remedy: "Enable that TracePoint once, at boot, or remove it. Each time also uses up more of the JIT's budget.",
	}
	if name == "" {
		f.Remedy = tracers + " The probe names the line. " + addProbe(s.view.Probe)
	} else {
		f.Subjects = []string{name}
	}
	return f
}

// storm is how often a warm worker has lately thrown some code away, by one measure or for one line.
type storm struct {
	what   string // "invalidations", or the line
	count  float64
	length time.Duration
}

func (st storm) rate() float64 { return st.count / max(st.length, time.Second).Minutes() }

// stormIn leaves out the warm-up. If loading adds to the series, it also leaves out the steps in which the worker
// met much new code, since Rails loads that when it is first asked for, however short --warmup is.
func (s *side) stormIn(w *worker, what string, series *fleet.Series, withLoading bool) storm {
	from, methods := s.since(w, stormLength), w.Signals[fleet.JITCompiled]
	if rise, _ := riseOf(series, from, w.last+1, nil); rise == 0 {
		return storm{}
	}
	count, steps := riseOf(series, from, w.last+1, func(step int64) bool {
		return s.cold(w, step) || withLoading && methods.At(step-1) < (1-busyShare)*methods.At(step)
	})
	return storm{what, count, s.view.Duration(steps)}
}

// namedStorms returns the storms of the lines that the probe blames, the worst first. Its count of a line leaves
// loading out, so all of it counts towards the floor. A line that runs less often can still cause a storm.
func (s *side) namedStorms(w *worker) (storms []storm) {
	for fact, times := range w.Facts {
		if fact.Name != fleet.JITInvalidatedBy {
			continue
		}
		total, _, _ := times.Last(w.last-1, w.last+1)
		st := s.stormIn(w, fact.Value, times, false)
		if total >= stormFloor && st.rate() >= stormRate || st.count > 0 && s.countedStorm(w).count > 0 {
			storms = append(storms, st)
		}
	}
	slices.SortFunc(storms, func(a, b storm) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.what, b.what))
	})
	return storms
}

// countedStorm returns a storm by the first of Ruby's counters that shows one.
func (s *side) countedStorm(w *worker) storm {
	of := func(what string, signal fleet.Signal) storm { return s.stormIn(w, what, w.Signals[signal], true) }
	storms := []storm{
		of("invalidations", fleet.JITInvalidations), of("invalidations of constants", fleet.JITConstantInvalidations),
	}
	again := of("blocks of code compiled again", fleet.JITCompiledBlocks)
	if again.count > blocksPerMethod*of("", fleet.JITCompiled).count && s.onlyBlocksTell(w) {
		storms = append(storms, again)
	}
	for _, st := range storms {
		if st.count >= stormFloor && st.rate() >= stormRate {
			return st
		}
	}
	return storm{}
}

// onlyBlocksTell reports whether a worker compiles blocks in every step, and no counter can say why, as on Ruby 3.3.
func (s *side) onlyBlocksTell(w *worker) bool {
	blocks := w.Signals[fleet.JITCompiledBlocks]
	for step := s.since(w, stormLength); step <= w.last; step++ {
		if blocks.At(step) == blocks.At(step-1) {
			return false
		}
	}
	return !(w.reading(fleet.JITInvalidations) >= 0) && w.reading(fleet.JITCompiled) > 0 && s.resets(w)+s.codeGCs(w) == 0
}

func findStorm(s *side) *result.Finding {
	f := &result.Finding{Code: "jit_invalidation_storm", Standing: result.Warning, Title: "Invalidation storm"}
	count := func(st storm) string { return format.Value(st.count, figure.Count) }
	namedCount := func(w *worker) float64 { return append(s.namedStorms(w), storm{})[0].count }
	if worst, workers := highest(s.Running, 1, namedCount); worst != nil {
		storms := s.namedStorms(worst)
		for _, st := range storms {
			f.Subjects = append(f.Subjects, st.what)
		}
		f.Text = fmt.Sprintf("%s keeps throwing compiled code away in %s: %s times in %s in %s.",
			storms[0].what, s.some(workers), count(storms[0]), format.Duration(storms[0].length), worst.name())
		if len(storms) > 1 {
			f.Text += " Also: " + strings.Join(f.Subjects[1:], "; ") + "."
		}
		slices.Sort(f.Subjects)
		f.Remedy = "Do that once, at boot, and not in each request or job. Defining a constant throws away the code " +
			"that reads any constant of that name, and so does extending or including a module that has one."
		return f
	}
	worst, workers := highest(s.Running, stormRate, func(w *worker) float64 { return s.countedStorm(w).rate() })
	if worst == nil {
		return nil
	}
	st := s.countedStorm(worst)
	f.Text = fmt.Sprintf("%s kept discarding compiled code after warm-up: %s had %s %s in %s.",
		s.some(workers), worst.name(), count(st), st.what, format.Duration(st.length))
	f.Remedy = "Stop defining constants or methods during requests: set config.eager_load = true, and look for " +
		"const_set, define_method and extend. To have the line named, start one host's probe with " +
		"JITDASH_FIND_INVALIDATIONS=1."
	if !s.view.Probe.Installed {
		f.Remedy += " " + addProbe(s.view.Probe)
	}
	return f
}
