package discovery

import (
	"slices"
	"strings"
	"unicode"
)

// What the names of labels and their values suggest. These are conventions of
// operators and orchestrators; what is particular to an exporter is in its profile.
var (
	jitWords       = strings.Fields("yjit zjit jit mjit rjit")
	candidateWords = append(strings.Fields("canary candidate treatment experiment experimental"), jitWords...)
	baselineWords  = strings.Fields("baseline control stable interp interpreter interpreted nojit noyjit primary")
	neutralWords   = strings.Fields("blue green with")
	negations      = strings.Fields("no non not none off without disabled false 0")
	sizeWords      = strings.Fields("bytes size mem memory limit")
	placeWords     = strings.Fields("zone az rack node host hostname ip address port")
	affirmations   = strings.Fields("true yes on enabled 1")

	// applicationLabels tell one application from another.
	applicationLabels = append(strings.Fields(`job exported_job namespace kubernetes_namespace service service_name
		service.name service_namespace service.namespace app application app_kubernetes_io_name container
		exported_namespace exported_service`),
		environmentLabels...)
	environmentLabels = strings.Fields(`env environment deployment_environment deployment_environment_name
		deployment.environment.name`)
	// fleetLabels divide an application into parts that may differ in traffic or hardware.
	fleetLabels = strings.Fields(`cluster k8s_cluster_name region datacenter dc site stage tenant cell shard tier pool`)
	// machineLabels may name the host where instance is a collector, the likeliest first. An
	// instance that OpenTelemetry names may be one worker, so a pod or a machine is preferred.
	machineLabels = slices.Concat(podLabels, strings.Fields(`alloc_id nomad_alloc_id dyno hostname exported_hostname
		host.name exported_host host exported_instance service.instance.id container.id`))
	podLabels = strings.Fields("exported_pod pod pod_name kubernetes_pod_name k8s.pod.name")
	// hostLabels have a value for each machine, pod or process.
	hostLabels = slices.Concat(machineLabels, strings.Fields("instance node pid process.pid uid"))
)

// words splits a name at punctuation and at the humps of camel case.
func words(name string) []string {
	var spaced []rune
	for _, r := range name {
		if unicode.IsUpper(r) && len(spaced) > 0 && unicode.IsLower(spaced[len(spaced)-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, r)
	}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(string(spaced)), separates)
}

func hasAny(have, wanted []string) bool {
	return slices.ContainsFunc(have, func(word string) bool { return slices.Contains(wanted, word) })
}

// claims reports whether a label says that one of the given words applies:
// variant="yjit" and yjit="true" do, and variant="no-yjit" does not. A bare
// "true" says nothing under a label such as spot or leader.
func claims(label, value string, wanted []string) bool {
	parts := words(value)
	if len(parts) == 1 && hasAny(parts, affirmations) {
		name := words(label)
		return hasAny(name, wanted) && !hasAny(name, negations)
	}
	for i, word := range parts {
		if slices.Contains(wanted, word) {
			// A 0 beside the word is part of a version, as in 3.4.0+YJIT.
			beside := where(parts[max(i-1, 0):min(i+2, len(parts))], func(w string) bool { return w != "0" })
			return !hasAny(beside, negations)
		}
	}
	return false
}

func soundsLikeBaseline(value string) bool {
	parts := words(value)
	return hasAny(parts, baselineWords) || len(parts) <= 3 && hasAny(parts, negations)
}

// stem drops the words that name a group, so that shop and shop-yjit are one application.
func stem(label, value string) string {
	parts := words(value)
	dropped := slices.Concat(candidateWords, baselineWords, neutralWords)
	if slices.Contains(environmentLabels, label) {
		dropped = append(dropped, "production", "prod") // env="canary" is part of production
	}
	if hasAny(parts, jitWords) {
		dropped = slices.Concat(dropped, negations, affirmations)
	}
	return strings.Join(where(parts, func(word string) bool { return !slices.Contains(dropped, word) }), "-")
}
