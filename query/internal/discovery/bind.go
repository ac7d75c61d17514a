package discovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// metricWindow is how far back a metric is looked for.
const metricWindow = time.Hour

// binder finds the metric that holds each measure, and writes it into the plan.
type binder struct {
	*plan.Plan
	app      *application
	groups   []group
	metrics  catalog
	survey   batch.Survey
	offers   []offer
	examples map[fleet.Measure][]plan.Labels // of the counts and sums behind each time
}

// offer is a signal that some of the hosts have.
type offer struct {
	plan.Signal
	everySide bool
}

// bind asks which of the known metrics the application's hosts really have.
func (d *discovery) bind(ctx context.Context, p *plan.Plan, pair pairing) error {
	b := &binder{Plan: p, app: pair.app, groups: pair.sides(), metrics: d.metrics}
	b.examples = map[fleet.Measure][]plan.Labels{}
	p.Timings = map[fleet.Measure]plan.Timing{fleet.TotalTime: {Mean: p.Total, Match: p.Own()}}
	for _, m := range fleet.Measures {
		b.askTiming(m)
	}
	b.askResponses()
	for _, key := range profile.Keys {
		for _, from := range d.profilesFor(b.app) {
			for _, s := range d.possibleSignals(b.app, from, key) {
				b.askSignal(s)
			}
		}
	}
	if err := b.survey.Run(ctx, d.api, d.now()); err != nil {
		return err
	}
	b.chooseSignals()
	p.HalfLabels = b.halfLabels()
	p.ByWorker = d.RequiredDesign() == fleet.Workers || b.labelsWorkers(pair)
	if ruby := p.Timings[fleet.RubyTime]; len(ruby.Minus) > 0 {
		ruby.Mean = cmp.Or(ruby.Mean, p.Total)
		p.Timings[fleet.RubyTime] = ruby
		// It is a copy of the total, less each wait, and so can be divided only as they all can.
		all := slices.Concat(b.examples[fleet.TotalTime], b.examples[fleet.RubyTime])
		b.examples[fleet.TotalTime], b.examples[fleet.RubyTime] = all, all
	}
	for _, m := range []fleet.Measure{fleet.TotalTime, fleet.RubyTime} {
		if t, ok := p.Timings[m]; ok {
			t.Status = b.statusOfTimings(b.examples[m])
			p.Timings[m] = t
		}
	}
	return nil
}

// profilesFor returns all profiles, with the application's ahead of its equals, or of all if it is the user's own.
func (d *discovery) profilesFor(app *application) []*profile.Profile {
	others := where(d.profiles, func(p *profile.Profile) bool { return p != app.Profile })
	at := slices.IndexFunc(others, func(p *profile.Profile) bool { return p.Priority <= app.Profile.Priority })
	if at < 0 || d.chosen == d.profiles[0] {
		at = 0
	}
	return slices.Insert(others, at, app.Profile)
}

// possibleSignals lists the ways in which one profile could supply a signal.
func (d *discovery) possibleSignals(app *application, p *profile.Profile, key profile.Key) []plan.Signal {
	prefixes := []string{p.Prefix}
	if p.Prefix == profile.AnyPrefix && len(p.Signals[key]) > 0 {
		// Not any name with the right ending: collector_rss is no application's rss.
		prefixes = slices.Concat([]string{app.Prefix, ""}, d.prefixes)
		if w := p.Web; w != nil && w.Responses.Metric != "" {
			prefixes = append(prefixes, d.metrics.prefixes(p, w.Responses.Metric)...)
		}
	}
	if app.Profile.Proxy && p != app.Profile && len(p.Join) == 0 && !key.Is(fleet.Up) {
		return nil // the processes that a proxy's page describes are its own
	}
	var found []plan.Signal
	for _, source := range p.Signals[key] {
		for i, prefix := range prefixes {
			if slices.Index(prefixes, prefix) < i || !d.metrics.Has(prefix+cmp.Or(source.Witness, source.Metric)) {
				continue
			}
			s := source
			for _, name := range []*string{&s.Metric, &s.Minus, &s.Per, &s.Prefer, &s.Witness} {
				if *name != "" {
					*name = prefix + *name
				}
			}
			s.Match, s.Label = slices.Concat(s.Match, p.Processes(app.Kind)), app.ServerName(s.Label)
			for _, join := range app.joinsOf(p) {
				found = append(found, plan.Signal{Source: s, Key: key, Profile: p, Join: join})
			}
		}
	}
	return found
}

// askExample looks for one series of a metric. A few hosts of each side are enough to see what is exported.
func (b *binder) askExample(metric string, match promql.Matchers, found func(plan.Labels)) {
	if !b.metrics.Has(metric) {
		return
	}
	var few targets
	for _, g := range b.groups {
		current := g.current()
		few = append(few, current[:min(len(current), 3)]...)
	}
	one := func(also promql.Matchers) string {
		series := promql.Series(metric, match, also, b.app.sameTarget().Near(few.labels()))
		return "topk(1, " + promql.Over("count_over_time", series, metricWindow) + ")"
	}
	expr := one(nil)
	// The series from before a comparison began lack its label, and have more samples.
	lacked := func(label string) bool { return slices.Contains(b.app.targets.values(label), "") }
	if late := where(b.groups[len(b.groups)-1].Matchers.Names(), lacked); len(late) > 0 && b.groups[0].Metric == "" {
		expr = "(" + one(promql.Present(late...)) + " or on () " + expr + ")"
	}
	b.survey.AskEach(expr, func(series promapi.Series) { found(series.Labels) })
}

func (b *binder) askTiming(m fleet.Measure) {
	described := b.Workload.Timing(m)
	// Queue and GC times often have no route, and so cannot be held to the route's labels.
	var match promql.Matchers
	if m == fleet.TotalTime || m == fleet.RubyTime {
		match = b.Own()
	}
	ask := func(metric string, also promql.Matchers, use func(*plan.Timing)) {
		b.askExample(metric, slices.Concat(match, also), func(example plan.Labels) {
			t := b.Timings[m]
			if b.tellsSidesApart(example) {
				use(&t)
				t.Match, t.Example = match, example
				b.Timings[m], b.examples[m] = t, append(b.examples[m], example)
			}
		})
	}
	for _, listed := range described.Metrics {
		name := b.Metric(listed)
		classic, native := newTimer(name, false, described), newTimer(name, true, described)
		ask(name+"_count", nil, func(t *plan.Timing) { t.Mean = cmp.Or(t.Mean, classic) })
		ask(name+"_bucket", promql.OneOf("le", "+Inf"), func(t *plan.Timing) { t.Buckets = cmp.Or(t.Buckets, classic) })
		ask(name, promql.Present("quantile"), func(t *plan.Timing) { t.Quantiles = cmp.Or(t.Quantiles, classic) })
		ask(name, promql.OneOf("quantile", ""), func(t *plan.Timing) {
			t.Mean, t.Buckets = cmp.Or(t.Mean, native), cmp.Or(t.Buckets, native)
		})
	}
	for _, listed := range described.Minus {
		wait := newTimer(b.Metric(listed), b.Total.Native, described)
		ask(wait.Metric(plan.Sum), nil, func(t *plan.Timing) { t.Minus = append(t.Minus, wait) })
	}
	for _, listed := range described.Totals {
		total := newTimer(b.Metric(listed), false, described)
		ask(total.Name, b.Profile.Processes(b.Kind), func(t *plan.Timing) { t.Totals = append(t.Totals, total) })
	}
}

// labelsWorkers reports whether one target serves both groups, under a label that the application gave.
// Two targets for one host may well be the same counters.
func (b *binder) labelsWorkers(pair pairing) bool {
	if pair.candidate.Metric != "" || !pair.sharesHosts() {
		return false
	}
	oneTarget := slices.ContainsFunc(b.Signals, func(s plan.Signal) bool { return s.Key.Is(fleet.Up) && s.WholeHost })
	return oneTarget || b.Profile.Name == profile.Probe && slices.Contains(pair.candidate.Matchers.Names(), "jit")
}

// halfLabels returns the labels that tell the groups apart within a host, or none if no host serves two groups.
func (b *binder) halfLabels() []string {
	if b.tellsSidesApart(nil) {
		return nil
	}
	var names []string
	for _, g := range b.groups {
		names = append(names, g.Matchers.Names()...)
	}
	slices.Sort(names)
	return where(slices.Compact(names), func(label string) bool {
		return b.app.variesByRequest(label) || !b.app.targets.determine(b.HostLabel, label)
	})
}

// tellsSidesApart reports whether a metric's series can be told apart by group.
// They cannot if one host serves both groups and the metric lacks their label.
func (b *binder) tellsSidesApart(example plan.Labels) bool {
	baseline := b.groups[0]
	if baseline.Metric != "" || slices.ContainsFunc(baseline.Matchers.Names(), example.Has) {
		return true
	}
	for i, g := range b.groups {
		if slices.ContainsFunc(b.groups[:i], func(other group) bool { return overlap(g.hosts(b.app), other.hosts(b.app)) }) {
			return false
		}
	}
	return true
}

func (b *binder) askSignal(s plan.Signal) {
	var hosts []plan.Labels
	sides := map[string][]int{} // by join key
	for i, g := range b.groups {
		for _, t := range g.targets {
			key := s.Join.OurKey(t.labels)
			hosts, sides[key] = append(hosts, t.labels), append(sides[key], i)
		}
	}
	match := slices.Concat(s.Match, s.Join.Near(hosts))
	if s.Key.IsFact() {
		match = append(match, promql.Present(s.Label)...)
	}
	samples := promql.Over("count_over_time", promql.Series(cmp.Or(s.Witness, s.Metric), match), metricWindow)
	by := s.Join.Theirs()
	if !b.tellsSidesApart(nil) { // a master's series may lack the label that its workers' have
		by = slices.Concat(by, b.groups[0].Matchers.Names())
	}
	b.survey.Ask(promql.By("topk", by, "1, "+samples), func(found []promapi.Series) {
		covered := map[int]bool{}
		for _, series := range found {
			for _, side := range sides[s.Join.TheirKey(series.Labels)] {
				covered[side] = true
				if s.Example == nil || b.tellsSidesApart(series.Labels) {
					s.Example = series.Labels
				}
			}
		}
		// These apply to both halves of a host whose workers are split.
		s.WholeHost = !b.tellsSidesApart(s.Example)
		ofHost := s.Key.Is(fleet.Age, fleet.Generation, fleet.RubyVersion) || s.Key.OfHost() && !s.IsCPU()
		if len(covered) > 0 && (!s.WholeHost || ofHost) {
			b.offers = append(b.offers, offer{s, len(covered) == len(b.groups)})
		}
	})
}

// chooseSignals binds the best offer of each signal. Both sides must have the same metric
// for memory and for CPU, so there a worse metric that both have beats a better one that only one has.
func (b *binder) chooseSignals() {
	isMemory := func(o offer) bool { return !o.WholeHost && o.Key.Is(fleet.PSS, fleet.RSS, fleet.HostMemory) }
	for _, o := range b.offers {
		outdone := !o.everySide && slices.ContainsFunc(b.offers, func(other offer) bool {
			return other.everySide && (isMemory(o) && isMemory(other) || o.IsCPU() && other.IsCPU())
		})
		if !outdone && b.wants(o.Signal) {
			b.Signals = append(b.Signals, o.Signal)
		}
	}
	counters := map[string]bool{}
	for _, s := range b.Signals {
		if s.Key != fleet.CrashesKey {
			continue
		}
		// A counter's first value may be a crash too. One that has a witness appears with each event, and is read so.
		s.FirstValue = true
		if s.Witness == "" {
			b.Signals = append(b.Signals, s)
		}
		s.Key, s.Source = profile.Key(fleet.CrashesCounted), profile.Source{Metric: cmp.Or(s.Witness, s.Metric)}
		s.FirstValue = false
		if !counters[s.Metric] {
			b.Signals, counters[s.Metric] = append(b.Signals, s), true
		}
	}
}

// wants reports whether a signal adds anything to those already bound.
func (b *binder) wants(s plan.Signal) bool {
	has := func(signals ...fleet.Signal) bool {
		return slices.ContainsFunc(b.Signals, func(bound plan.Signal) bool { return bound.Key.Is(signals...) })
	}
	switch key := fleet.Signal(s.Key); {
	case key == fleet.CrashesKey:
		return !slices.ContainsFunc(b.Signals, func(bound plan.Signal) bool {
			return bound.Key == s.Key && bound.Metric == s.Metric && bound.Cause == s.Cause
		})
	case has(key), key == fleet.RSS && has(fleet.PSS), key == fleet.HostCPU && has(fleet.CPU):
		return false
	case s.Profile.Fallback && key == fleet.HostMemory:
		return !has(fleet.PSS, fleet.RSS)
	case s.Profile.Fallback && key == fleet.MemoryLimit:
		return slices.ContainsFunc(b.Signals, func(bound plan.Signal) bool { return bound.Profile == s.Profile })
	case key == fleet.MemoryLimit: // a container's limit does not bound its whole machine
		return !slices.ContainsFunc(b.Signals, func(bound plan.Signal) bool {
			return bound.Key.Is(fleet.HostMemory) && bound.Profile.Fallback
		})
	}
	return true
}
