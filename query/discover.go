package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jitdash/model"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
)

// Discover finds the exporter, the groups and the measures on a server, and
// returns a Poller for them that has not polled yet. If the data allows several
// comparisons or none, the error is an *AmbiguousError.
func Discover(ctx context.Context, c *Client, o Options) (*Poller, error) {
	return discoverWith(ctx, c, o, 0)
}

// discoverWith is Discover, looking further back for junk routes.
func discoverWith(ctx context.Context, c *Client, o Options, junkWindow time.Duration) (*Poller, error) {
	if o.Until.IsZero() {
		o.Until = time.Now()
	}
	request, err := parse(&o)
	if err != nil {
		return nil, err
	}
	if o.Deploy.After(o.Until.Add(time.Minute)) {
		return nil, fmt.Errorf("--deploy %s is after the end of the window, %s",
			o.Deploy.Format(time.RFC3339), o.Until.Format(time.RFC3339))
	}
	if o.Switched.After(o.Until) {
		return nil, fmt.Errorf("--switched %s is after the end of the window, %s",
			o.Switched.Format(time.RFC3339), o.Until.Format(time.RFC3339))
	}
	request.JunkWindow = junkWindow
	found, err := discovery.Run(ctx, c.api, request)
	if ambiguous, ok := errors.AsType[*discovery.Ambiguous](err); ok {
		return nil, &AmbiguousError{publicChoices(ambiguous.Choices), ambiguous.Problem}
	} else if err != nil {
		return nil, err
	}
	p := &Poller{
		client: c, options: o, plan: found.Plan, choices: publicChoices(found.Choices),
		fetcher: newFetcher(c.api, found.Plan), sightings: sightings{due: o.Until.Add(rediscoverEvery)},
	}
	if len(p.plan.Sides) == 1 {
		if err := p.settleDeploy(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// settleDeploy sets the deploy around which one group is compared. Unless a deploy was
// asked for, it only offers those that it finds, along with whatever groups there are.
func (p *Poller) settleDeploy(ctx context.Context) error {
	if p.plan.Deploy.IsZero() {
		deploys, err := p.findDeploys(ctx)
		if err != nil {
			return err
		}
		if last := len(p.choices) - 1; len(deploys) == 0 {
			p.choices = p.choices[:last]
		} else {
			p.choices[last].Deploys = deploys
		}
		if !p.options.FindDeploy || len(deploys) == 0 {
			return &AmbiguousError{p.choices, whyNoComparison(p.plan.Application, p.options.FindDeploy, p.choices)}
		}
		p.plan.Deploy = deploys[0]
	}
	if p.plan.Began.After(p.plan.Deploy) {
		return fmt.Errorf("there is no data before the deploy at %s: it begins at about %s\n"+
			"Give a later --deploy, or an earlier --since",
			p.plan.Deploy.Format(time.RFC3339), p.plan.Began.Format(time.RFC3339))
	}
	if earliest := p.plan.Deploy.Add(-plan.DeployHistory); p.plan.Began.Before(earliest) || p.plan.BeganUnknown {
		p.plan.Began = earliest
	}
	return nil
}

func whyNoComparison(application string, findDeploy bool, choices []Choice) string {
	switch {
	case findDeploy:
		return "no deploy of " + application + " shows in the last 24h\n" +
			"A deploy shows as most hosts restarting. Give its time instead: --deploy 14:05"
	case len(choices) == 0:
		return application + " has only one group, and no deploy shows in the last 24h\n" +
			`Label the two groups, as in variant="interp" and variant="yjit". ` +
			"With the probe, run the JIT on only some hosts, or split their workers with JITDASH_SPLIT=yjit. " +
			"Or give a time to compare around: --deploy 14:05"
	case len(choices[0].Groups) == 0:
		return application + " has only one group; choose a deploy to compare around:"
	}
	return "no group of " + application + " looks like a candidate; choose what to compare:"
}

// findDeploys returns the start of each deploy of the last day, newest first.
func (p *Poller) findDeploys(ctx context.Context) ([]time.Time, error) {
	defer p.reset()
	p.setWindow(later(p.plan.Began, p.plan.Newest.Add(-day)), p.plan.Newest)
	if err := p.load(ctx, hostsOnly, nil); err != nil {
		return nil, err
	}
	var starts []time.Time
	for _, snapshot := range p.Snapshots() {
		for _, deploy := range model.Deploys(snapshot) {
			starts = append(starts, deploy.Start)
		}
	}
	slices.SortFunc(starts, func(a, b time.Time) int { return b.Compare(a) })
	return slices.CompactFunc(starts, time.Time.Equal), nil
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// Plan describes what discovery decided.
type Plan struct {
	// Options repeats the comparison with nothing left to find. Until is as it was given.
	Options
	Application    string
	Exporter       string // the profile's title
	ScrapeInterval time.Duration
	Simulated      bool     // the series have the label simulated="true"
	Choices        []Choice // what else could be compared

	// Advice holds the profile's own advice on a missing measure, by its name in reports.
	Advice map[string]string
}

// Plan returns what discovery decided.
func (p *Poller) Plan() Plan {
	o, found := p.options, p.plan
	o.Filter, o.Split = found.Scope.String(), cmp.Or(found.Split, discovery.NoSplit)
	o.Profile, o.Workload = found.Profile.Name, string(found.Kind)
	o.Deploy, o.FindDeploy, o.Since, o.Step = found.Deploy, false, found.Began, found.Step
	if found.Arms != "" {
		o.Baseline = found.Sides[0].Bare()
	} else if len(found.Sides) == 2 {
		o.Baseline, o.Candidate = found.Sides[0].Bare(), found.Sides[1].Bare()
	}
	return Plan{
		Options: o, Application: found.Application, Exporter: cmp.Or(found.Profile.Title, o.Profile),
		ScrapeInterval: found.Scrape, Choices: slices.Clone(p.choices), Advice: found.Advice(),
		Simulated: slices.Contains(plan.Values(found.Targets, "simulated"), "true"),
	}
}

// ErrNoKnownMetrics is the error of Discover for a server that has no requests or jobs of any application.
var ErrNoKnownMetrics = discovery.ErrNoKnownMetrics
