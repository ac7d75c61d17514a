package discovery

import (
	"context"
	"slices"
	"time"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/profile"
)

// Listed is an application as List describes it.
type Listed struct {
	Name, Profile, Workload string
	Filter                  string
	Hosts                   int
	PerSecond               float64
}

// List finds the applications of both workloads, those that serve requests first.
func List(ctx context.Context, api *promapi.Client, r Request) ([]Listed, error) {
	var all []Listed
	for _, kind := range []profile.Kind{profile.Web, profile.Jobs} {
		d := &discovery{Request: r, api: api, newest: r.Until.Truncate(time.Millisecond), listing: true}
		if err := d.readMetricNames(ctx); err != nil {
			return nil, err
		}
		apps, err := d.findLatest(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, app := range apps {
			filter := slices.Concat(d.Filter, app.identity(apps)).String()
			all = append(all, Listed{
				app.name(), app.Profile.Name, string(kind), filter, len(app.hosts()), app.targets.perSecond(),
			})
		}
	}
	return all, nil
}
