package table

import (
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
)

// Unmasked returns the table for routes that are read with their warm-ups left in. It has no hosts.
func (t *Table) Unmasked() *Table {
	if t.unmasked == nil {
		t.unmasked = New(t.plan)
		for split, groups := range t.splits {
			for side, g := range groups {
				g.WarmupRoutes = t.unmasked.Group(side, split).Routes
			}
		}
	}
	return t.unmasked
}

// AllCold returns the runs of steps in which some group is warming up, and has no warm host.
func (t *Table) AllCold(within fleet.Span) (runs []fleet.Span) {
	var longer time.Duration
	if t.plan.Timings[fleet.TotalTime].Quantiles.Exists() {
		longer = plan.SummaryWindow
	}
	cold := map[int64]bool{}
	for side := range t.plan.Sides {
		warmups := t.Warmups(side, within, longer)
		for _, w := range warmups {
			for step := w.Steps.From; step < w.Steps.To; step++ {
				cold[step] = cold[step] || !anyWarm(t.Group(side, w.Split), w.Split, step, warmups)
			}
		}
	}
	for _, step := range slices.Sorted(maps.Keys(cold)) {
		if last := len(runs) - 1; cold[step] && last >= 0 && runs[last].To == step {
			runs[last].To++
		} else if cold[step] {
			runs = append(runs, fleet.Between(step, step+1))
		}
	}
	return runs
}

func anyWarm(g *fleet.Group, split string, step int64, warmups []Warmup) bool {
	for name, host := range g.Hosts {
		warming := func(w Warmup) bool { return w.Split == split && w.Steps.Holds(step) && slices.Contains(w.Hosts, name) }
		if host.Signals[fleet.Requests].Has(step) && !slices.ContainsFunc(warmups, warming) {
			return true
		}
	}
	return false
}
