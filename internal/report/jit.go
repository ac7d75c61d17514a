package report

import (
	"cmp"
	"fmt"
	"strings"

	"jitdash/internal/format"
	"jitdash/model"
)

func (s *section) jit() {
	s.heading("JIT")
	s.facts([]fact{{"Baseline", jitState(s.JIT.Baseline)}, {"Candidate", jitState(s.JIT.Candidate)}})

	if rows := append(jitRows("Baseline", s.JIT.Baseline), jitRows("Candidate", s.JIT.Candidate)...); len(rows) > 0 {
		s.table([]column{{name: "Per worker"}, {"Typical", true}, {"Worst", true}, {name: "Worst worker"}}, rows)
	}

	var items []string
	for _, f := range s.JIT.Findings {
		items = append(items, flagged(f.Severity, fmt.Sprintf("%s (%s). %s %s", f.Title, f.Side, f.Evidence, f.Advice)))
	}
	for _, gap := range s.JIT.Missing {
		items = append(items, "Not exported: "+gap.Stat+". "+gap.Advice)
	}
	s.list(items)
}

func jitState(g model.JITGroup) string {
	var parts []string
	switch {
	case g.State == "on" || g.State == "mixed":
		parts = append(parts, fmt.Sprintf("%s on in %d of %s", cmp.Or(g.Name, "JIT"), g.On, format.Count(g.Workers, "worker", "workers")))
	case g.State == "off" && g.Inferred:
		parts = append(parts, "off, since it reports no compiled code")
	case g.State == "off":
		parts = append(parts, "off")
	default:
		parts = append(parts, "not exported")
	}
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
		limit := value(b.Limit, "bytes")
		if b.Assumed {
			limit += ", assumed"
		}
		rows = append(rows, []string{fmt.Sprintf("Budget (%s; %s)", b.Rule, limit), value(b.Typical, "bytes"), value(b.Worst, "bytes"), ""})
	}
	for _, stat := range g.Stats {
		rows = append(rows, []string{stat.Label, value(stat.Typical, stat.Unit), value(stat.Worst, stat.Unit), stat.WorstWorker})
	}
	if len(rows) == 0 {
		return nil
	}
	return append([][]string{{side}}, rows...)
}
