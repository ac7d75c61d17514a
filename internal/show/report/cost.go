package report

import (
	"cmp"
	"math"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// whatItCosts adds up the splits of one candidate. If some are left out, it names those that it counts.
func whatItCosts(results []model.Result, partly bool) string {
	total := totalTrade(results)
	var parts []string
	var unknown string
	if cpu := together(results, figure.CPUPerRequest); cpu != nil && total.CPUCores.Known() {
		cpu.Change = withSignOf(total.CPUCores, cpu.Change)
		parts = append(parts, result.DescribeCPU(*cpu, total.CPUCores))
	} else {
		unknown = "; its use of CPU is not known"
	}
	if memory := together(results, figure.Memory); memory != nil {
		amount := total.MemoryBytes
		if !amount.Known() {
			amount = memory.Candidate - memory.Baseline
		}
		memory.Change = withSignOf(amount, memory.Change)
		parts = append(parts, result.DescribeMemory(*memory, total.MemoryBytes))
	} else {
		unknown = "; its use of memory is not known"
	}
	if parts == nil {
		return "What it costs is not known, since there are no figures on CPU and memory"
	}
	words := results[0].Wording()
	text := words.Everywhere
	if partly {
		text += inSplits(results...)
	}
	text += ", " + words.Subject + " " + strings.Join(parts, " and ")
	if total.Money != nil {
		text += ", which comes to " + total.Money.Describe()
	}
	return text + unknown
}

// totalTrade adds up the trades of some splits. What any of them lacks is missing from the total.
func totalTrade(results []model.Result) (total model.Trade) {
	for i, r := range results {
		if r.Trade == nil {
			return model.Trade{CPUCores: result.Missing, MemoryBytes: result.Missing}
		}
		total.CPUCores += r.Trade.CPUCores
		total.MemoryBytes += r.Trade.MemoryBytes
		switch sum, more := total.Money, r.Trade.Money; {
		case i == 0 && more != nil:
			total.Money = new(*more)
		case sum != nil && more != nil && sum.Omits == more.Omits:
			sum.PerMonth += more.PerMonth
			sum.Low += more.Low
			sum.High += more.High
		default:
			total.Money = nil
		}
	}
	return total
}

// together merges a measure's mean over some splits, or returns nil if any lacks its change. The values are
// their averages, the change is the size of the largest, and the outcome is Undecided unless they all share it.
func together(results []model.Result, measure figure.Measure) *model.Comparison {
	var all model.Comparison
	for _, r := range results {
		c := r.Mean(measure)
		if c == nil || !c.Change.Known() || r.Trade == nil {
			return nil
		}
		all.Outcome = cmp.Or(all.Outcome, c.Outcome)
		if all.Outcome != c.Outcome {
			all.Outcome = model.Undecided
		}
		all.Label, all.Change = cmp.Or(all.Label, c.Label), max(all.Change, c.Change, -c.Change)
		all.Baseline += c.Baseline / model.Number(len(results))
		all.Candidate += c.Candidate / model.Number(len(results))
	}
	return &all
}

func withSignOf(sign, size model.Number) model.Number {
	return model.Number(math.Copysign(float64(size), float64(sign)))
}
