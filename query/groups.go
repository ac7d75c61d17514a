package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/query/internal/promql"
)

// maxGroups is the most values that a label can have and still be taken for a group label.
const maxGroups = 16

// grouping is a label that could separate the groups, with a selector for each value.
type grouping struct {
	metric, label string // metric is "" for a label of the request metrics
	options       map[string]promql.Selector
}

// group is the targets that a selector picks.
type group struct {
	promql.Selector
	name    string
	targets []*target
	seen    presence
}

func (a *application) grouping(metric, label string) *grouping {
	for _, g := range a.groupings {
		if g.metric == metric && g.label == label {
			return g
		}
	}
	g := &grouping{metric, label, map[string]promql.Selector{}}
	a.groupings = append(a.groupings, g)
	return g
}

func (a *application) addValue(base promql.Selector, label, value string) promql.Selector {
	base.Matchers = slices.Concat(base.Matchers, promql.OneOf(label, value))
	a.grouping(base.Metric, label).options[value] = base
	return base
}

// addSwitch adds one position of a gauge that is 0 or 1.
func (a *application) addSwitch(base promql.Selector, position float64) promql.Selector {
	base.Equals = &position
	a.grouping(base.Metric, base.Metric).options[promql.Number(position)] = base
	return base
}

func (a *application) addLabelGroupings() {
	names := map[string]bool{}
	for _, t := range a.targets {
		for name := range t.labels {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, value := range values(a.targets, name) {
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
	if s.Matchers.Keep(func(label string) bool { return !slices.Contains(a.requestLabels(), label) }).Match(t.labels) {
		return t.seen
	}
	return nil
}

// group collects a selector's targets. One that an info metric also puts in the
// rival group, as a master without the JIT beside workers with it, counts there.
func (a *application) group(s promql.Selector, rival *promql.Selector) group {
	g := group{Selector: s, name: groupName(s)}
	for _, t := range a.targets {
		seen := a.when(t, s)
		if rival != nil && rival.Metric != "" && s.Metric != "" {
			seen = seen.except(a.when(t, *rival))
		}
		if seen.last() >= 0 {
			g.targets, g.seen = append(g.targets, t), g.seen.or(seen)
		}
	}
	return g
}

// groups returns a grouping's groups, or none if it does not divide the application.
func (a *application) groups(g *grouping) []group {
	perHost := g.label == a.hostLabel || slices.Contains(hostLabels, underscored(g.label))
	if n := len(g.options); n < 2 || n > maxGroups || perHost && n > 2 {
		return nil
	}
	var groups []group
	for _, value := range slices.Sorted(maps.Keys(g.options)) {
		if found := a.group(g.options[value], nil); len(found.targets) > 0 {
			groups = append(groups, found)
		}
	}
	return groups
}

// said returns the label and the value that a selector is mostly about.
func said(s promql.Selector) (label, value string) {
	if s.Equals != nil {
		return s.Metric, promql.Number(*s.Equals)
	}
	if len(s.Matchers) == 0 {
		return s.Metric, "1"
	}
	last := s.Matchers[len(s.Matchers)-1]
	if last.Type == labels.MatchNotEqual || last.Type == labels.MatchNotRegexp {
		return last.Name, "not " + last.Value
	}
	return last.Name, last.Value
}

func groupName(s promql.Selector) string {
	if s.Metric == "" && len(s.Matchers) > 1 {
		var parts []string
		for _, matcher := range s.Matchers {
			parts = append(parts, groupName(promql.Selector{Matchers: promql.Matchers{matcher}}))
		}
		return strings.Join(parts, ",")
	}
	label, value := said(s)
	switch {
	case s.Equals != nil && hasAny(words(label), jitWords) && (value == "0" || value == "1"):
		return map[string]string{"0": "jit-off", "1": "jit-on"}[value]
	case value == "":
		return "no-" + label
	case len(value) == 1 || slices.Contains(affirmations, value) || slices.Contains(negations, value):
		return label + "=" + value
	}
	return value
}

func (g group) claims(wanted []string) bool {
	if label, value := said(g.Selector); claims(label, value, wanted) {
		return true
	}
	return g.Metric == "" && slices.ContainsFunc(g.Matchers, func(m *labels.Matcher) bool {
		return m.Type == labels.MatchEqual && claims(m.Name, m.Value, wanted)
	})
}

// current returns the targets that were there when the group last was.
func (g group) current() []*target {
	return slices.DeleteFunc(slices.Clone(g.targets), func(t *target) bool { return !t.seen.at(g.seen.last()) })
}

// jitShare returns the part of the group's targets that run a JIT.
func (g group) jitShare() float64 {
	targets := g.current()
	all := len(targets)
	return float64(len(slices.DeleteFunc(targets, func(t *target) bool { return !t.jit.running() }))) / float64(all)
}

func (g group) perSecond() float64 {
	var sum float64
	for _, t := range g.current() {
		sum += t.perSecond
	}
	return sum
}

// pairing is a proposal of what to compare.
type pairing struct {
	app                 *application
	baseline, candidate group
	others              []group // further possible baselines
	evidence            int
}

// proposals returns the pairings for which there is evidence, the likeliest first.
// A name outweighs JIT metrics, so that a JIT on the wrong side is reported and
// not quietly taken for the candidate.
func (a *application) proposals() []pairing {
	var found []pairing
	for _, g := range a.groupings {
		groups := a.groups(g)
		for _, candidate := range groups {
			p, ok := a.withBaseline(candidate, groups)
			if !ok {
				continue
			}
			named := candidate.claims(candidateWords) && !p.baseline.claims(candidateWords)
			measured := candidate.jitShare() == 1 && p.baseline.jitShare() == 0
			if named || measured && !p.baseline.claims(candidateWords) {
				live := candidate.seen.last() == len(candidate.seen)-1
				p.evidence = weigh(named, 8) + weigh(measured, 4) + weigh(g.metric == "", 5) + weigh(live, 2)
				found = append(found, p)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b pairing) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(len(a.others), len(b.others)), a.awkwardness()-b.awkwardness())
	})
	return found
}

// awkwardness breaks ties between labels that make the same groups.
func (p pairing) awkwardness() int {
	label, _ := said(p.candidate.Selector)
	return weigh(label == p.app.hostLabel || slices.Contains(hostLabels, label), 1000) + len(p.candidate.String())
}

func weigh(holds bool, weight int) int {
	if holds {
		return weight
	}
	return 0
}

// withBaseline pairs a candidate with the likeliest of the groups that ran beside it.
func (a *application) withBaseline(candidate group, groups []group) (pairing, bool) {
	var rivals []group
	for _, g := range groups {
		if g = a.group(g.Selector, &candidate.Selector); g.String() != candidate.String() && ranTogether(g.seen, candidate.seen) {
			rivals = append(rivals, g)
		}
	}
	likelihood := func(g group) int {
		_, value := said(g.Selector)
		return weigh(!g.claims(candidateWords), 16) + weigh(g.seen.last() == len(g.seen)-1, 8) + weigh(g.jitShare() == 0, 4) +
			weigh(soundsLikeBaseline(value), 2) + weigh(stem(g.name) == stem(candidate.name), 1)
	}
	slices.SortStableFunc(rivals, func(a, b group) int {
		return cmp.Or(likelihood(b)-likelihood(a), len(b.current())-len(a.current()), len(a.name)-len(b.name))
	})
	if len(rivals) == 0 {
		return pairing{}, false
	}
	return pairing{app: a, baseline: rivals[0], candidate: candidate, others: rivals[1:]}, true
}

// ranTogether tells an experiment from a rolling deploy, in which the old and the
// new overlap briefly and the old then goes for good.
func ranTogether(baseline, candidate presence) bool {
	both, now := baseline.and(candidate), len(baseline)-1
	points := len(slices.DeleteFunc(slices.Clone(both), func(there bool) bool { return !there }))
	return both.at(now) || points >= 3 && baseline.last() >= now-6 || points > 0 && baseline.at(now)
}

// rivalOf reports whether q is as likely as p and yet a different experiment.
func (p pairing) rivalOf(q pairing) bool {
	return p.evidence == q.evidence && !slices.Equal(p.candidate.current(), q.candidate.current())
}

// began returns the history point at which the experiment started. Only an hour
// without the candidate ends an earlier run, so that a crash cannot reset the window.
func (p pairing) began() int {
	start, absent := p.baseline.seen.and(p.candidate.seen).last(), 0
	for i := start; i >= 0 && absent < 6; i-- {
		switch baseline, candidate := p.baseline.seen.at(i), p.candidate.seen.at(i); {
		case baseline && candidate:
			start, absent = i, 0
		case baseline || candidate:
			absent++
		}
	}
	return start
}
