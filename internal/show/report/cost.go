package report

import (
	"math"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// whatItCosts adds up the splits of one candidate. If some are left out, it names those that it counts.
func whatItCosts(results []model.Result, partly bool) string {
	total := result.TotalTrade(results)
	var parts []string
	var unknown string
	if cpu := result.MeanAcrossSplits(results, figure.CPUPerRequest); cpu != nil && total.CPUCores.Known() {
		cpu.Change = withSignOf(total.CPUCores, cpu.Change)
		parts = append(parts, result.DescribeCPU(*cpu, total.CPUCores))
	} else {
		unknown = "; its use of CPU is not known"
	}
	if memory := result.MeanAcrossSplits(results, figure.Memory); memory != nil {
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
	if total.Hosts > 0 {
		hosts := allHosts(total.Hosts)
		text = strings.NewReplacer("every host", hosts, "all hosts", hosts).Replace(text)
	}
	if partly {
		text += inSplits(results...)
	}
	text += ", " + words.Subject + " " + strings.Join(parts, " and ")
	if total.Room != nil {
		text += "; a host uses " + total.Room.Text
	}
	return text + unknown
}

func allHosts(n int) string {
	switch n {
	case 1:
		return "the one host"
	case 2:
		return "both hosts"
	}
	return "all " + format.Count(n, "host", "hosts")
}

func withSignOf(sign, size model.Number) model.Number {
	return model.Number(math.Copysign(float64(size), float64(sign)))
}
