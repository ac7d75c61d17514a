package discovery

import (
	"regexp"
	"slices"

	"jitdash/query/internal/plan"
)

var (
	// templateLabel is the hash of a pod's template, as Argo Rollouts, a Deployment or a StatefulSet gives it.
	templateLabel = regexp.MustCompile(`(^|_)(pod_template_hash|controller_revision_hash)$`)
	// versionLabel names a build, and says nothing of its settings.
	versionLabel = regexp.MustCompile(`^(label_)?((app|application|service|build|deploy|deployment|code|image|git|vcs|` +
		`app_kubernetes_io|service_istio_io_canonical|tags_datadoghq_com|container_image|vcs_ref_head)_)?` +
		`(version|revision|release|commit|sha|commit_sha|tag)$`)
)

// revisionLabels returns the labels that could show the candidate to run what the baseline does.
// Groups that share their hosts, or that are defined by what their processes say, need none.
func revisionLabels(pair pairing) (found []plan.Revision) {
	app := pair.app
	label, _ := subject(pair.candidate.Selector)
	ofSetting := hasAny(words(label), jitWords) || hasAny(words(label), []string{"ruby"}) ||
		!slices.ContainsFunc(pair.candidates(), func(g group) bool { return !g.claims(jitWords) })
	if pair.sharesHosts() || ofSetting && pair.candidate.Metric != "" {
		return nil
	}
	hasTemplate := false
	for _, name := range app.targets.labelNames() {
		template := templateLabel.MatchString(underscored(name))
		hasTemplate = hasTemplate || template
		if (template || versionLabel.MatchString(underscored(name)) && !ofSetting) && name != label {
			// A setting that a label names may be made at run time, which no template shows.
			found = append(found, plan.Revision{Label: name, Whole: template && !ofSetting})
		}
	}
	for _, name := range app.ServerNames(podLabels...) {
		if !hasTemplate && slices.ContainsFunc(app.targets.values(name), plan.PodName.MatchString) {
			return append(found, plan.Revision{Label: name, Whole: !ofSetting, OfPod: true})
		}
	}
	return found
}
