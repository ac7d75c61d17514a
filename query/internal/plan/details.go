package plan

import (
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
)

// IsDetail reports whether the series of a key in Snapshot.Origins are only shown, and never judged:
// a process's JIT statistics, and other buckets than those from which the tail is judged.
func (p *Plan) IsDetail(key string) bool {
	if signal := fleet.Signal(key); strings.HasPrefix(key, "jit_") && signal != fleet.JITEnabled {
		return !slices.ContainsFunc(p.Signals, func(s Signal) bool {
			return s.Key.Is(signal) && (s.NeedsHosts() || s.Key.IsFact())
		})
	}
	return p.hasClassicBuckets(fleet.TotalTime) && slices.ContainsFunc(fleet.Measures, func(m fleet.Measure) bool {
		return key == m.BucketsKey() && m != fleet.TotalTime && p.hasClassicBuckets(m)
	})
}

func (p *Plan) hasClassicBuckets(m fleet.Measure) bool {
	t := p.Timings[m]
	return t.Mean.Exists() && len(t.Minus) == 0 && t.Buckets.Exists() && !t.Buckets.Native
}

// BucketMeasures returns the times with classic buckets: those that are details, or the others.
func (p *Plan) BucketMeasures(details bool) []fleet.Measure {
	return slices.DeleteFunc(slices.Clone(fleet.Measures), func(m fleet.Measure) bool {
		return !p.hasClassicBuckets(m) || p.IsDetail(m.BucketsKey()) != details
	})
}
