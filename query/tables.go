package query

import (
	"maps"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
)

// identity is one set of labels by which other exporters may know a host.
type identity struct {
	host   *fleet.Host
	labels map[string]string
	seen   *fleet.Series
}

// entry returns a map's value for a key, making the map and the value if need be.
func entry[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

// reset forgets all data.
func (p *Poller) reset() {
	p.tables, p.identities = map[string]*fleet.Snapshot{}, map[string]*identity{}
	p.loaded, p.doubts = stretch{}, nil
	for _, split := range p.plan.splitValues {
		table := &fleet.Snapshot{Step: p.plan.step, Warmup: p.plan.Warmup}
		if p.plan.split != "" {
			table.Split = map[string]string{p.plan.split: split}
		}
		var groups []*fleet.Group
		for _, side := range p.plan.sides {
			groups = append(groups, &fleet.Group{Name: side.name, Selector: side.String(), ClaimsJIT: side.claims(jitWords), Routes: map[string]fleet.Route{}})
		}
		if len(groups) == 1 {
			groups[0].Name, groups[0].Selector = "all", "{"+p.plan.scope.String()+"}"
		}
		table.Baseline, table.Candidate = groups[0], groups[len(groups)-1]
		p.tables[split] = table
	}
}

// group returns a side of a split, or nil if the split is not being compared.
func (p *Poller) group(side int, split string) *fleet.Group {
	switch table := p.tables[split]; {
	case table == nil:
		return nil
	case side == 0:
		return table.Baseline
	default:
		return table.Candidate
	}
}

func (p *Poller) eachGroup(visit func(*fleet.Group)) {
	for _, split := range p.plan.splitValues {
		for side := range p.plan.sides {
			visit(p.group(side, split))
		}
	}
}

// hosts returns the hosts that a series of one side describes.
func (p *Poller) hosts(side int, labels map[string]string) []*fleet.Host {
	name := labels[p.plan.app.hostLabel]
	if g := p.group(side, labels[p.plan.split]); g != nil {
		host := entry(&g.Hosts, name)
		host.Name = name
		return []*fleet.Host{host}
	}
	var found []*fleet.Host
	for _, split := range p.plan.splitValues {
		if host := p.group(side, split).Hosts[name]; host != nil && labels[p.plan.split] == "" {
			found = append(found, host) // the metric lacks the split's label
		}
	}
	return found
}

// serves tells a host of the application from another target that shares its labels.
func serves(host *fleet.Host) bool { return !host.Signals[fleet.Lifetime].Empty() }

func (p *Poller) addToHosts(side int, found promapi.Series, signal fleet.Signal, scale float64) {
	for _, host := range p.hosts(side, found.Labels) {
		p.add(entry(&host.Signals, signal), found, scale)
	}
}

// identify stores a signal whose series has the labels by which other exporters know its host.
func (p *Poller) identify(side int, found promapi.Series, signal fleet.Signal) {
	p.addToHosts(side, found, signal, 1)
	if hosts := p.hosts(side, found.Labels); len(hosts) == 1 {
		id := entry(&p.identities, string(rune('0'+side))+labelKey(found.Labels))
		if id.host != hosts[0] {
			*id = identity{hosts[0], found.Labels, &fleet.Series{}}
		}
		p.add(id.seen, found, 1)
	}
}

// identitiesIn returns the identities that could own a sample in a stretch.
func (p *Poller) identitiesIn(when stretch) []*identity {
	var found []*identity
	for _, key := range slices.Sorted(maps.Keys(p.identities)) {
		if _, _, ok := p.identities[key].seen.Last(when.from-absence, when.to); ok {
			found = append(found, p.identities[key])
		}
	}
	return found
}

// timing returns the place for a series of one route, or nil.
func (p *Poller) timing(side int, labels map[string]string, m fleet.Measure) *fleet.Timing {
	g, name := p.group(side, labels[p.plan.split]), p.plan.app.route(labels)
	if g == nil {
		return nil
	}
	if g.Routes[name] == nil {
		g.Routes[name] = fleet.Route{}
	}
	if g.Routes[name][m] == nil {
		g.Routes[name][m] = &fleet.Timing{Count: &fleet.Series{}, Sum: &fleet.Series{}}
	}
	return g.Routes[name][m]
}

// stepOf returns the step that ends at an evaluation time in milliseconds.
func (p *Poller) stepOf(ms int64) int64 {
	step := p.plan.step.Milliseconds()
	return (ms+step/2)/step - 1
}

// add sums a reply into a series, since several may describe one thing: le="1"
// and le="1.0" both occur across an upgrade of Prometheus.
func (p *Poller) add(into *fleet.Series, found promapi.Series, scale float64) {
	if len(found.Points) == 0 {
		return
	}
	into.Reserve(p.stepOf(found.Points[0].Time), p.stepOf(found.Points[len(found.Points)-1].Time)+1)
	for _, point := range found.Points {
		accumulate(into, p.stepOf(point.Time), point.Value*scale)
	}
}

func accumulate(into *fleet.Series, step int64, value float64) {
	if into.Has(step) {
		value += into.At(step)
	}
	into.Set(step, value)
}

// clear removes a stretch from the early series or from the others, and drops
// whatever is then empty.
func (p *Poller) clear(early bool, when stretch) {
	late := map[fleet.Signal]bool{}
	for _, s := range p.plan.signals {
		late[fleet.Signal(s.key)] = !s.early()
	}
	gone := func(s *fleet.Series) bool {
		s.Clear(when.from, when.to)
		return s.Empty()
	}
	signalGone := func(signal fleet.Signal, s *fleet.Series) bool { return late[signal] != early && gone(s) }
	p.eachGroup(func(g *fleet.Group) {
		for _, host := range g.Hosts {
			maps.DeleteFunc(host.Signals, signalGone)
			maps.DeleteFunc(host.Crashes, func(_ string, s *fleet.Series) bool { return !early && gone(s) })
			for _, process := range host.Processes {
				maps.DeleteFunc(process.Signals, signalGone)
				maps.DeleteFunc(process.Facts, func(fact fleet.Fact, s *fleet.Series) bool { return signalGone(fleet.Signal(fact.Name), s) })
			}
			maps.DeleteFunc(host.Processes, func(_ string, process *fleet.Process) bool { return len(process.Signals)+len(process.Facts) == 0 })
		}
		maps.DeleteFunc(g.Hosts, func(_ string, host *fleet.Host) bool {
			return len(host.Signals)+len(host.Processes)+len(host.Crashes) == 0
		})
		if early {
			return
		}
		maps.DeleteFunc(g.Extras, func(_ string, s *fleet.Series) bool { return gone(s) })
		maps.DeleteFunc(g.Routes, func(_ string, route fleet.Route) bool {
			maps.DeleteFunc(route, func(_ fleet.Measure, t *fleet.Timing) bool {
				t.Buckets = slices.DeleteFunc(t.Buckets, func(b fleet.Bucket) bool { return gone(b.Count) })
				maps.DeleteFunc(t.Quantiles, func(_ float64, s *fleet.Series) bool { return gone(s) })
				gone(t.Sum)
				return gone(t.Count) && len(t.Buckets) == 0
			})
			return len(route) == 0
		})
	})
	if early {
		maps.DeleteFunc(p.identities, func(_ string, id *identity) bool { return gone(id.seen) })
	}
}

// settleErrors writes the zeros that an absent error series stands for. Where a
// host is new, its counters hold errors of unknown age, and the step is left out.
func (p *Poller) settleErrors(when stretch) {
	p.eachGroup(func(g *fleet.Group) {
		for _, host := range g.Hosts {
			responses := host.Signals[fleet.Responses]
			if responses == nil {
				continue
			}
			errors := entry(&host.Signals, fleet.Errors)
			for step := max(when.from, responses.First); step < min(when.to, responses.End()); step++ {
				if _, _, known := host.Signals[fleet.Lifetime].Last(step-bridged+2, step); !known || !responses.Has(step) {
					responses.Clear(step, step+1)
					errors.Clear(step, step+1)
				} else if !errors.Has(step) {
					errors.Set(step, 0)
				}
			}
			errors.Clear(when.from, responses.First)
			errors.Clear(responses.End(), when.to)
		}
	})
}
