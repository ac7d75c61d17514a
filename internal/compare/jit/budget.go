package jit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
)

const (
	mib = 1 << 20
	// zjitCodeCap is ZJIT's default cap on code alone, beside its combined one.
	zjitCodeCap = 64 * mib
)

// What counts against a cap. The values are those of the JSON report.
const (
	codeOnly        = "code"
	codeAndMetadata = "code + metadata"
)

// Budget is one cap on a worker's JIT memory.
type Budget struct {
	Used, Limit float64 // bytes; NaN when unknown
	Rule        string  // codeOnly or codeAndMetadata
	Option      string  // of Ruby, which sets the cap
	Assumed     bool    // the limit is Ruby's default, as none is exported
	Partial     bool    // the cap counts metadata, which is not exported
}

func (b Budget) share() float64 { return b.Used / b.Limit }

// full reports whether the JIT is as near its cap as it gets. YJIT settles up to
// 3% short of a large one, and about 50 KiB short of the smallest.
func (b Budget) full() bool { return b.Limit-b.Used <= max(0.04*b.Limit, mib/8) }

// defaultCap returns the cap that a Ruby has when no option sets one. An unknown
// version is taken to be a current one.
func defaultCap(jit, ruby string) (rule string, bytes float64) {
	switch {
	case jit == ZJIT:
	case rubyIs(ruby, "3.1"):
		return codeOnly, 256 * mib
	case rubyIs(ruby, "3.2"), ruby == "3.3.0":
		return codeOnly, 64 * mib
	case rubyIs(ruby, "3.3"):
		return codeOnly, 48 * mib
	}
	return codeAndMetadata, 128 * mib
}

// budgetOf returns the cap that the worker will reach first.
func budgetOf(w *worker) Budget {
	prefix := "--" + strings.ToLower(cmp.Or(w.JIT, YJIT))
	code := Budget{Rule: codeOnly, Option: prefix + "-exec-mem-size"}
	code.Used, code.Limit = w.reading(fleet.JITCode), w.reading(fleet.JITCodeLimit)
	combined := Budget{Rule: codeAndMetadata, Option: prefix + "-mem-size"}
	combined.Used, combined.Limit = code.Used+w.reading(fleet.JITMetadata), w.reading(fleet.JITLimit)
	if math.IsNaN(combined.Used) {
		combined.Used, combined.Rule, combined.Partial = code.Used, codeOnly, true
	}

	if w.JIT == ZJIT {
		code = code.orDefault(zjitCodeCap, YJIT) // code does not overshoot
	}
	rule, fallback := defaultCap(w.JIT, w.Ruby)
	if !(combined.Limit > 0) && (rule == codeOnly || w.Ruby == "" && code.Limit > 0) {
		return code.orDefault(fallback, w.JIT)
	}
	combined = combined.orDefault(fallback, w.JIT)
	if combined.Partial && !combined.full() {
		// Metadata is often larger than the code, so a low share would mislead.
		combined.Limit, combined.Assumed = math.NaN(), false
	}
	if code.Limit > 0 && (code.full() || code.share() > combined.share()) {
		return code
	}
	return combined
}

// orDefault assumes Ruby's default for a cap that is not exported, unless the
// use has outgrown it, which shows that the cap was raised.
func (b Budget) orDefault(bytes float64, jit string) Budget {
	if b.Limit > 0 {
		return b
	}
	overshoot := 1.02
	if jit == ZJIT {
		overshoot = 1.25 // a full ZJIT goes on allocating metadata
	}
	b.Limit = math.NaN()
	if b.Used <= bytes*overshoot {
		b.Limit, b.Assumed = bytes, true
	}
	return b
}

// worstBudget returns that of the side's fullest worker, and the typical use under the same rule.
func (s *side) worstBudget() (worst Budget, typical float64, known bool) {
	sized := slices.DeleteFunc(slices.Clone(s.Running), func(w *worker) bool { return math.IsNaN(w.Budget.Used) })
	if len(sized) == 0 {
		return Budget{}, 0, false
	}
	worst = fullest(sized).Budget
	var used []float64
	for _, w := range sized {
		if w.Budget.Rule == worst.Rule {
			used = append(used, w.Budget.Used)
		}
	}
	return worst, median(used), true
}

func fullest(workers []*worker) *worker {
	return slices.MaxFunc(workers, func(a, b *worker) int {
		return cmp.Or(cmp.Compare(a.Budget.share(), b.Budget.share()), cmp.Compare(a.Budget.Used, b.Budget.Used))
	})
}

// forgetRaisedCaps drops the assumed cap of every worker once one of them has
// outgrown it: the workers of a side share their options.
func forgetRaisedCaps(workers []*worker) {
	raised := func(w *worker) bool { return !w.Budget.Partial && w.Budget.Used > 0 && math.IsNaN(w.Budget.Limit) }
	if !slices.ContainsFunc(workers, raised) {
		return
	}
	for _, w := range workers {
		if w.Budget.Assumed {
			w.Budget.Limit, w.Budget.Assumed = math.NaN(), false
		}
	}
}
