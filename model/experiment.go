// Package model says what is compared and what it means. Compare turns a
// Snapshot into a Result, which every screen and report shows as it is.
// The package does no I/O and reads no clock.
package model

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/stats"
)

// Snapshot is what was observed of one comparison. Package query makes it and
// Compare reads it, so a program has no need of its fields.
type Snapshot = fleet.Snapshot

// Experiment holds the budgets and assumptions under which a Snapshot is judged.
type Experiment struct {
	MaxMemoryIncrease float64 // 0.25 allows 25% more memory
	MaxCrashes        int     // crashes tolerated beyond the baseline's
	// HostSpread is the assumed spread of latency between like hosts; 0.025 is 2.5%.
	// While it is as DefaultExperiment left it, the wider spread of real hosts is assumed instead.
	HostSpread     float64
	Require        Required
	MaxMemoryBytes float64 // if above 0, allows so much more memory in place of MaxMemoryIncrease

	Prices *Prices // nil if the trade is not to be given in money

	byDefault bool // it comes from DefaultExperiment
}

// Prices are what a CPU core and a GiB of memory cost a month.
type Prices struct {
	Core, GiB float64
	Currency  string // a sign or a code, or ""
}

// Required picks the guardrails without whose metrics the verdict is Unknown.
type Required struct{ Errors, Crashes, Memory bool }

// DefaultExperiment returns the budgets that apply when none is given.
func DefaultExperiment() Experiment {
	return Experiment{MaxMemoryIncrease: 0.25, HostSpread: 0.025, byDefault: true}
}

func (e Experiment) study(s *Snapshot) *estimate.Study {
	if e.byDefault && e.HostSpread == DefaultExperiment().HostSpread {
		return estimate.NewStudy(s, stats.RealHosts)
	}
	return estimate.NewStudy(s, stats.Assumed(e.HostSpread))
}

func (e Experiment) budget() judge.Budget {
	return judge.Budget{
		MemoryIncrease: e.MaxMemoryIncrease, Crashes: float64(e.MaxCrashes), HostSpread: e.HostSpread,
		MemoryBytes: e.MaxMemoryBytes, Require: judge.Guardrails(e.Require),
	}
}
