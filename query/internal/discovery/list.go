package discovery

import (
	"context"
	"slices"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// Application is a program whose requests or jobs a server has timings of.
type Application struct {
	Name, Profile, Workload string
	Filter                  string // picks it
	Hosts                   int
	PerSecond               float64
}

// List finds the applications of both workloads, those that serve requests first.
func List(ctx context.Context, api *promapi.Client, o plan.Options, builtIn []*profile.Profile) ([]Application, error) {
	var all []Application
	for _, kind := range []profile.Kind{profile.Web, profile.Jobs} {
		d, err := newDiscovery(api, o, builtIn)
		if err != nil {
			return nil, err
		}
		d.listing = true
		if err := d.readMetricNames(ctx); err != nil {
			return nil, err
		}
		apps, err := d.findLatest(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, app := range apps {
			filter := slices.Concat(d.filter, app.identity(apps)).String()
			all = append(all, Application{
				app.name(), app.Profile.Name, string(kind), filter, len(app.hosts()), app.targets.perSecond(),
			})
		}
	}
	return all, nil
}
