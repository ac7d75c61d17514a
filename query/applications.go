package query

import (
	"context"
	"time"

	"jitdash/query/internal/discovery"
)

// Application is a program whose requests or jobs a server has timings of.
type Application struct {
	Name, Profile, Workload string
	Filter                  string // picks it
	Hosts                   int
	PerSecond               float64
}

// Applications lists the applications of every workload that a server holds, whether or not they
// have groups to compare. Of the options, it heeds the filter, the profile, the selectors and Until.
func Applications(ctx context.Context, c *Client, o Options) ([]Application, error) {
	if o.Until.IsZero() {
		o.Until = time.Now()
	}
	request, err := parse(&o)
	if err != nil {
		return nil, err
	}
	found, err := discovery.List(ctx, c.api, request)
	var apps []Application
	for _, app := range found {
		apps = append(apps, Application(app))
	}
	return apps, err
}
