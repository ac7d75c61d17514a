package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// Experiment holds the budgets and assumptions under which a snapshot is judged.
type Experiment struct {
	// MaxMemoryIncrease of 0.25 allows 25% more memory, and a negative one allows none. If neither it nor
	// MaxMemoryBytes is set, memory is judged by the room under the hosts' limits, or is allowed 25% without any.
	MaxMemoryIncrease float64
	MaxMemoryBytes    float64 // if above 0, allows so much more memory in place of MaxMemoryIncrease
	MaxCrashes        int     // crashes tolerated beyond the baseline's
	Require           Required

	// HostSpread is how much the latency of identical hosts is known to differ: 0.025 is 2.5%.
	// If it is nil, the spread that was measured on real cloud hosts is assumed.
	HostSpread *float64

	Prices *result.Prices // nil if the trade is not to be given in money
}

// Required picks the metrics without which the verdict is Unknown.
type Required struct{ Errors, Crashes, Memory bool }

// Study prepares a snapshot under the experiment's assumptions.
func (e Experiment) Study(s *fleet.Snapshot) *estimate.Study {
	if e.HostSpread == nil {
		return estimate.NewStudy(s, stats.RealHosts)
	}
	return estimate.NewStudy(s, stats.Assumed(*e.HostSpread))
}
