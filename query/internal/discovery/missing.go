package discovery

import (
	"cmp"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// listMissing writes into the plan the labels and metrics whose appearance calls for another discovery.
func (d *discovery) listMissing(p *plan.Plan, app *application) {
	inUse := func(label string) bool { return slices.Max(plan.Values(p.Targets, label)) != "" }
	p.UserFilter, p.FleetLabels = d.filter, slices.Concat(where(applicationLabels, inUse), fleetLabels, []string{p.Split})
	var metrics []string
	for _, m := range fleet.Measures {
		described := p.Workload.Timing(m)
		for _, name := range slices.Concat(described.Metrics, described.Minus) {
			metrics = append(metrics, name, name+"_count", name+"_bucket")
		}
		metrics = append(metrics, described.Totals...)
	}
	for _, name := range append(metrics, p.Workload.Responses.Metric, p.Workload.Responses.RouteErrors) {
		if name != "" {
			p.MissingMetrics = append(p.MissingMetrics, p.Metric(name))
		}
	}
	for _, from := range d.profiles {
		for _, key := range profile.Keys {
			for _, source := range from.Signals[key] {
				source.Metric = cmp.Or(source.Witness, source.Metric)
				bound := slices.ContainsFunc(p.Signals, func(s plan.Signal) bool { return s.Key == key && s.Profile == from })
				for _, join := range app.joinsOf(from) {
					if !bound || key == fleet.CrashesKey {
						p.MissingSignals = append(p.MissingSignals, plan.Signal{Source: source, Key: key, Profile: from, Join: join})
					}
				}
			}
		}
	}
}
