package discovery

import (
	"strings"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// brokenExporters holds the targets whose pages answer without the application's metrics, by the gauge that says so.
type brokenExporters map[plan.Working]targets

// working lists the gauges on the server by which exporters say that they work.
func (d *discovery) working() (found []plan.Working) {
	for _, p := range where(d.profiles, func(p *profile.Profile) bool { return p.Working != "" }) {
		for _, prefix := range d.metrics.prefixes(p, p.Working) {
			found = append(found, plan.Working{Metric: prefix + p.Working, Advice: p.Advice["working"]})
		}
	}
	return found
}

// askBroken allows for gauges that lack the labels which an application gives its requests.
func (d *discovery) askBroken(s *batch.Survey, scope promql.Matchers) brokenExporters {
	broken := brokenExporters{}
	for _, w := range d.working() {
		s.AskEach(promql.Last(promql.Series(w.Metric, scope.OrAbsent()), trafficWindow)+" == 0", func(found promapi.Series) {
			broken[w] = append(broken[w], &target{labels: found.Labels})
		})
	}
	return broken
}

// unseen names the targets that fit some matchers and whose requests cannot be read, each line with its cause.
func (d *discovery) unseen(broken brokenExporters, down targets, match promql.Matchers) (lines []string) {
	for _, w := range d.working() {
		if hosts := broken[w].matching(match.OrAbsent()); len(hosts) > 0 {
			lines = append(lines, strings.TrimSpace(w.Broken(list(hosts.values("instance")))+". "+w.Advice))
		}
	}
	if hosts := down.matching(match); len(hosts) > 0 {
		lines = append(lines, "The last scrape of "+list(hosts.values("instance"))+" failed: up is 0.")
	}
	return lines
}
