package discovery

import (
	"cmp"
	"maps"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/query/internal/promql"
)

// maxGroups is the most values that a label can have and still be taken for a group label.
const maxGroups = 16

// grouping is a label that could separate the groups, with a selector for each value.
type grouping struct {
	metric, label string // metric is "" for a label of the request metrics
	options       map[string]promql.Selector
	byDeployment  bool // the values are the beginnings of pods' names
	namesJIT      bool // the values are kinds of JIT
	tunesJIT      bool // the values are those of one of the JIT's settings
}

// group is the targets that a selector picks.
type group struct {
	promql.Selector
	name    string
	targets targets
	seen    presence
}

func (a *application) grouping(metric, label string) *grouping {
	for _, g := range a.groupings {
		if g.metric == metric && g.label == label {
			return g
		}
	}
	g := &grouping{metric: metric, label: label, options: map[string]promql.Selector{}}
	a.groupings = append(a.groupings, g)
	return g
}

func (a *application) addValue(base promql.Selector, label, value string) promql.Selector {
	base.Matchers = slices.Concat(base.Matchers, promql.OneOf(label, value))
	a.grouping(base.Metric, label).options[value] = base
	return base
}

// addSwitch adds one position of a gauge that has few, such as 0 and 1.
func (a *application) addSwitch(base promql.Selector, position float64) promql.Selector {
	base.Equals = &position
	a.grouping(base.Metric, base.Metric).options[promql.Number(position)] = base
	return base
}

func (a *application) addLabelGroupings() {
	for _, name := range a.targets.labelNames() {
		for _, value := range a.targets.values(name) {
			a.addValue(promql.Selector{}, name, value)
		}
	}
}

// when returns the times at which a target belonged to a selector's group.
// Matchers on labels that vary by request are the server's to apply.
func (a *application) when(t *target, s promql.Selector) presence {
	if s.Metric != "" {
		return t.seen.and(t.info[s.String()])
	}
	if s.Matchers.Keep(func(label string) bool { return !a.variesByRequest(label) }).Match(t.labels) {
		return t.seen
	}
	return nil
}

// group collects a selector's targets. One that an info metric also puts in a
// rival group, as a master without the JIT beside workers with it, counts there.
func (a *application) group(s promql.Selector, rivals ...*promql.Selector) group {
	g := group{Selector: s, name: cmp.Or(groupName(s), s.Bare())}
	for _, t := range a.targets {
		seen := a.when(t, s)
		for _, rival := range rivals {
			if rival != nil && rival.Metric != "" && s.Metric != "" {
				seen = seen.except(a.when(t, *rival))
			}
		}
		if seen.last() >= 0 {
			g.targets, g.seen = append(g.targets, t), g.seen.or(seen)
		}
	}
	return g
}

func (a *application) namesHosts(label string) bool {
	return label == a.hostLabel || slices.Contains(a.ServerNames(hostLabels...), label)
}

// groups returns a grouping's groups, or none if it does not divide the application.
func (a *application) groups(g *grouping) []group {
	if n := len(g.options); n < 2 || n > maxGroups || a.namesHosts(g.label) && !g.byDeployment && n > 2 {
		return nil
	}
	var groups []group
	for _, value := range slices.Sorted(maps.Keys(g.options)) {
		if found := a.group(g.options[value]); len(found.targets) > 0 {
			groups = append(groups, found)
		}
	}
	return groups
}

func (g group) claims(wanted []string) bool {
	if label, value := subject(g.Selector); claims(label, value, wanted) {
		return true
	}
	return g.Metric == "" && slices.ContainsFunc(g.Matchers, func(m *labels.Matcher) bool {
		return m.Type == labels.MatchEqual && claims(m.Name, m.Value, wanted)
	})
}

// current returns the targets that were there when the group last was.
func (g group) current() targets {
	return where(g.targets, func(t *target) bool { return t.seen.at(g.seen.last()) })
}

func (g group) hosts(app *application) []string { return g.current().values(app.hostLabel) }

// jitShare returns the part of the group's targets that run a JIT.
func (g group) jitShare() float64 {
	current := g.current()
	return float64(len(where(current, func(t *target) bool { return t.jit.running() }))) / float64(len(current))
}

func (ts targets) perSecond() (sum float64) {
	for _, t := range ts {
		sum += t.perSecond
	}
	return sum
}

// groupingBy returns the grouping of a label, or nil. A label of the request metrics comes before an info metric's.
func (a *application) groupingBy(label string) *grouping {
	all := where(a.groupings, func(g *grouping) bool { return g.label == label && len(g.options) > 0 })
	if len(all) == 0 {
		return nil
	}
	return all[max(slices.IndexFunc(all, func(g *grouping) bool { return g.byDeployment }), 0)]
}
