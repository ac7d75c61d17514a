// Package jit describes the JIT compilers of a side's workers: whether they run,
// what they have compiled, and what keeps them from compiling more.
package jit

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// Describe returns the JIT of both sides at the end of their steps, with its trends on a timeline.
func Describe(v *fleet.View, steps [2]fleet.Span, timeline []fleet.Span) result.JIT {
	sides := read(v, steps)
	var findings []result.Finding
	for _, i := range []int{fleet.Candidate, fleet.Baseline} {
		for _, find := range diagnoses {
			if f := find(sides[i]); f != nil && len(sides[i].Running) > 0 {
				f.Side = result.Sides[i]
				findings = append(findings, *f)
			}
		}
	}
	return result.JIT{
		Baseline: sides[fleet.Baseline].describe(timeline), Candidate: sides[fleet.Candidate].describe(timeline),
		Findings: result.MostUrgentFirst(findings), Missing: gaps(v, sides),
	}
}

func (s *side) describe(timeline []fleet.Span) result.JITGroup {
	g := result.JITGroup{
		State: s.state(), Name: s.name(), Ruby: s.rubies(), On: len(s.Running), Workers: len(s.Current),
		WarmAt: s.warmAt(), Inferred: s.Inferred, Warming: s.warming(), CompilingUnit: s.Curve.Unit, AsOf: s.AsOf,
	}
	g.Stats, g.Compiling = s.readings(timeline)
	if b, typical, known := s.worstBudget(); known {
		g.Budget = &result.JITBudget{
			Typical: result.Number(typical), Worst: result.Number(b.Used), Limit: result.Number(b.Limit),
			Assumed: b.Assumed, Rule: b.Rule,
		}
	}
	for _, w := range s.worstFirst() {
		g.Each = append(g.Each, result.JITWorker{
			Host: w.Host.Name, ID: w.ID, State: w.State, Ruby: w.Ruby, Age: result.Number(w.reading(fleet.Age)),
			Code: result.Number(w.size(fleet.JITCode)), Metadata: result.Number(w.size(fleet.JITMetadata)),
			BudgetUsed: result.Number(w.budgetUsed()),
		})
	}
	return g
}
