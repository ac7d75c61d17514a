package discovery

import (
	"math"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// rolloutReason says why a rollout controller's conventions make the candidate the canary, or returns "".
func (p pairing) rolloutReason() string {
	label, canary := subject(p.candidate.Selector)
	_, stable := subject(p.baseline.Selector)
	switch {
	case p.sharesHosts():
	case canary != "" && stable == canary+"-primary":
		return "Flagger adds -primary to the name of the stable side"
	case strings.HasSuffix(underscored(label), "rollouts_pod_template_hash") && canary != "" && stable != "" &&
		p.candidateIsNewer():
		return "of two Argo Rollouts revisions, the newer is the canary"
	}
	return ""
}

func (p pairing) sharesHosts() bool {
	return overlap(p.baseline.hosts(p.app), p.candidate.hosts(p.app))
}

// overlap reports whether two sorted lists have an item in common.
func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool {
		_, found := slices.BinarySearch(b, item)
		return found
	})
}

// candidateIsNewer reports whether the baseline was there well before the candidate, and has been ever
// since. One that went and came back may be a rollback, in which the older revision is the canary.
func (p pairing) candidateIsNewer() bool {
	start := p.began()
	if start < 0 || p.candidate.seen.except(p.baseline.seen).last() >= start {
		return false
	}
	born := func(g group) float64 {
		first := math.Inf(1)
		for _, t := range g.targets {
			if t.seen.last() >= start-1 {
				first = min(first, t.born)
			}
		}
		return first
	}
	const stagger = 0.3 // of a point: hosts that start together are first scraped minutes apart at most
	return born(p.candidate) > born(p.baseline)+stagger
}

// anyPod follows a Deployment's name in the pattern of its pods.
const anyPod = "-[^-]+-[^-]+"

// addDeployments groups pods by their Deployment, whose name is often all that tells a canary.
func (a *application) addDeployments() {
	for _, label := range where(a.ServerNames(podLabels...), a.targets.have) {
		g := &grouping{label: label, byDeployment: true, options: map[string]promql.Selector{}}
		for _, pod := range a.targets.values(label) {
			if m := plan.PodName.FindStringSubmatch(pod); m != nil {
				g.options[m[1]] = promql.Selector{
					Matchers: promql.Matchers{labels.MustNewMatcher(labels.MatchRegexp, label, m[1]+anyPod)},
				}
			}
		}
		if len(g.options) > 1 {
			a.groupings = append(a.groupings, g)
		}
	}
}
