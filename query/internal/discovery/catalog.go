package discovery

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// catalog is the names of the metrics on a server, sorted.
type catalog []string

// Has reports whether the server has a metric.
func (c catalog) Has(name string) bool {
	_, found := slices.BinarySearch(c, name)
	return found
}

func underscored(name string) string { return strings.ReplaceAll(name, ".", "_") }

// families lists every way in which a workload's total time could be on the server.
func (c catalog) families(p *profile.Profile, kind profile.Kind) []*plan.Family {
	var found []*plan.Family
	w := p.Workload(kind)
	for _, native := range []bool{false, true} {
		for _, listed := range w.TotalTime.Metrics {
			for _, metric := range slices.Compact([]string{listed, underscored(listed)}) {
				for _, prefix := range c.prefixes(p, plan.Timer{Name: metric, Native: native}.Metric(plan.Count)) {
					// A bare name beside _count and no buckets is a summary's.
					if name := prefix + metric; !native || !c.Has(name+"_count") || c.Has(name+"_bucket") {
						found = append(found, &plan.Family{Profile: p, Kind: kind, Workload: w, Prefix: prefix,
							Dotted: strings.Contains(metric, "."), Total: newTimer(name, native, w.TotalTime)})
					}
				}
			}
		}
	}
	return found
}

// prefixes returns those of the profile's prefixes under which a name exists.
func (c catalog) prefixes(p *profile.Profile, name string) []string {
	var found []string
	for _, metric := range c {
		if prefix, ok := strings.CutSuffix(metric, name); ok && (prefix == p.Prefix || p.Prefix == profile.AnyPrefix) {
			found = append(found, prefix)
		}
	}
	return found
}

func newTimer(name string, native bool, t profile.Timing) plan.Timer {
	scale := cmp.Or(float64(t.Unit), 1)
	if strings.HasSuffix(name, "_milliseconds") {
		scale = 1e-3
	} else if strings.HasSuffix(name, "_seconds") {
		scale = 1
	}
	return plan.Timer{Name: name, Native: native, Scale: scale}
}
