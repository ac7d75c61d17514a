package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// bindings are the metrics that were found to hold each measure of an application.
type bindings struct {
	timings   map[fleet.Measure]timing
	responses labelSet // a sample of the response counter; nil if there is none
	signals   []signal
}

// labelSet is the labels of one series, as an example of its metric's.
type labelSet map[string]string

func (l labelSet) has(name string) bool { return l[name] != "" }

// timing holds the forms in which one time is exported. A zero timer is absent.
type timing struct {
	mean, buckets, quantiles timer
	minus                    []timer  // when it is derived from total time
	totals                   []timer  // when it is counted by process and not by request
	example                  labelSet // of the totals
	match                    promql.Matchers
}

// signal is a profile's source with its names as the server spells them.
type signal struct {
	profile.Source
	key     profile.Key
	from    *profile.Profile
	join    join
	example labelSet
}

func (s signal) outside() bool { return len(s.from.Join) > 0 }

// profilesFor returns all profiles, with the application's ahead of its equals.
func (d *discovery) profilesFor(app *application) []*profile.Profile {
	all := slices.DeleteFunc(slices.Clone(d.profiles), func(p *profile.Profile) bool { return p == app.profile })
	at := slices.IndexFunc(all, func(p *profile.Profile) bool { return p.Priority <= app.profile.Priority })
	if at < 0 || d.ProfileText != "" && d.chosen != nil {
		at = 0
	}
	return slices.Insert(all, at, app.profile)
}

// processes matches those of a profile's processes that do the workload.
func (d *discovery) processes(p *profile.Profile) promql.Matchers {
	if d.Workload == "jobs" {
		return p.Process.Jobs
	}
	return p.Process.Web
}

// candidates lists the ways in which one profile could supply a signal.
func (d *discovery) candidates(app *application, p *profile.Profile, key profile.Key) []signal {
	prefixes := []string{p.Prefix}
	if p.Prefix == profile.AnyPrefix {
		// Not any name with the right ending: collector_rss is no application's rss.
		prefixes = slices.Concat([]string{app.prefix, ""}, d.prefixes)
		if w := p.Web; w != nil && w.Responses.Metric != "" {
			prefixes = append(prefixes, d.names.prefixes(p, w.Responses.Metric)...)
		}
	}
	var found []signal
	for _, source := range p.Signals[key] {
		for i, prefix := range prefixes {
			if slices.Index(prefixes, prefix) < i || !d.names.has(prefix+cmp.Or(source.Witness, source.Metric)) {
				continue
			}
			s := source
			for _, name := range []*string{&s.Metric, &s.Minus, &s.Per, &s.Witness} {
				if *name != "" {
					*name = prefix + *name
				}
			}
			s.Match, s.Label = slices.Concat(s.Match, d.processes(p)), app.spell(s.Label)
			for _, way := range app.joinsOf(p) {
				found = append(found, signal{Source: s, key: key, from: p, join: way})
			}
		}
	}
	return found
}

// recently is how far back a metric is looked for.
const recently = time.Hour

// bind asks which of the known metrics the application's hosts really have.
func (p *plan) bind(ctx context.Context) error {
	var s survey
	b := bindings{timings: map[fleet.Measure]timing{}}
	for _, m := range fleet.Measures {
		p.askTiming(&s, m, b.timings)
	}
	if r := p.app.workload.Responses; len(r.Errors) > 0 || r.Failures != "" {
		if r.Metric == "" {
			b.responses = labelSet{}
		} else if name := p.app.metric(r.Metric); p.names.has(name) {
			// An exporter that leaves the status empty must not pass for one with no errors.
			p.askExample(&s, name, promql.Present(r.Errors.Rename(p.app.spell).Names()...), func(l labelSet) { b.responses = l })
		}
	}
	var offers []offer
	for _, key := range profile.Keys {
		for _, from := range p.profilesFor(p.app) {
			for _, candidate := range p.candidates(p.app, from, key) {
				p.askSignal(&s, candidate, &offers)
			}
		}
	}
	if err := s.run(ctx, p.client, instant(p.at)); err != nil {
		return err
	}
	b.choose(offers)
	if ruby := b.timings[fleet.RubyTime]; len(ruby.minus) > 0 && ruby.mean.name == "" {
		ruby.mean = b.timings[fleet.TotalTime].mean
		b.timings[fleet.RubyTime] = ruby
	}
	p.bindings = b
	return nil
}

// someHosts matches a few hosts of each side, which is enough to see what is exported.
func (p *plan) someHosts() promql.Matchers {
	var sets []map[string]string
	for _, side := range p.sides {
		current := side.current()
		for _, t := range current[:min(len(current), 3)] {
			sets = append(sets, t.labels)
		}
	}
	return p.app.sameTarget().near(sets)
}

func (p *plan) askExample(s *survey, metric string, match promql.Matchers, found func(labelSet)) {
	s.ask("topk(1, "+promql.Over("count_over_time", promql.Series(metric, match, p.someHosts()), recently)+")", func(series []promapi.Series) {
		if len(series) > 0 {
			found(series[0].Labels)
		}
	})
}

func (p *plan) askTiming(s *survey, m fleet.Measure, into map[fleet.Measure]timing) {
	described := p.app.workload.Timing(m)
	// Queue and GC times often have no route, and so cannot be held to the route's labels.
	var match promql.Matchers
	if m == fleet.TotalTime || m == fleet.RubyTime {
		match = p.app.own()
	}
	ask := func(metric string, also promql.Matchers, use func(*timing)) {
		if !p.names.has(metric) {
			return
		}
		p.askExample(s, metric, slices.Concat(match, also), func(example labelSet) {
			if t := into[m]; p.tellsSidesApart(example) {
				use(&t)
				t.match, t.example = match, example
				into[m] = t
			}
		})
	}
	for _, listed := range described.Metrics {
		name := p.app.metric(listed)
		classic, native := newTimer(name, false, described), newTimer(name, true, described)
		ask(name+"_count", nil, func(t *timing) { t.mean = cmp.Or(t.mean, classic) })
		ask(name+"_bucket", promql.OneOf("le", "+Inf"), func(t *timing) { t.buckets = cmp.Or(t.buckets, classic) })
		ask(name, promql.Present("quantile"), func(t *timing) { t.quantiles = cmp.Or(t.quantiles, classic) })
		ask(name, promql.OneOf("quantile", ""), func(t *timing) { t.mean, t.buckets = cmp.Or(t.mean, native), cmp.Or(t.buckets, native) })
	}
	for _, listed := range described.Minus {
		part := newTimer(p.app.metric(listed), p.app.total.native, described)
		ask(part.stored("sum"), nil, func(t *timing) { t.minus = append(t.minus, part) })
	}
	for _, listed := range described.Totals {
		total := newTimer(p.app.metric(listed), false, described)
		ask(total.name, p.processes(p.app.profile), func(t *timing) { t.totals = append(t.totals, total) })
	}
	if m == fleet.TotalTime {
		into[m] = timing{mean: p.app.total, match: match}
	}
}

// tellsSidesApart reports whether a metric's series can be told apart by group.
// They cannot if one host serves both groups and the metric lacks their label.
func (p *plan) tellsSidesApart(example labelSet) bool {
	if len(p.sides) == 1 || p.sides[0].Metric != "" || slices.ContainsFunc(p.sides[0].Matchers.Names(), example.has) {
		return true
	}
	hosts := values(p.sides[0].current(), p.app.hostLabel)
	return !hasAny(values(p.sides[1].current(), p.app.hostLabel), hosts)
}

// offer is a signal that some of the hosts have.
type offer struct {
	signal
	everySide bool
}

func (p *plan) askSignal(s *survey, candidate signal, offers *[]offer) {
	var hosts []map[string]string
	sides := map[string][]int{} // by join key
	for i, side := range p.sides {
		for _, t := range side.targets {
			key := candidate.join.ourKey(t.labels)
			hosts, sides[key] = append(hosts, t.labels), append(sides[key], i)
		}
	}
	match := slices.Concat(candidate.Match, candidate.join.near(hosts))
	if candidate.key.IsFact() {
		match = append(match, promql.Present(candidate.Label)...)
	}
	expr := promql.Over("count_over_time", promql.Series(cmp.Or(candidate.Witness, candidate.Metric), match), recently)
	s.ask(promql.By("topk", candidate.join.theirs(), "1, "+expr), func(found []promapi.Series) {
		covered := map[int]bool{}
		for _, series := range found {
			for _, side := range sides[candidate.join.theirKey(series.Labels)] {
				covered[side], candidate.example = true, series.Labels
			}
		}
		if len(covered) > 0 && p.tellsSidesApart(candidate.example) {
			*offers = append(*offers, offer{candidate, len(covered) == len(p.sides)})
		}
	})
}

// choose binds the best offer of each signal. Memory and CPU compare only like with
// like, so there a lesser metric of both sides beats a better one of one side.
func (b *bindings) choose(offers []offer) {
	for _, o := range offers {
		rivals := []fleet.Signal{fleet.PSS, fleet.RSS, fleet.HostMemory}
		if o.isCPU() {
			rivals = []fleet.Signal{fleet.CPU, fleet.HostCPU}
		}
		competes := func(o offer) bool { return slices.Contains(rivals, fleet.Signal(o.key)) }
		outdone := !o.everySide && competes(o) && slices.ContainsFunc(offers, func(other offer) bool { return other.everySide && competes(other) })
		if !outdone && b.wants(o.signal) {
			b.signals = append(b.signals, o.signal)
		}
	}
}

// wants reports whether a signal adds anything to those already bound.
func (b *bindings) wants(s signal) bool {
	has := func(signals ...fleet.Signal) bool {
		return slices.ContainsFunc(b.signals, func(bound signal) bool { return slices.Contains(signals, fleet.Signal(bound.key)) })
	}
	switch key := fleet.Signal(s.key); {
	case s.key == fleet.CrashesKey:
		return !slices.ContainsFunc(b.signals, func(bound signal) bool {
			return bound.key == s.key && bound.Metric == s.Metric && bound.Cause == s.Cause
		})
	case has(key), key == fleet.RSS && has(fleet.PSS), key == fleet.HostCPU && has(fleet.CPU):
		return false
	case s.from.Fallback && key == fleet.HostMemory:
		return !has(fleet.PSS, fleet.RSS)
	case s.from.Fallback && key == fleet.MemoryLimit:
		return slices.ContainsFunc(b.signals, func(bound signal) bool { return bound.from == s.from })
	}
	return true
}
