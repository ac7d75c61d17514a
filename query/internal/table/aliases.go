package table

import (
	"maps"
	"slices"
	"strconv"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
)

// Alias is one set of labels by which external exporters may know a host.
type Alias struct {
	Labels plan.Labels
	host   *fleet.Host
	seen   *fleet.Series
}

// AddAlias notes the labels of a series as an alias of its host, in the steps that it has.
func (t *Table) AddAlias(side int, found promapi.Series) {
	if hosts := t.HostsOf(side, found.Labels); len(hosts) == 1 {
		alias := Entry(&t.aliases, strconv.Itoa(side)+plan.Labels(found.Labels).Key())
		if alias.host != hosts[0] {
			*alias = Alias{found.Labels, hosts[0], &fleet.Series{}}
		}
		t.Add(alias.seen, found, 1)
	}
}

// Aliases returns the aliases that could own a sample in some steps.
func (t *Table) Aliases(steps fleet.Span) []*Alias {
	var found []*Alias
	for _, key := range slices.Sorted(maps.Keys(t.aliases)) {
		if _, _, ok := t.aliases[key].seen.Last(steps.From-plan.MaxAbsence, steps.To); ok {
			found = append(found, t.aliases[key])
		}
	}
	return found
}

// Owner returns the host that was last seen by a step, and one that serves before
// one that is only down. If several tie, they share a machine, and its figures
// belong to none of them.
func Owner(aliases []*Alias, step int64) *fleet.Host {
	var found *fleet.Host
	best := int64(-1)
	for _, alias := range aliases {
		_, seen, ok := alias.seen.Last(step-plan.MaxAbsence, step+1)
		if !ok {
			continue
		}
		rank := 2 * (seen - step + plan.MaxAbsence)
		if alias.host.Signals[fleet.Lifetime].Has(seen) {
			rank++
		}
		if rank > best {
			found, best = alias.host, rank
		} else if rank == best && found != alias.host {
			found = nil
		}
	}
	return found
}
