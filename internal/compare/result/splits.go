package result

import (
	"cmp"
	"slices"

	"jitdash/internal/compare/figure"
)

// ArmsAcrossSplits returns one result for each arm: that of the split in which it does worst.
// An arm is best, or tied, only if it is so in every split.
func ArmsAcrossSplits(results []Result) (arms []Result) {
	for _, r := range results {
		i := slices.IndexFunc(arms, func(arm Result) bool { return arm.Arm == r.Arm })
		if i < 0 {
			arms = append(arms, r)
			continue
		}
		best := arms[i].IsBest() && r.IsBest()
		unbeaten := (arms[i].IsBest() || arms[i].Tied) && (r.IsBest() || r.Tied)
		if slices.Index(bestFirst, r.Verdict.State) > slices.Index(bestFirst, arms[i].Verdict.State) {
			arms[i] = r
		}
		arms[i].Best, arms[i].Tied = &best, unbeaten && !best
	}
	return arms
}

// TotalTrade adds up the trades of some splits. What any of them lacks is missing from the total.
// Its Room is the least of theirs.
func TotalTrade(results []Result) (total Trade) {
	for i, r := range results {
		if r.Trade == nil {
			return Trade{CPUCores: Missing, MemoryBytes: Missing, RequestsPerSecond: Missing}
		}
		if room := r.Trade.Room; i == 0 || room == nil || total.Room != nil && room.Free < total.Room.Free {
			total.Room = room
		}
		total.Hosts += r.Trade.Hosts
		total.CPUCores += r.Trade.CPUCores
		total.MemoryBytes += r.Trade.MemoryBytes
		total.RequestsPerSecond += r.Trade.RequestsPerSecond
		total.Unpriced = slices.Concat(total.Unpriced, r.Trade.Unpriced)
		if i == 0 {
			total.Money = r.Trade.Money
		} else {
			total.Money = total.Money.plus(r.Trade.Money)
		}
	}
	slices.Sort(total.Unpriced)
	total.Unpriced = slices.Compact(total.Unpriced)
	return total
}

// MeanAcrossSplits merges a measure's mean over some splits, or returns nil if any lacks its change. The values
// are their averages, the change is the size of the largest, and the outcome is Undecided unless they all share it.
func MeanAcrossSplits(results []Result, measure figure.Measure) *Comparison {
	var all Comparison
	for _, r := range results {
		c := r.Mean(measure)
		if c == nil || !c.Change.Known() || r.Trade == nil {
			return nil
		}
		all.Outcome = cmp.Or(all.Outcome, c.Outcome)
		if all.Outcome != c.Outcome {
			all.Outcome = Undecided
		}
		all.Label, all.Change = cmp.Or(all.Label, c.Label), max(all.Change, c.Change, -c.Change)
		all.Baseline += c.Baseline / Number(len(results))
		all.Candidate += c.Candidate / Number(len(results))
	}
	return &all
}

// PassedOver returns the arm that measured the greatest gain, if it does not pass while a slower one does.
// It is given one result for each arm.
func PassedOver(arms []Result) (fastest Result, found bool) {
	gain, anyPasses := Number(0), false
	for _, r := range arms {
		anyPasses = anyPasses || r.Verdict.State.Passes()
		if c := r.Deciding(); c != nil && c.Outcome == Better && c.Change < gain && r.Verdict.State != Unknown {
			fastest, gain = r, c.Change
		}
	}
	return fastest, gain < 0 && anyPasses && !fastest.Verdict.State.Passes()
}
