package report

import (
	"fmt"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

func (s *section) jit() {
	s.out.facts([]fact{{"Baseline", jitState(s.result.JIT.Baseline)}, {"Candidate", jitState(s.result.JIT.Candidate)}})

	rows := append(jitRows("Baseline", s.result.JIT.Baseline), jitRows("Candidate", s.result.JIT.Candidate)...)
	if len(rows) > 0 {
		s.out.table([]column{{name: "Per worker"}, {"Typical", true}, {"Worst", true}, {name: "Worst worker"}}, rows)
	}

	var items []string
	for _, f := range s.result.JIT.Findings {
		items = append(items, flagged(f.Standing, fmt.Sprintf("%s (%s). %s %s", f.Title, f.Side, f.Text, f.Remedy)))
	}
	for _, gap := range s.result.JIT.Missing {
		items = append(items, "Not exported: "+gap.Stat+". "+gap.Advice)
	}
	s.out.list(items)
}

func jitState(g model.JITGroup) string {
	state, _ := g.Word()
	parts := []string{strings.TrimSpace(g.Name + " " + state)}
	if len(g.Ruby) > 0 {
		parts = append(parts, "Ruby "+strings.Join(g.Ruby, " and "))
	}
	if g.Warming {
		parts = append(parts, "still warming up")
	} else if g.WarmAt != nil {
		parts = append(parts, "warm since "+moment(*g.WarmAt))
	}
	return strings.Join(parts, ", ")
}

func jitRows(side string, g model.JITGroup) [][]string {
	var rows [][]string
	if b := g.Budget; b != nil && b.Limit.Known() {
		limit := value(b.Limit, figure.Bytes)
		if b.Assumed {
			limit += ", assumed"
		}
		name := fmt.Sprintf("Budget (%s; %s)", b.Rule, limit)
		rows = append(rows, []string{name, value(b.Typical, figure.Bytes), value(b.Worst, figure.Bytes), ""})
	}
	for _, stat := range g.Stats {
		unit := stat.Unit
		rows = append(rows, []string{stat.Label, value(stat.Typical, unit), value(stat.Worst, unit), stat.WorstWorker})
	}
	if len(rows) == 0 {
		return nil
	}
	return append([][]string{{side}}, rows...)
}
