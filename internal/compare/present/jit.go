package present

import (
	"cmp"
	"fmt"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/format"
)

// addProbe says how to get the probe's metrics from every host.
func (w Words) addProbe() string {
	if w.Probe.Installed {
		return "The probe does not report this from every host: install the one that jitdash probe prints on both groups"
	}
	return cmp.Or(w.Probe.Advice, "Add the probe: jitdash probe > config/initializers/jitdash_probe.rb")
}

// JITLabels names what can be known of a JIT.
var JITLabels = map[fleet.Signal]string{
	fleet.JITCode: "Code", fleet.JITMetadata: "Metadata", fleet.JITCompiled: "Compiled methods",
	fleet.JITCompileTime: "Compile time", fleet.JITFailures: "Failed compiles", fleet.JITInvalidations: "Invalidations",
	fleet.JITCodeGCs: "Code GCs", fleet.JITSideExits: "Side exits", fleet.JITRatio: "Ratio in JIT",
	fleet.JITEnabled: "Whether the JIT is on", jit.Everything: "All JIT statistics",
	jit.Version: "Ruby version", jit.Cap: "Memory cap",
}

// JITState says whether a side's JIT is on.
func JITState(state string, inferred bool, on, workers int) (string, Tone) {
	switch jit.State(state) {
	case jit.On:
		return fmt.Sprintf("on in %d/%d workers", on, workers), Plain
	case jit.Mixed:
		return fmt.Sprintf("on in %d/%d workers", on, workers), Unsure
	case jit.Off:
		if inferred {
			return "off (inferred)", Plain
		}
		return "off", Plain
	}
	return "not exported", Muted
}

// Worker names a worker.
func Worker(w *jit.Worker) string {
	if w.ID == "" {
		return w.Host.Name
	}
	return w.Host.Name + " worker " + w.ID
}

// JITFinding says a finding about a side.
func (w Words) JITFinding(side *jit.Side, f jit.Finding) (title, evidence, advice string) {
	some := fmt.Sprintf("%d of %s", f.Workers, format.Count(len(side.Running), "worker", "workers"))
	length := format.Duration(f.Length)
	switch f.Code {
	case jit.BudgetExhausted:
		return "JIT budget exhausted", some + " at the cap, so new code runs interpreted. " + use(f.Worst), raiseCap(f.Worst)
	case jit.BudgetNearlyFull:
		evidence = fmt.Sprintf("%s above %s of the cap. %s", some, wholePercent(jit.NearlyFull), use(f.Worst))
		return "JIT budget nearly full", evidence, raiseCap(f.Worst)
	case jit.BudgetUnknown:
		b, why := f.Worst.Budget, "That is more than Ruby's default cap, and the real cap is not exported."
		if b.Partial {
			why = "From Ruby 3.4 the cap also counts metadata, which is not exported and is often larger than the code."
		}
		evidence = fmt.Sprintf("%s has %s of %s. %s", Worker(f.Worst), format.Bytes(b.Used), b.Rule, why)
		return "JIT budget cannot be judged", evidence, w.addProbe()
	case jit.CodeGCThrashing:
		if advice = raiseCap(f.Worst); !f.Worst.CollectsCodeWhenFull() {
			advice += " Or drop --yjit-code-gc and calls to RubyVM::YJIT.code_gc, so that a full JIT keeps its code."
		}
		return "Code GC is thrashing", fmt.Sprintf("%s threw away all compiled code repeatedly: %s did %.0f times in %s.",
			some, Worker(f.Worst), f.Amount, length), advice
	case jit.InvalidationStorm:
		evidence = fmt.Sprintf("%s kept discarding compiled code after warm-up: %s had %s invalidations in %s.",
			some, Worker(f.Worst), count(f.Amount), length)
		return "Invalidation storm", evidence, "Stop defining constants or methods during requests: set " +
			"config.eager_load = true, and look for OpenStruct, extend on an instance and TracePoint. " +
			"The invalidate_* counters of --yjit-stats give the cause."
	case jit.RecycledCold:
		evidence = fmt.Sprintf("%d workers were replaced while still compiling in the last %s", f.Workers, length)
		if f.Amount > 0 {
			evidence += ", typically at " + format.Duration(duration(f.Amount+0.5)) + " old"
		}
		return "Workers are recycled before they warm up", evidence + ".", "Unless they are crashing, let workers live " +
			"longer: raise the worker killer's memory or request limit, as the JIT adds to each worker's memory. " +
			"With pitchfork, set refork_after so that new workers start warm."
	}
	evidence = fmt.Sprintf("%s still compiling: the typical one did %.0f%% of its compiling in the last %s.",
		some, 100*f.Amount, length)
	return "JIT is still warming up", evidence,
		"Wait, as the gain may still grow. If compiling outlasts the warm-up that is left out, raise --warmup."
}

// use says how much of its budget a worker uses.
func use(w *jit.Worker) string {
	b := w.Budget
	text := fmt.Sprintf("%s uses %s of %s (%s).", Worker(w), format.Bytes(b.Used), format.Bytes(b.Limit), b.Rule)
	if b.Assumed {
		text += " The cap is assumed: it is the default of Ruby " + cmp.Or(w.Ruby, "3.4 and later") + "."
	}
	return text
}

func raiseCap(w *jit.Worker) string {
	b := w.Budget
	text := "Raise " + b.Option + " in RUBYOPT"
	if b.Limit > 0 {
		text = fmt.Sprintf("Set %s=%.0f in RUBYOPT", b.Option, b.Raised())
	}
	// Any option of a JIT turns that JIT on.
	text += " on this group only, if each worker has the memory to spare."
	if b.Option == "--yjit-mem-size" {
		text += " From Ruby 3.4, raising --yjit-exec-mem-size alone does not help."
	}
	return text
}

// JITGap says what is not exported, and how to get it.
func (w Words) JITGap(g jit.Gap) (what, advice string) {
	var lacks []string
	for _, signal := range g.Lacks {
		label := JITLabels[signal]
		if signal != jit.Version {
			label = strings.ToLower(label[:1]) + label[1:]
		}
		lacks = append(lacks, label)
	}
	name, option := "yjit", "--yjit-stats=quiet"
	if g.ZJIT {
		name, option = "zjit", "--zjit-stats-quiet"
	}
	return strings.Join(lacks, ", "), map[jit.Remedy]string{
		jit.AddProbe:     w.addProbe(),
		jit.SetInRubyopt: "Turn the JIT on, or set its cap, in RUBYOPT, where the probe (jitdash probe) can read it",
		jit.StatsOption:  "Run the probe on a host started with " + option + ", which slows it",
		jit.NewerRuby:    "Ruby before 3.3 counts little without a special build: use a later one, with the probe",
		jit.OptionOrBuild: "Needs --yjit-stats on Ruby 3.3 and 3.4; " +
			"other versions count it only when built with --enable-yjit=stats",
		jit.StatsBuild: "Ordinary builds of this Ruby do not count it: " +
			"build Ruby with --enable-" + name + "=stats and start it with " + option,
	}[g.Remedy]
}
