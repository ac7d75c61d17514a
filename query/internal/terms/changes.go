package terms

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// oneRoute matches the busiest route, and series that have no route.
func (w Writer) oneRoute() promql.Matchers {
	var matchers promql.Matchers
	for _, name := range w.RouteLabels() {
		if w.BusiestRoute != nil {
			matchers = append(matchers, promql.OneOf(name, w.BusiestRoute[name], "")...)
		}
	}
	return matchers
}

// near matches the series that a signal has, or may come to have, for the application's hosts.
func (w Writer) near(s plan.Signal) promql.Matchers {
	if s.External() {
		return s.Join.Near(w.Targets)
	}
	return w.Scope.Keep(w.Targets[0].Has)
}

// SampleCounts returns expressions that count each step's samples in a few series of
// every host: one route of each metric that the verdict rests on, and the guardrails.
func (w Writer) SampleCounts() []string {
	var selectors []string
	for _, s := range w.sides() {
		for _, t := range append(s.hostTerms(), s.statusTerms()...) {
			read, _ := promql.Reads(t.Expr) // the server says so if a term is not PromQL
			for _, selector := range read {
				if route := w.oneRoute().String(); route != "" {
					selector = strings.TrimSuffix(selector, "}") + "," + route + "}"
				}
				selectors = append(selectors, selector)
			}
		}
	}
	for _, s := range w.Signals {
		if s.Key.Is(fleet.CrashesKey, fleet.Restarts, fleet.PSS, fleet.RSS, fleet.HostMemory) {
			selectors = append(selectors, promql.Series(s.Metric, s.Match, w.near(s)))
		}
	}
	slices.Sort(selectors)
	var exprs []string
	for _, selector := range slices.Compact(selectors) {
		exprs = append(exprs, "sum("+promql.Over("count_over_time", selector, w.Step)+")")
	}
	return exprs
}

// Changes returns expressions that gain a series when discovery might find something
// new: a fleet, a group, or a metric. In a comparison, a host that is like the others adds none.
func (w Writer) Changes() []string {
	by := slices.Clone(w.FleetLabels)
	for _, s := range w.Sides {
		if s.Metric == "" {
			by = append(by, s.Matchers.Names()...)
		}
	}
	// A rate, since discovery too sees a target only from its second sample.
	serving := func(matchers ...promql.Matchers) string {
		return w.Total.Over("rate", plan.Count, 2*w.RateWindow(), append(matchers, w.Own())...)
	}
	exprs := []string{promql.By("group", by, serving(w.UserFilter, w.oneRoute()))}
	for _, s := range w.sides() {
		exprs = append(exprs, promql.By("group", by, s.within(serving(s.matchers()))))
		// A host that gains a target may have begun to be stored twice.
		targets := promql.Without("group", w.RequestLabels(), serving(s.matchers(), w.oneRoute()))
		exprs = append(exprs, `count_values("targets", `+promql.By("count", s.hostLabels(), targets)+")")
	}
	if w.Alone() && w.Options.RequiredDesign() == "" {
		exprs = append(exprs, w.signsOfCandidate(serving(w.UserFilter, w.oneRoute()))...)
	}
	if w.Options.Arms != "" { // an arm that crashes at boot never serves
		exprs = append(exprs, promql.By("group", []string{w.Options.Arms}, promql.Series("up", w.Scope)+" == 0"))
	}
	for _, setting := range w.Settings {
		exprs = append(exprs, w.valuesOf(setting))
	}

	ends := map[string][]string{} // of the names that are missing, by the matchers of their hosts
	own := w.near(plan.Signal{Profile: w.Profile})
	for _, name := range w.MissingMetrics {
		ends[own.String()] = append(ends[own.String()], name)
	}
	for _, s := range w.MissingSignals {
		hosts := w.near(s)
		if s.Key.Is(fleet.CrashesKey) { // the metric may be there already, for other causes of death
			exprs = append(exprs, namesOf([]string{s.Metric}, slices.Concat(s.Match, hosts).String()))
		} else {
			ends[hosts.String()] = append(ends[hosts.String()], s.Metric)
		}
	}
	for hosts, names := range ends {
		exprs = append(exprs, namesOf(names, strings.Trim(hosts+","+w.oneRoute().String(), ",")))
	}
	slices.Sort(exprs)
	return slices.Compact(exprs)
}

// signsOfCandidate returns expressions that gain a series when one group may have become two: any label could be the
// one that tells them apart, or a host may have turned its JIT on or off.
func (w Writer) signsOfCandidate(serving string) []string {
	exprs := []string{promql.Without("group", w.RequestLabels(), serving)}
	for _, s := range w.Signals {
		if s.Key.Is(fleet.JITEnabled, fleet.JITCode) && !s.External() {
			gauge := promql.Last(promql.Series(s.Metric, s.Match, w.near(s)), w.GaugeWindow(false))
			exprs = append(exprs,
				promql.By("group", []string{w.HostLabel}, gauge+" > 0"), promql.By("group", []string{w.HostLabel}, gauge+" == 0"))
		}
	}
	return exprs
}

// valuesOf writes which values a setting has on the application's hosts.
func (w Writer) valuesOf(s plan.Setting) string {
	join := w.InfoJoins[s.Metric]
	shared := w.Scope.Keep(func(label string) bool { return join[label] == label })
	series := promql.Last(promql.Series(s.Metric, shared), w.GaugeWindow(!join.SameTarget())) + " > 0"
	if s.Label == "" {
		return `count_values("value", ` + series + ")"
	}
	return promql.By("group", []string{s.Label}, series)
}

// namesOf writes which metrics exist whose names have one of the given ends.
func namesOf(ends []string, matchers string) string {
	name := promql.Matching("__name__", ".*("+promql.Alternatives(ends...)+")")
	series := "{" + strings.TrimSuffix(name.String()+","+matchers, ",") + "}"
	return fmt.Sprintf(`group by (metric) (label_replace(%s, "metric", "$1", "__name__", "(.*)"))`, series)
}
