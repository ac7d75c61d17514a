package discovery

import (
	"cmp"
	"maps"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// findHostLabel decides which label names a host. That is the profile's, unless it is absent or
// names a collector: one of its values then stands for several values of a label such as hostname.
func (a *application) findHostLabel() {
	listed := a.ServerNames(a.Workload.Host...)
	scraped := listed[max(slices.IndexFunc(listed, a.targets.have), 0)]
	a.hostLabel = scraped
	for _, label := range a.ServerNames(machineLabels...) {
		labelled := where(a.targets, func(t *target) bool { return t.labels.Has(label) })
		switch {
		case len(labelled) == 0, a.targets.have(scraped) && labelled.determine(scraped, label):
		case len(labelled) < len(a.targets) && len(a.targets.values(label)) <= len(a.targets.values(scraped)):
		case label == "host" && !a.targets.determine(label, scraped): // the Host header, which every server sees
		default:
			a.hostLabel, a.collected = label, true
			return
		}
	}
}

// sameTarget joins the metrics that one process exports.
func (a *application) sameTarget() plan.Join {
	j := plan.Join{a.hostLabel: a.hostLabel}
	if a.targets.have("job") {
		j["job"] = "job"
	}
	return j
}

// joinsOf returns the ways in which a profile's metrics could find the application's hosts.
func (a *application) joinsOf(p *profile.Profile) []plan.Join {
	if len(p.Join) == 0 {
		return []plan.Join{a.sameTarget()}
	}
	var joins []plan.Join
	for _, listed := range p.Join {
		j := plan.Join(listed)
		if a.collected {
			j = a.pastCollector(j)
		}
		known := slices.ContainsFunc(joins, func(other plan.Join) bool { return maps.Equal(j, other) })
		if j != nil && !known && len(where(j.Ours(), a.targets.have)) == len(j) {
			joins = append(joins, j)
		}
	}
	return joins
}

// pastCollector turns a join to the labels of the hosts, since instance and pod are the
// collector's. It returns nil if the join would still find the collector.
func (a *application) pastCollector(listed plan.Join) plan.Join {
	j := plan.Join{}
	for theirs, ours := range listed {
		j[theirs] = ours
		if ours == "instance" {
			j[theirs] = a.hostLabel
		} else if a.targets.have("exported_" + ours) {
			j[theirs] = "exported_" + ours
		}
	}
	if !slices.ContainsFunc(j.Ours(), func(label string) bool { return a.targets.determine(label, a.hostLabel) }) {
		return nil
	}
	return j
}

// noteUnseenHosts warns when the series cannot show how many hosts there are.
func noteUnseenHosts(p *plan.Plan, pair pairing) {
	hosts, advice := pair.app.hosts(), p.Profile.Advice["hosts"]
	const effect = "so hosts cannot be seen: each group counts as one, and a slow, cold or dead host goes unnoticed."
	switch {
	case !pair.app.targets.have(p.HostLabel):
		p.Note("hosts_unseen", result.Warning, "The series name no host, %s %s",
			effect, cmp.Or(advice, "Add a label such as instance or pod."))
	case len(hosts) == 1 && !p.OneSided() && advice != "":
		p.Note("hosts_unseen", result.Warning, "Both groups report through %s and name no host, %s %s",
			format.Plain(hosts[0]), effect, advice)
	}
}
