package table

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// brokenExporters names the hosts of a split whose exporter is broken in a step. As with any
// other data, there is no verdict while more than a quarter of a group's hosts lack it.
func (t *Table) brokenExporters(split string, step int64) (findings []result.Finding) {
	for _, w := range t.plan.Working {
		var all []string
		standing := result.Warning
		for _, g := range t.splits[split] {
			var broken []string
			hosts := 0
			for name, host := range g.Hosts {
				if host.Signals[fleet.Signal(w.Metric)].Has(step) {
					broken, hosts = append(broken, format.Plain(name)), hosts+1
				} else if host.Signals[fleet.Requests].Has(step) {
					hosts++
				}
			}
			all = append(all, broken...)
			if 4*len(broken) > hosts {
				standing = result.CannotTell
			}
		}
		slices.Sort(all)
		if len(all) > 0 {
			findings = append(findings,
				result.Newf("partial_data", standing, "%s. %s", w.Broken(format.Some(slices.Compact(all))), w.Advice))
		}
	}
	return findings
}
