package discovery

import (
	"maps"
	"slices"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// processLabels say which process a series is from, whether it was scraped or came through a collector.
var processLabels = []string{"job", "instance", "exported_job", "exported_instance"}

// foreignProcesses are those that show signs of another runtime, by job.
type foreignProcesses map[string][]plan.Labels

func (f foreignProcesses) ask(s *batch.Survey, sign string) {
	s.AskEach(promql.By("group", processLabels, promql.Last(sign, trafficWindow)), func(series promapi.Series) {
		f[series.Labels["job"]] = append(f[series.Labels["job"]], series.Labels)
	})
}

// include reports whether a target is one of them. One that names no instance stands for its whole job.
func (f foreignProcesses) include(t *target) bool {
	own := where(processLabels, t.labels.Has)
	return slices.ContainsFunc(f[t.labels["job"]], func(sign plan.Labels) bool {
		return !slices.ContainsFunc(own, func(label string) bool { return sign[label] != t.labels[label] })
	})
}

// exclude keeps foreign targets that share the application's labels out of its scope. It
// prefers a label that their successors will have too, such as component, to a host's name.
func (a *application) exclude(foreign targets) {
	unwanted := map[string][]string{}
	for _, t := range foreign {
		telling := where(slices.Sorted(maps.Keys(t.labels)), func(label string) bool {
			shared := slices.ContainsFunc(a.targets, func(ours *target) bool { return ours.labels[label] == t.labels[label] })
			return !shared && !claims(label, t.labels[label], candidateWords) // our own candidate may be yet to come
		})
		if len(telling) > 0 {
			label := telling[max(slices.IndexFunc(telling, func(label string) bool { return !a.namesHosts(label) }), 0)]
			unwanted[label] = append(unwanted[label], t.labels[label])
		}
	}
	for _, label := range slices.Sorted(maps.Keys(unwanted)) {
		a.notForeign = append(a.notForeign, promql.NoneOf(label, unwanted[label]...)...)
	}
}
