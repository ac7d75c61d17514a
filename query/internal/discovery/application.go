package discovery

import (
	"maps"
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// application is the targets that one program runs on, seen through one family.
type application struct {
	*plan.Family
	scope      promql.Matchers // its series and no other application's
	notForeign promql.Matchers // leaves out other programs that share its labels
	copies     []string        // the applications that were left out as second copies of it
	hostLabel  string
	collected  bool // its hosts report through a collector
	targets    targets
	down       targets // those that failed their last scrape
	broken     brokenExporters
	routes     []route // busiest first
	groupings  []*grouping
	infoJoins  map[string]plan.Join // how each info metric finds its targets
}

type route struct {
	labels    plan.Labels
	perSecond float64
	busy      float64 // the seconds that its requests take, in a second
}

// target is one label set of an application, less the labels that vary by request.
type target struct {
	labels    plan.Labels
	perSecond float64
	seen      presence
	born      float64             // when it was first seen, in points of the grid
	info      map[string]presence // when each info selector matched it, by the selector's text
	jit       jitHistory
	runs      map[string]presence // when it said what of its Ruby and its JIT
}

type targets []*target

func (ts targets) labels() []plan.Labels {
	sets := make([]plan.Labels, len(ts))
	for i, t := range ts {
		sets[i] = t.labels
	}
	return sets
}

func (ts targets) labelNames() []string {
	all := plan.Labels{}
	for _, t := range ts {
		maps.Copy(all, t.labels)
	}
	return slices.Sorted(maps.Keys(all))
}

func (ts targets) values(label string) []string { return plan.Values(ts.labels(), label) }

func (ts targets) current() targets { return where(ts, func(t *target) bool { return t.seen.now() }) }

func (ts targets) have(label string) bool {
	return slices.ContainsFunc(ts, func(t *target) bool { return t.labels.Has(label) })
}

func (a *application) hosts() []string { return a.targets.values(a.hostLabel) }

func (a *application) variesByRequest(label string) bool {
	return slices.Contains(a.RequestLabels(), label)
}

// identity matches the application's values of the labels that tell applications apart.
func (a *application) identity(all []*application) promql.Matchers {
	var matchers promql.Matchers
	for _, name := range applicationLabels {
		if slices.ContainsFunc(all, func(b *application) bool { return b.Total == a.Total && b.targets.have(name) }) {
			matchers = append(matchers, promql.OneOf(name, a.targets.values(name)...)...)
		}
	}
	return append(matchers, a.notForeign...)
}

func (a *application) name() string {
	var parts []string
	for _, label := range applicationLabels {
		shortest := slices.MinFunc(a.targets.values(label), func(a, b string) int { return len(a) - len(b) })
		if shortest != "" && !slices.Contains(parts, shortest) && len(parts) < 3 {
			parts = append(parts, shortest)
		}
	}
	return strings.TrimSpace(format.Plain(strings.Join(parts, "/")) + " (" + a.Profile.Name + ")")
}

// busiest matches so many of the busiest routes.
func (a *application) busiest(n int) promql.Matchers {
	var routes []plan.Labels
	for _, r := range a.routes[:min(n, len(a.routes))] {
		routes = append(routes, r.labels)
	}
	return a.MatchRoutes(routes)
}
