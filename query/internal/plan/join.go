package plan

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"jitdash/query/internal/promql"
)

// Labels are the labels of one series.
type Labels map[string]string

// Has reports whether a label has a value.
func (l Labels) Has(name string) bool { return l[name] != "" }

// Key is equal for equal labels.
func (l Labels) Key() string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		key.WriteString(name + "\xff" + l[name] + "\xff")
	}
	return key.String()
}

// Join joins the values of those of the named labels that are present.
func (l Labels) Join(names []string, separator string) string {
	var parts []string
	for _, name := range names {
		if l.Has(name) {
			parts = append(parts, l[name])
		}
	}
	return strings.Join(parts, separator)
}

// Values returns the sorted values that a label takes, "" among them if it is ever absent.
func Values(sets []Labels, name string) []string {
	all := make([]string, len(sets))
	for i, labels := range sets {
		all[i] = labels[name]
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Join maps the labels of another metric ("theirs") to the application's labels
// that name the same thing ("ours").
type Join map[string]string

// SameTarget reports whether the join is between metrics that one scrape brings.
func (j Join) SameTarget() bool { return j["job"] != "" }

// Theirs returns the other metric's labels.
func (j Join) Theirs() []string { return slices.Sorted(maps.Keys(j)) }

// Ours returns the application's labels, in the order of Theirs.
func (j Join) Ours() []string {
	names := j.Theirs()
	for i, name := range names {
		names[i] = j[name]
	}
	return names
}

// TheirKey of a series of the other metric equals OurKey of its host.
func (j Join) TheirKey(labels Labels) string { return j.key(j.Theirs(), labels) }

// OurKey is the counterpart of TheirKey.
func (j Join) OurKey(labels Labels) string { return j.key(j.Ours(), labels) }

func (j Join) key(names []string, labels Labels) string {
	for i, name := range names {
		names[i] = j.comparable(labels[name])
	}
	return strings.Join(names, "\xff")
}

// comparable drops the port of an address, which differs between the exporters of one machine.
func (j Join) comparable(value string) string {
	if host, _, err := net.SplitHostPort(value); err == nil && !j.SameTarget() {
		return strings.TrimSuffix(net.JoinHostPort(host, ""), ":")
	}
	return value
}

// Near matches the other metric's series for the given hosts, and perhaps a few more.
func (j Join) Near(hosts []Labels) promql.Matchers {
	var matchers promql.Matchers
	for _, theirs := range j.Theirs() {
		all := Values(hosts, j[theirs])
		for i := range all {
			all[i] = j.comparable(all[i])
		}
		matchers = append(matchers, promql.Around(theirs, all)...)
	}
	return matchers
}

// AsOurs renames the labels of an expression on the other metric.
func (j Join) AsOurs(expr string) string {
	for _, theirs := range j.Theirs() {
		if ours := j[theirs]; ours != theirs {
			expr = fmt.Sprintf(`label_replace(%s, %q, "$1", %q, "(.*)")`, expr, ours, theirs)
		}
	}
	return expr
}
