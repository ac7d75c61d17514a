// Package table keeps the steps that a poller has loaded, in the layout of a fleet.Snapshot.
package table

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
)

// Table holds the loaded steps of every side and split of a plan.
type Table struct {
	plan    *plan.Plan
	splits  map[string][]*fleet.Group // each side, by the split's value
	clock   *fleet.Snapshot           // turns steps into times
	aliases map[string]*Alias

	unmasked *Table // nil until a warm-up is read
}

// Round is one of the two halves of reading a step.
type Round int

const (
	// HostRound reads each host's own series, which show the hosts and their starts.
	HostRound Round = iota
	// RouteRound reads what needs those: routes less warm-ups, crashes, and external exporters.
	RouteRound
)

// New returns an empty table.
func New(p *plan.Plan) *Table {
	t := &Table{plan: p, splits: map[string][]*fleet.Group{}}
	t.clock = &fleet.Snapshot{Step: p.Step, Warmup: p.Options.Warmup}
	for _, split := range p.SplitValues {
		for _, side := range p.Sides {
			g := &fleet.Group{Name: side.Name, Selector: side.String(), ClaimsJIT: side.ClaimsJIT}
			g.Routes = map[string]fleet.Route{}
			t.splits[split] = append(t.splits[split], g)
		}
	}
	return t
}

// Group returns a side of a split, or nil if the split is not being compared.
func (t *Table) Group(side int, split string) *fleet.Group {
	if groups := t.splits[split]; groups != nil {
		return groups[side]
	}
	return nil
}

// Groups returns every side of every split.
func (t *Table) Groups() []*fleet.Group {
	return slices.Concat(slices.Collect(maps.Values(t.splits))...)
}

// Hosts returns the hosts of every group.
func (t *Table) Hosts() []*fleet.Host {
	var all []*fleet.Host
	for _, g := range t.Groups() {
		all = slices.AppendSeq(all, maps.Values(g.Hosts))
	}
	return all
}

// HostsNamed returns a host as each group has it.
func (t *Table) HostsNamed(name string) (hosts []*fleet.Host) {
	for _, g := range t.Groups() {
		if host := g.Hosts[name]; host != nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// HostsOf returns the hosts that a series of one side describes.
func (t *Table) HostsOf(side int, labels plan.Labels) []*fleet.Host {
	name := labels[t.plan.HostLabel]
	if g := t.Group(side, labels[t.plan.Split]); g != nil {
		host := Entry(&g.Hosts, name)
		host.Name = name
		return []*fleet.Host{host}
	}
	var found []*fleet.Host
	for split := range t.splits {
		if host := t.Group(side, split).Hosts[name]; host != nil && !labels.Has(t.plan.Split) {
			found = append(found, host) // the metric lacks the split's label
		}
	}
	return found
}

// Timing returns the place for a series of one route, or nil if its split is not being compared.
func (t *Table) Timing(side int, labels plan.Labels, m fleet.Measure) *fleet.Timing {
	g, name := t.Group(side, labels[t.plan.Split]), t.plan.Route(labels)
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

// Timings returns that place and, if a label for the status is named, the place for that status too.
func (t *Table) Timings(side int, labels plan.Labels, m fleet.Measure, status string) []*fleet.Timing {
	whole := t.Timing(side, labels, m)
	switch {
	case whole == nil:
		return nil
	case status == "":
		return []*fleet.Timing{whole}
	}
	part := Entry(&whole.ByStatus, labels[status])
	if part.Count == nil {
		part.Count, part.Sum = &fleet.Series{}, &fleet.Series{}
	}
	return []*fleet.Timing{whole, part}
}

// LacksSums reports whether a host of a side had a count without its sum in some steps.
func (t *Table) LacksSums(side int, steps fleet.Span) bool {
	for split := range t.splits {
		for _, host := range t.Group(side, split).Hosts {
			if _, _, lacks := host.Signals[fleet.SumsMissing].Last(steps.From, steps.To); lacks {
				return true
			}
		}
	}
	return false
}

// MayLackSums reports whether a host is known to lack sums in some steps, or has requests in one and not their time.
func (t *Table) MayLackSums(steps fleet.Span) bool {
	return slices.ContainsFunc(t.Hosts(), func(host *fleet.Host) bool {
		total, ruby := host.Signals[fleet.TotalSeconds], host.Signals[fleet.RubySeconds]
		for step := steps.From; step < steps.To; step++ {
			timed := total.Has(step) && (ruby.Empty() || ruby.Has(step))
			if host.Signals[fleet.SumsMissing].Has(step) || host.Signals[fleet.Requests].Has(step) && !timed {
				return true
			}
		}
		return false
	})
}

// Add sums a reply into a series, since several may describe one thing: le="1"
// and le="1.0" both occur across an upgrade of Prometheus.
func (t *Table) Add(into *fleet.Series, found promapi.Series, scale float64) {
	if n := len(found.Points); n > 0 {
		into.Reserve(t.plan.StepOf(found.Points[0].Time), t.plan.StepOf(found.Points[n-1].Time)+1)
	}
	for _, point := range found.Points {
		Accumulate(into, t.plan.StepOf(point.Time), point.Value*scale)
	}
}

// AddToHosts adds a reply to a signal of the hosts that it describes.
func (t *Table) AddToHosts(side int, found promapi.Series, signal fleet.Signal, scale float64) {
	for _, host := range t.HostsOf(side, found.Labels) {
		t.Add(Entry(&host.Signals, signal), found, scale)
	}
}

// Accumulate adds a value to one step.
func Accumulate(into *fleet.Series, step int64, value float64) {
	if into.Has(step) {
		value += into.At(step)
	}
	into.Set(step, value)
}

// Entry returns a map's value for a key, making the map and the value if need be.
func Entry[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

// Clear removes some steps from the series of one round, and drops whatever is then empty.
func (t *Table) Clear(round Round, steps fleet.Span) {
	if t.unmasked != nil {
		t.unmasked.Clear(round, steps)
	}
	rounds := map[fleet.Signal]Round{} // HostRound for the rest
	for _, s := range t.plan.Signals {
		if s.NeedsHosts() {
			rounds[fleet.Signal(s.Key)] = RouteRound
		}
	}
	gone := func(s *fleet.Series) bool {
		s.Clear(steps.From, steps.To)
		return s.Empty()
	}
	signalGone := func(signal fleet.Signal, s *fleet.Series) bool { return rounds[signal] == round && gone(s) }
	crashesGone := func(_ string, s *fleet.Series) bool { return round == RouteRound && gone(s) }
	factGone := func(fact fleet.Fact, s *fleet.Series) bool { return signalGone(fleet.Signal(fact.Name), s) }
	for _, g := range t.Groups() {
		maps.DeleteFunc(g.Hosts, func(_ string, host *fleet.Host) bool {
			maps.DeleteFunc(host.Signals, signalGone)
			maps.DeleteFunc(host.Crashes, crashesGone)
			maps.DeleteFunc(host.UnlabelledCrashes, crashesGone)
			maps.DeleteFunc(host.Processes, func(_ string, process *fleet.Process) bool {
				maps.DeleteFunc(process.Signals, signalGone)
				maps.DeleteFunc(process.Facts, factGone)
				return len(process.Signals)+len(process.Facts) == 0
			})
			maps.DeleteFunc(host.Containers, func(_ string, c *fleet.Container) bool {
				unused, unlimited := signalGone(fleet.HostMemory, c.Memory), signalGone(fleet.MemoryLimit, c.Limit)
				return (unused || unlimited) && c.Memory.Empty() && c.Limit.Empty()
			})
			crashes := len(host.Crashes) + len(host.UnlabelledCrashes)
			return len(host.Signals)+len(host.Processes)+len(host.Containers)+crashes == 0
		})
		if round == HostRound {
			if g.Unread != nil && gone(g.Unread) {
				g.Unread = nil
			}
			maps.DeleteFunc(g.Revisions, func(_ fleet.Revision, s *fleet.Series) bool { return gone(s) })
			maps.DeleteFunc(g.Responses, func(_ string, r *fleet.RouteResponses) bool {
				maps.DeleteFunc(r.ByStatus, func(_ string, s *fleet.Series) bool { return gone(s) })
				gone(r.FailingHosts)
				return gone(r.Errors) && len(r.ByStatus) == 0
			})
			continue
		}
		maps.DeleteFunc(g.Extras, func(_ string, s *fleet.Series) bool { return gone(s) })
		maps.DeleteFunc(g.Routes, func(_ string, route fleet.Route) bool {
			maps.DeleteFunc(route, func(_ fleet.Measure, timing *fleet.Timing) bool {
				timing.Buckets = slices.DeleteFunc(timing.Buckets, func(b fleet.Bucket) bool { return gone(b.Count) })
				maps.DeleteFunc(timing.Quantiles, func(_ float64, s *fleet.Series) bool { return gone(s) })
				maps.DeleteFunc(timing.ByStatus, func(_ string, part *fleet.Timing) bool {
					gone(part.Sum)
					return gone(part.Count)
				})
				gone(timing.Sum)
				return gone(timing.Count) && len(timing.Buckets) == 0
			})
			return len(route) == 0
		})
	}
	maps.DeleteFunc(t.aliases, func(_ string, a *Alias) bool { return round == HostRound && gone(a.seen) })
}
