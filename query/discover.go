package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jitdash/internal/choice"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// AmbiguousError is Discover's answer when the data allows no single comparison.
// Its text lists the choices, with the flags that make each.
type AmbiguousError = choice.AmbiguousError

// Discover finds the exporter, the groups and the measures on a server, and
// returns a Poller for them that has not polled yet. Unless a Workload is given, it follows
// the application's jobs beside its requests. If the data allows several
// comparisons, the error is an *AmbiguousError. If it allows none, the Poller follows the one group that there is.
func Discover(ctx context.Context, c *Client, o Options) (*Poller, error) {
	return discoverWith(ctx, c, o, 0)
}

// discoverWith is Discover, looking further back for junk routes.
func discoverWith(ctx context.Context, c *Client, o Options, junkWindow time.Duration) (*Poller, error) {
	found, err := discovery.Run(ctx, c, o, builtIn(), junkWindow)
	if err != nil {
		return nil, err
	}
	p := &Poller{client: c, plan: found, fetcher: newFetcher(c, found), ending: &ending{}}
	if o.Workload == "" && found.Kind == profile.Web {
		p.jobs = &jobs{}
	}
	p.rediscovery.due = found.Options.Until.Add(rediscoverEvery)
	if found.BeforeAfter() {
		if err := p.chooseDeploy(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// Plan describes what discovery decided.
type Plan struct {
	// Options repeats the comparison with nothing left to find. Until is as it was given.
	Options
	Application    string
	Exporter       string // the profile's title
	ScrapeInterval time.Duration
	Simulated      bool            // the series have the label simulated="true"
	Choices        []choice.Choice // what else could be compared

	// Advice holds the profile's own advice on a missing measure, by its name in reports.
	Advice map[string]string
}

// Plan returns what discovery decided.
func (p *Poller) Plan() Plan {
	found, choices := p.plan, slices.Clone(p.plan.Choices)
	if found.Alone() {
		choices = slices.DeleteFunc(withDeploys(choices, p.deploys()), func(c choice.Choice) bool {
			return c.Alone && c.Application == found.Application
		})
	}
	return Plan{
		Options: found.Resolved(), Application: found.Application, Exporter: cmp.Or(found.Profile.Title, found.Profile.Name),
		ScrapeInterval: found.Scrape, Choices: choices, Advice: found.Advice(),
		Simulated: slices.Contains(plan.Values(found.Targets, "simulated"), "true"),
	}
}

// ErrNoKnownMetrics is the error of Discover for a server that has no requests or jobs of any application.
var ErrNoKnownMetrics = discovery.ErrNoKnownMetrics

// ErrScrapedOnce is the error of Discover for an application whose requests have only one sample so far.
var ErrScrapedOnce = discovery.ErrScrapedOnce

// Applications lists the applications of every workload that a server holds, whether or not they
// have groups to compare. Of the options, it uses the filter, the profile, the selectors and Until.
func Applications(ctx context.Context, c *Client, o Options) ([]Application, error) {
	return discovery.List(ctx, c, o, builtIn())
}

// Application is a program whose requests or jobs a server has timings of.
type Application = discovery.Application
