package query

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"jitdash/query/internal/promql"
)

// coldSpell is some hosts and the steps in which they were warming up.
type coldSpell struct {
	stretch
	split string
	hosts []string
}

// warmingHosts lists the warm-ups of a side within a stretch, each longer by linger.
func (p *Poller) warmingHosts(side int, when stretch, linger time.Duration) []coldSpell {
	if p.plan.Warmup <= 0 {
		return nil
	}
	var spells []coldSpell
	for _, split := range p.plan.splitValues {
		table := p.tables[split]
		for name, host := range p.group(side, split).Hosts {
			for _, start := range host.Starts {
				from, to := table.WarmupSteps(start)
				cold := stretch{max(from, when.from), min(to+table.Steps(linger), when.to)}
				if cold.empty() || !serves(host) {
					continue
				}
				i := slices.IndexFunc(spells, func(s coldSpell) bool { return s.stretch == cold && s.split == split })
				if i < 0 {
					i, spells = len(spells), append(spells, coldSpell{stretch: cold, split: split})
				}
				spells[i].hosts = append(spells[i].hosts, name)
			}
		}
	}
	slices.SortFunc(spells, func(a, b coldSpell) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.split, b.split))
	})
	return spells
}

// warm keeps the series of a side's hosts, except while they warm up. The spells
// are worked out here from each host's own series, which spares the server from
// looking back over a whole warm-up for every term.
func (p *plan) warm(side int, spells []coldSpell, expr string) string {
	expr = p.within(side, expr)
	if len(spells) == 0 {
		return expr
	}
	cold := make([]string, len(spells))
	for i, spell := range spells {
		matchers := slices.Concat(p.app.own(), p.matchers(side), promql.OneOf(p.app.hostLabel, spell.hosts...))
		if p.split != "" {
			matchers = append(matchers, promql.OneOf(p.split, spell.split)...)
		}
		hosts := promql.By("group", p.hostLabels(), promql.Over("count_over_time", p.app.total.counter("count", matchers), p.tile()))
		times := p.evaluations(spell.stretch)
		cold[i] = promql.On(hosts, "and", nil, promql.Between(times.first, times.last))
	}
	return promql.On(expr, "unless", p.hostLabels(), strings.Join(cold, " or "))
}
