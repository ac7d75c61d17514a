package query

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// join maps the labels of another metric to the application's labels that name
// the same thing. Between exporters the ports of an address differ, so unless
// the join is within one target they are ignored.
type join map[string]string

// sameTarget joins the metrics that one scrape brings.
func (a *application) sameTarget() join {
	j := join{a.hostLabel: a.hostLabel}
	if a.hasLabel("job") {
		j["job"] = "job"
	}
	return j
}

// joinsOf returns the ways in which a profile's metrics could find the application's hosts.
func (a *application) joinsOf(p *profile.Profile) []join {
	if len(p.Join) == 0 {
		return []join{a.sameTarget()}
	}
	var ways []join
	for _, way := range p.Join {
		if !slices.ContainsFunc(slices.Collect(maps.Values(way)), func(ours string) bool { return !a.hasLabel(ours) }) {
			ways = append(ways, way)
		}
	}
	return ways
}

func (j join) theirs() []string { return slices.Sorted(maps.Keys(j)) }

func (j join) ours() []string {
	names := j.theirs()
	for i, name := range names {
		names[i] = j[name]
	}
	return names
}

func (j join) theirKey(labels map[string]string) string { return j.key(j.theirs(), labels) }
func (j join) ourKey(labels map[string]string) string   { return j.key(j.ours(), labels) }

func (j join) key(names []string, labels map[string]string) string {
	for i, name := range names {
		names[i] = j.value(labels[name])
	}
	return strings.Join(names, "\xff")
}

func (j join) value(text string) string {
	if _, sameTarget := j["job"]; !sameTarget {
		if host, _, err := net.SplitHostPort(text); err == nil {
			return strings.TrimSuffix(net.JoinHostPort(host, ""), ":")
		}
	}
	return text
}

// near matches the other metric's series for the given hosts, and perhaps a few more.
func (j join) near(hosts []map[string]string) promql.Matchers {
	var matchers promql.Matchers
	for _, theirs := range j.theirs() {
		all := make([]string, len(hosts))
		for i, labels := range hosts {
			all[i] = j.value(labels[j[theirs]])
		}
		matchers = append(matchers, promql.Around(theirs, all)...)
	}
	return matchers
}

// asOurs renames the labels of an expression on the other metric.
func (j join) asOurs(expr string) string {
	for _, theirs := range j.theirs() {
		if ours := j[theirs]; ours != theirs {
			expr = fmt.Sprintf(`label_replace(%s, %q, "$1", %q, "(.*)")`, expr, ours, theirs)
		}
	}
	return expr
}
