package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/model"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

const (
	day = 24 * time.Hour
	// deployHistory is what a before/after comparison reads before its deploy.
	deployHistory = day + time.Hour
	maxRoutes     = 2000
	// percentileRoutes is how many routes get percentiles. Buckets cost the server
	// ten times what sums and counts do.
	percentileRoutes = 20
)

// discovery is the state of one look at a server.
type discovery struct {
	*request
	client   *Client
	names    catalog
	at       time.Time // the newest time with data, at or before Until
	prefixes []string  // of the applications found
	foreign  []string  // jobs left out as other runtimes
}

// Discover finds the exporter, the groups and the measures on a server, and
// returns a Poller for them that has not polled yet. If the data allows several
// comparisons or none, the error is an *AmbiguousError.
func Discover(ctx context.Context, c *Client, o Options) (*Poller, error) {
	r, err := o.parse()
	if err != nil {
		return nil, err
	}
	if r.Until.IsZero() {
		r.Until = time.Now()
	}
	if r.Deploy.After(r.Until.Add(time.Minute)) {
		return nil, fmt.Errorf("--deploy %s is after the end of the window, %s", r.Deploy.Format(time.RFC3339), r.Until.Format(time.RFC3339))
	}
	d := &discovery{request: r, client: c, at: r.Until.Truncate(time.Millisecond)}
	apps, err := d.applications(ctx)
	if err != nil {
		return nil, err
	}
	var pair pairing
	if !r.beforeAfter() {
		if pair, err = d.pair(apps); err != nil && !errors.Is(err, errNoGroups) {
			return nil, err
		}
	}
	if pair.app == nil {
		return d.beforeAndAfter(ctx, apps)
	}
	p, err := d.plan(ctx, pair, apps)
	if err != nil {
		return nil, err
	}
	return newPoller(p), nil
}

func (d *discovery) readNames(ctx context.Context) error {
	names, partial, err := d.client.api.MetricNames(ctx, d.history().first, d.at)
	if err != nil {
		return err
	}
	d.names = slices.Sorted(slices.Values(names))
	return partialError(partial)
}

func (d *discovery) applications(ctx context.Context) ([]*application, error) {
	if err := d.readNames(ctx); err != nil {
		return nil, err
	}
	for _, workload := range slices.Compact([]string{cmp.Or(d.Workload, "web"), cmp.Or(d.Workload, "jobs")}) {
		apps, err := d.findApplications(ctx, workload)
		if err != nil {
			return nil, err
		}
		if len(apps) > 0 {
			d.Workload = workload
			for _, app := range apps {
				d.prefixes = append(d.prefixes, app.prefix)
			}
			return apps, d.study(ctx, apps)
		}
	}
	return nil, d.nothingFound(ctx)
}

// beforeAndAfter plans a comparison around a deploy. Unless one was asked for, it
// only offers the deploys, along with whatever groups there are.
func (d *discovery) beforeAndAfter(ctx context.Context, apps []*application) (*Poller, error) {
	choices := d.choices(apps)
	if len(apps) > 1 {
		if d.beforeAfter() {
			return nil, &AmbiguousError{choices[len(choices)-len(apps):], "several applications could be meant; choose one:"}
		}
		return nil, &AmbiguousError{choices, "there are several applications, and none has a group that looks like a candidate; choose one:"}
	}
	whole := apps[0].group(promql.Selector{}, nil)
	p, err := d.plan(ctx, pairing{app: apps[0], baseline: whole, candidate: whole}, apps)
	if err != nil {
		return nil, err
	}
	poller := newPoller(p)
	if d.Deploy.IsZero() {
		deploys, err := poller.deploys(ctx)
		if err != nil {
			return nil, err
		}
		if len(deploys) == 0 {
			choices = choices[:len(choices)-1]
		} else {
			choices[len(choices)-1].Deploys = deploys
		}
		if !d.FindDeploy || len(deploys) == 0 {
			return nil, &AmbiguousError{choices, d.whyNoComparison(apps[0], choices)}
		}
		p.deploy, p.choices = deploys[0], choices
	}
	if p.began.After(p.deploy) {
		return nil, fmt.Errorf("there is no data before the deploy at %s: it begins at about %s\nGive a later --deploy, or an earlier --since",
			p.deploy.Format(time.RFC3339), p.began.Format(time.RFC3339))
	}
	if earliest := p.deploy.Add(-deployHistory); p.began.Before(earliest) || p.beganUnknown {
		p.began = earliest
	}
	return poller, nil
}

func (d *discovery) whyNoComparison(app *application, choices []Choice) string {
	switch {
	case d.FindDeploy:
		return "no deploy of " + app.name() + " shows in the last 24h\nA deploy shows as most hosts restarting. Give its time instead: --deploy 14:05"
	case len(choices) == 0:
		return app.name() + " has only one group, and no deploy shows in the last 24h\n" +
			"Label the two groups, as in variant=\"interp\" and variant=\"yjit\", or give a time to compare around: --deploy 14:05"
	case len(choices[0].Groups) == 0:
		return app.name() + " has only one group; choose a deploy to compare around:"
	}
	return "no group of " + app.name() + " looks like a candidate; choose what to compare:"
}

// deploys returns the start of each deploy of the last day, newest first.
func (p *Poller) deploys(ctx context.Context) ([]time.Time, error) {
	until := p.plan.at
	p.setWindow(later(p.plan.began, until.Add(-day)), until)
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
	p.reset()
	return slices.CompactFunc(starts, time.Time.Equal), nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// plan works out everything that polling a pairing needs.
func (d *discovery) plan(ctx context.Context, pair pairing, apps []*application) (*plan, error) {
	app, grid := pair.app, d.history()
	if len(app.routes) > maxRoutes {
		return nil, app.tooManyRoutes(len(app.routes))
	}
	p := &plan{discovery: d, app: app, scope: app.scope, filter: d.filter, deploy: d.Deploy, choices: d.choices(apps), splitValues: []string{""}}
	p.sides = []group{pair.baseline, pair.candidate}
	if pair.baseline.String() == pair.candidate.String() {
		p.sides = p.sides[:1]
	}
	p.began, p.beganUnknown = grid.begins(max(pair.began(), 0)), pair.began() <= 0
	p.firstData = grid.begins(pair.baseline.seen.or(pair.candidate.seen).first())
	if !d.Since.IsZero() {
		p.began, p.beganUnknown = d.Since, false
	}
	if len(pair.others) > 0 {
		var others []string
		for _, g := range pair.others {
			others = append(others, bare(g.Selector))
		}
		p.inform("other_baselines", "The baseline could also be "+format.Plain(strings.Join(others, " or "))+"; choose with --baseline.")
	}
	if len(apps) > 1 {
		var others []string
		for _, other := range apps {
			if other != app {
				others = append(others, other.name())
			}
		}
		p.warn("other_applications", "Comparing "+app.name()+". The server also holds "+list(others)+"; choose with --filter.")
	}
	if err := d.divide(p, pair); err != nil {
		return nil, err
	}
	if err := p.measureScrapes(ctx); err != nil {
		return nil, err
	}
	p.limitPercentiles()
	return p, p.bind(ctx)
}

// measureScrapes finds the scrape interval, as the slowest of each side's, and
// whether the server had data before the application did.
func (p *plan) measureScrapes(ctx context.Context) error {
	grid := p.history()
	for _, side := range p.sides {
		t := side.current()[0]
		one := slices.Concat(p.app.own(), p.scope, promql.OneOf(p.app.hostLabel, t.labels[p.app.hostLabel]))
		for _, routes := range []promql.Matchers{p.app.busiest(), nil} {
			series := fmt.Sprintf("%s[%ds]", p.app.total.counter("count", one, routes), int(3*grid.step.Seconds()))
			result, err := p.client.api.Query(ctx, series, grid.begins(t.seen.last()+1))
			if err != nil {
				return err
			}
			if interval := medianInterval(result.Series); interval > 0 {
				p.scrape = max(p.scrape, interval)
				break
			}
		}
	}
	if p.scrape == 0 {
		return errors.New("too few samples to tell the scrape interval\nWait for a few more scrapes")
	}
	if p.step = cmp.Or(p.Step, max(time.Minute, p.scrape)); p.step < p.scrape {
		return fmt.Errorf("--step %s is shorter than the scrape interval, %s\nGive at least that", format.Duration(p.step), format.Duration(p.scrape))
	}
	result, err := p.client.api.Query(ctx, "topk(1, "+promql.Last("up", glance)+")", p.firstData.Add(-time.Minute))
	p.olderSeries = result.Series
	return err
}

func medianInterval(found []promapi.Series) time.Duration {
	var gaps []int64
	for _, series := range found {
		for i := 1; i < len(series.Points); i++ {
			gaps = append(gaps, series.Points[i].Time-series.Points[i-1].Time)
		}
		for i := 1; i < len(series.Histograms); i++ {
			gaps = append(gaps, series.Histograms[i].Time-series.Histograms[i-1].Time)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return max(time.Second, (time.Duration(gaps[len(gaps)/2]) * time.Millisecond).Round(time.Second))
}
