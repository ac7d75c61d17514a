package model

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/present"
)

func jitOf(c present.Words) JIT {
	timeline := make([]fleet.Span, c.Figures.Timeline.Points)
	for i := range timeline {
		timeline[i] = c.Figures.Timeline.Point(i)
	}
	j := JIT{jitGroupOf(c.JIT[baseline], timeline), jitGroupOf(c.JIT[candidate], timeline), []JITFinding{}, []JITGap{}}
	for _, severity := range []Severity{Warning, Info} {
		for _, side := range []int{candidate, baseline} {
			for _, f := range c.JIT[side].Findings() {
				if f.Warning == (severity == Warning) {
					title, evidence, advice := c.JITFinding(c.JIT[side], f)
					j.Findings = append(j.Findings, JITFinding{string(f.Code), severity, present.Sides[side], title, evidence, advice})
				}
			}
		}
	}
	for _, gap := range jit.Gaps(c.JIT) {
		if what, advice := c.JITGap(gap); !slices.Contains(j.Missing, JITGap{what, advice}) {
			j.Missing = append(j.Missing, JITGap{what, advice})
		}
	}
	return j
}

func jitGroupOf(s *jit.Side, timeline []fleet.Span) JITGroup {
	readings, compiling := s.Readings(timeline)
	g := JITGroup{
		State: string(s.State()), Name: s.Name(), Ruby: s.Rubies(), On: len(s.Running), Workers: len(s.Current),
		WarmAt: s.WarmAt(), Stats: []JITStat{}, Each: []JITWorker{}, Inferred: s.Inferred, Warming: s.Warming(),
		Compiling: compiling, CompilingUnit: string(s.Curve.Unit),
	}
	if b, typical, known := s.Budget(); known {
		g.Budget = &JITBudget{Number(typical), Number(b.Used), Number(b.Limit), b.Assumed, string(b.Rule)}
	}
	for _, r := range readings {
		g.Stats = append(g.Stats, JITStat{
			Name: r.Name, Label: present.JITLabels[r.Signal], Unit: string(r.Unit), Typical: Number(r.Typical),
			Worst: Number(r.Worst.Reading(r.Signal)), WorstWorker: present.Worker(r.Worst), Trend: r.Trend,
		})
	}
	for _, w := range s.WorstFirst() {
		g.Each = append(g.Each, JITWorker{
			Host: w.Host.Name, ID: w.ID, State: string(w.State), Ruby: w.Ruby, Age: Number(w.Reading(fleet.Age)),
			Code: Number(w.Size(fleet.JITCode)), Metadata: Number(w.Size(fleet.JITMetadata)), BudgetUsed: Number(w.BudgetUsed()),
		})
	}
	return g
}
