package query

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// catalog is the names of the metrics on a server, sorted.
type catalog []string

func (c catalog) has(name string) bool {
	_, found := slices.BinarySearch(c, name)
	return found
}

func underscored(name string) string { return strings.ReplaceAll(name, ".", "_") }

// family is a profile's workload as one server spells it.
type family struct {
	profile  *profile.Profile
	workload *profile.Workload
	prefix   string
	dotted   bool  // names keep the dots of OpenTelemetry
	total    timer // the metric by which it was found
}

// timer is a summary or a histogram.
type timer struct {
	name   string
	native bool
	scale  float64 // to seconds
}

// families lists every way in which a workload's total time could be on the server.
func (c catalog) families(p *profile.Profile, w *profile.Workload) []*family {
	var found []*family
	for _, native := range []bool{false, true} {
		for _, listed := range w.TotalTime.Metrics {
			for _, metric := range slices.Compact([]string{listed, underscored(listed)}) {
				for _, prefix := range c.prefixes(p, timer{name: metric, native: native}.stored("count")) {
					// A bare name beside _count and no buckets is a summary's.
					if name := prefix + metric; !native || !c.has(name+"_count") || c.has(name+"_bucket") {
						found = append(found, &family{p, w, prefix, strings.Contains(metric, "."), newTimer(name, native, w.TotalTime)})
					}
				}
			}
		}
	}
	return found
}

// prefixes returns those of the profile's prefixes under which a name exists.
func (c catalog) prefixes(p *profile.Profile, name string) []string {
	if p.Prefix != profile.AnyPrefix {
		if c.has(p.Prefix + name) {
			return []string{p.Prefix}
		}
		return nil
	}
	var found []string
	for _, metric := range c {
		if prefix, ok := strings.CutSuffix(metric, name); ok {
			found = append(found, prefix)
		}
	}
	return found
}

func newTimer(name string, native bool, t profile.Timing) timer {
	scale := cmp.Or(float64(t.Unit), 1)
	if strings.HasSuffix(name, "_milliseconds") {
		scale = 1e-3
	} else if strings.HasSuffix(name, "_seconds") {
		scale = 1
	}
	return timer{name, native, scale}
}

// read applies a range function to the timer's "count" or "sum".
func (t timer) read(part, function string, window time.Duration, matchers ...promql.Matchers) string {
	if t.native {
		return "histogram_" + part + "(" + promql.Over(function, promql.Series(t.name, matchers...), window) + ")"
	}
	return promql.Over(function, t.counter(part, matchers...), window)
}

// stored returns the name of the metric that holds the timer's "count", "sum" or "bucket".
func (t timer) stored(part string) string {
	if t.native {
		return t.name
	}
	return t.name + "_" + part
}

// counter selects the series of a part.
func (t timer) counter(part string, matchers ...promql.Matchers) string {
	return promql.Series(t.stored(part), matchers...)
}

// spell returns a name from a profile as this server spells it.
func (f *family) spell(name string) string {
	if f.dotted {
		return name
	}
	return underscored(name)
}

func (f *family) spellAll(names []string) []string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = f.spell(name)
	}
	return spelled
}

func (f *family) metric(name string) string { return f.prefix + f.spell(name) }

func (f *family) routeLabels() []string { return f.spellAll(f.workload.Route) }

// requestLabels returns the labels that vary within a host.
func (f *family) requestLabels() []string {
	return append(f.routeLabels(), f.spellAll(f.workload.RequestLabels)...)
}

// own matches this exporter's series, and not those of another with the same name.
func (f *family) own() promql.Matchers {
	return slices.Concat(f.workload.Match, promql.Present(f.workload.Require...)).Rename(f.spell)
}

// route names the route of a series, or returns "" if it has none.
func (f *family) route(labels map[string]string) string {
	var parts []string
	for _, name := range f.workload.Route {
		if value := labels[f.spell(name)]; value != "" {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "#")
}
