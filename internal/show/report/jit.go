package report

import (
	"fmt"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

func (s *section) jit() {
	var states []fact
	var rows [][]string
	for side, g := range []model.JITGroup{s.result.JIT.Baseline, s.result.JIT.Candidate} {
		if side == 0 && s.result.Alone() {
			continue
		}
		states, rows = append(states, fact{s.sideName(side), jitState(g)}), append(rows, jitRows(s.sideName(side), g)...)
	}
	s.out.facts(states)
	if len(rows) > 0 {
		s.out.table([]column{{name: "Per worker"}, leading("Typical"), number("Worst"), {name: "Worst worker"}}, rows)
	}

	var items []string
	for _, f := range s.result.JIT.Findings {
		if !s.result.Alone() {
			f.Title += " (" + f.Side + ")"
		}
		items = append(items, flagged(f.Standing, fmt.Sprintf("%s. %s %s", f.Title, f.Text, f.Remedy)))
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
	if g.AsOf != nil {
		parts = append(parts, "as of "+moment(*g.AsOf))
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
