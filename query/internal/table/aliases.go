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
	Host   *fleet.Host
	Side   int
	seen   *fleet.Series
}

// AddAlias notes the labels of a series as an alias of its host, in the steps that it has.
func (t *Table) AddAlias(side int, found promapi.Series) {
	if hosts := t.HostsOf(side, found.Labels); len(hosts) == 1 {
		alias := Entry(&t.aliases, strconv.Itoa(side)+plan.Labels(found.Labels).Key())
		if alias.Host != hosts[0] {
			*alias = Alias{found.Labels, hosts[0], side, &fleet.Series{}}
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
		if alias.Host.Signals[fleet.Lifetime].Has(seen) {
			rank++
		}
		if rank > best {
			found, best = alias.Host, rank
		} else if rank == best && found != alias.Host {
			found = nil
		}
	}
	return found
}

// Halves returns an alias for each half of a host whose workers are split. If the aliases are of several hosts, it
// takes the one that was seen last, and none if they tie.
func Halves(aliases []*Alias, step int64) (halves []*Alias) {
	lastSeen := map[string]int64{} // by the host's name
	for _, alias := range aliases {
		_, seen, ok := alias.seen.Last(step-plan.MaxAbsence, step+1)
		if !ok {
			continue
		}
		lastSeen[alias.Host.Name] = max(lastSeen[alias.Host.Name], seen)
		if !slices.ContainsFunc(halves, func(half *Alias) bool { return half.Host == alias.Host }) {
			halves = append(halves, alias)
		}
	}
	return slices.DeleteFunc(halves, func(half *Alias) bool {
		for name, seen := range lastSeen {
			if name != half.Host.Name && seen >= lastSeen[half.Host.Name] {
				return true
			}
		}
		return false
	})
}
