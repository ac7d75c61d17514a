package model

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"jitdash/internal/fleet"
)

const (
	jitMiB = 1 << 20

	jitCodeOnly = "code"
	jitCombined = "code + metadata"

	jitNearlyFull = 0.85 // of the cap
)

// jitBudget is one cap on a worker's JIT memory.
type jitBudget struct {
	used, limit float64 // bytes; NaN when unknown
	rule        string  // jitCodeOnly or jitCombined
	flag        string  // the Ruby option that sets the cap
	assumed     bool
	partial     bool // the cap counts metadata, which is not exported
}

func (b jitBudget) share() float64 { return b.used / b.limit }

// full reports whether the JIT is as near its cap as it gets. YJIT settles up to
// 3% short of a large one, and about 50 KiB short of the smallest.
func (b jitBudget) full() bool { return b.limit-b.used <= max(0.04*b.limit, jitMiB/8) }

// jitDefaultCap returns the cap that a Ruby has when no option sets one. An
// unknown version is taken to be a current one.
func jitDefaultCap(jit, ruby string) (rule string, bytes float64) {
	switch {
	case jit == jitZJIT:
	case jitRubyIs(ruby, "3.1"):
		return jitCodeOnly, 256 * jitMiB
	case jitRubyIs(ruby, "3.2"), ruby == "3.3.0":
		return jitCodeOnly, 64 * jitMiB
	case jitRubyIs(ruby, "3.3"):
		return jitCodeOnly, 48 * jitMiB
	}
	return jitCombined, 128 * jitMiB
}

func jitRubyIs(version, series string) bool { return strings.HasPrefix(version+".", series+".") }

// jitBudgetOf returns the cap that the worker will reach first.
func jitBudgetOf(w *jitWorker) jitBudget {
	prefix := "--" + strings.ToLower(cmp.Or(w.jit, jitYJIT))
	code := jitBudget{
		used: w.reading(fleet.JITCode), limit: w.reading(fleet.JITCodeLimit),
		rule: jitCodeOnly, flag: prefix + "-exec-mem-size",
	}
	combined := jitBudget{
		used: code.used + w.reading(fleet.JITMetadata), limit: w.reading(fleet.JITLimit),
		rule: jitCombined, flag: prefix + "-mem-size",
	}
	if math.IsNaN(combined.used) {
		combined.used, combined.rule, combined.partial = code.used, jitCodeOnly, true
	}

	rule, fallback := jitDefaultCap(w.jit, w.ruby)
	if !(combined.limit > 0) && (rule == jitCodeOnly || w.ruby == "" && code.limit > 0) {
		return code.orDefault(fallback, w.jit)
	}
	combined = combined.orDefault(fallback, w.jit)
	if combined.partial && !combined.full() {
		// Metadata is often larger than the code, so a low share would mislead.
		combined.limit, combined.assumed = math.NaN(), false
	}
	if code.limit > 0 && (code.full() || code.share() > combined.share()) {
		return code
	}
	return combined
}

// orDefault assumes Ruby's default for a cap that is not exported, unless the
// use has outgrown it, which shows that the cap was raised.
func (b jitBudget) orDefault(bytes float64, jit string) jitBudget {
	if b.limit > 0 {
		return b
	}
	overshoot := 1.02
	if jit == jitZJIT {
		overshoot = 1.25 // a full ZJIT goes on allocating metadata
	}
	b.limit = math.NaN()
	if b.used <= bytes*overshoot {
		b.limit, b.assumed = bytes, true
	}
	return b
}

// budget sums up the side under the cap of its fullest worker.
func (side *jitSide) budget() *JITBudget {
	sized := slices.DeleteFunc(slices.Clone(side.on), func(w *jitWorker) bool { return math.IsNaN(w.budget.used) })
	if len(sized) == 0 {
		return nil
	}
	worst := jitFullest(sized).budget
	var used []float64
	for _, w := range sized {
		if w.budget.rule == worst.rule {
			used = append(used, w.budget.used)
		}
	}
	return &JITBudget{
		Typical: Number(jitMedian(used)), Worst: Number(worst.used), Limit: Number(worst.limit),
		Assumed: worst.assumed, Rule: worst.rule,
	}
}

func jitFullest(workers []*jitWorker) *jitWorker {
	return slices.MaxFunc(workers, func(a, b *jitWorker) int {
		return cmp.Or(cmp.Compare(a.budget.share(), b.budget.share()), cmp.Compare(a.budget.used, b.budget.used))
	})
}

// forgetRaisedCaps drops the assumed cap of every worker once one of them has
// outgrown it: the workers of a side share their options.
func (side *jitSide) forgetRaisedCaps() {
	raised := func(w *jitWorker) bool {
		return !w.budget.partial && w.budget.used > 0 && math.IsNaN(w.budget.limit)
	}
	if !slices.ContainsFunc(side.on, raised) {
		return
	}
	for _, w := range side.on {
		if w.budget.assumed {
			w.budget.limit, w.budget.assumed = math.NaN(), false
		}
	}
}
