// Package discovery works out what a server holds, in four stages: the applications
// (find.go), their past (history.go), the two groups (selection.go), and the
// metrics that hold each measure (bind.go).
package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// discovery is the state of one Run.
type discovery struct {
	request
	junkWindow time.Duration
	api        *promapi.Client
	metrics    catalog
	newest     time.Time // the newest time with data, at or before Until
	prefixes   []string  // of the applications found
	listing    bool      // applications are only listed, and none is to be compared
	unrated    []sampled // the families that are on the server, and gave no application
	foreign    []string  // jobs left out as other runtimes
}

// Run plans a comparison. The plan has one side if no groups were asked for or found. If the data allows several
// comparisons, the error is a *choice.AmbiguousError. A junkWindow says how far back to look for junk routes.
func Run(
	ctx context.Context, api *promapi.Client, o plan.Options, builtIn []*profile.Profile, junkWindow time.Duration,
) (*plan.Plan, error) {
	d, err := newDiscovery(api, o, builtIn)
	if err != nil {
		return nil, err
	}
	if err := checkTimes(d.Options); err != nil {
		return nil, err
	}
	d.junkWindow = junkWindow
	apps, err := d.applications(ctx)
	if err != nil {
		return nil, err
	}
	pair, err := d.pair(apps)
	if err != nil {
		return nil, err
	}
	return d.plan(ctx, pair, apps)
}

func newDiscovery(api *promapi.Client, o plan.Options, builtIn []*profile.Profile) (*discovery, error) {
	if o.Until.IsZero() {
		o.Until = time.Now()
	}
	r, err := parse(o, builtIn)
	return &discovery{request: r, api: api, newest: o.Until.Truncate(time.Millisecond)}, err
}

func (d *discovery) now() batch.Times { return batch.Times{Last: d.newest} }

// plan works out everything that polling a pairing needs.
func (d *discovery) plan(ctx context.Context, pair pairing, apps []*application) (*plan.Plan, error) {
	app, grid := pair.app, d.history()
	first := grid.begins(pair.seen().first())
	p := &plan.Plan{
		Options: d.Options, Family: app.Family, Application: app.name(), HostLabel: app.hostLabel, InfoJoins: app.infoJoins,
		Targets: app.targets.labels(), Routes: len(app.routes), Scope: app.scope, Filter: d.filter,
		SplitValues: []string{""}, Deploy: d.Deploy, Newest: d.newest,
		Began: cmp.Or(d.Since, grid.begins(max(pair.began(), 0))), BeganUnknown: d.Since.IsZero() && pair.began() <= 0,
		FirstSeenAfter: first, FirstSeenBy: first.Add(grid.Step),
	}
	if len(app.routes) > 0 {
		p.BusiestRoute = app.routes[0].labels
	}
	p.Working, p.Unseen = d.working(), strings.Join(d.unseen(app.broken, app.down, nil), "\n")
	p.Past, p.Moved = pair.past, pair.moved()
	p.Settings, p.Revisions = settingsOf(pair), revisionLabels(pair)
	for i, side := range pair.planned() {
		p.Sides = append(p.Sides, plan.Side{
			Selector: side.Selector, Name: d.sideNames(pair)[i], ClaimsJIT: side.claims(jitWords), Serving: side.seen.now(),
		})
	}
	d.planDesign(p, pair)
	noteChoices(p, pair, apps)
	noteUnseenHosts(p, pair)
	if err := d.splitFleets(p, pair); err != nil {
		return nil, err
	}
	if err := placeArms(p, pair); err != nil {
		return nil, err
	}
	noteLeftOut(p, pair)
	notePooled(p, pair)
	p.Fleet = p.Filter.Keep(func(label string) bool { return slices.Contains(fleetLabels, label) })
	if err := d.measureScrapes(ctx, p, pair); err != nil {
		return nil, err
	}
	if err := (copyFinder{d.api, grid}).find(ctx, p, pair); err != nil {
		return nil, err
	}
	if err := (routePlanner{d.api, d.now(), d.junkWindow}).plan(ctx, p, app.routes); err != nil {
		return nil, err
	}
	err := d.bind(ctx, p, pair)
	d.listMissing(p, app)
	p.Choices = d.choices(apps)
	return p, err
}

// noteChoices says what was chosen where the user might have meant something else.
func noteChoices(p *plan.Plan, pair pairing, apps []*application) {
	if caveat := p.Workload.Caveat; caveat != "" {
		p.Note("exporter_caveat", result.Info, "%s", caveat)
	}
	if len(pair.app.copies) > 0 {
		p.Note("stored_twice", result.Info, "The same targets are also stored as %s, "+
			"which is left out so that each request counts once.", list(pair.app.copies))
	}
	if pair.inferred != "" {
		p.Note("sides_inferred", result.Info,
			"The candidate is %s: %s.", format.Plain(pair.candidate.Bare()), pair.inferred)
	}
	if _, value := subject(pair.baseline.Selector); pair.baselineFound && !soundsLikeBaseline(value) {
		p.Note("sides_inferred", result.Info, "The baseline is taken to be %s, "+
			"as the only group with no sign of a JIT or a canary; choose with --baseline.", format.Plain(pair.baseline.Bare()))
	}
	var baselines, others []string
	for _, g := range where(pair.others, func(g group) bool { return !g.claims(candidateWords) && !pair.predates(g) }) {
		baselines = append(baselines, g.Bare())
	}
	if len(baselines) > 0 {
		p.Note("other_baselines", result.Info,
			"The baseline could also be %s; choose with --baseline.", format.Plain(strings.Join(baselines, " or ")))
	}
	for _, other := range apps {
		if other != pair.app {
			others = append(others, other.name())
		}
	}
	if len(others) > 0 {
		p.Note("other_applications", result.Warning,
			"Comparing %s. The server also holds %s; choose with --filter.", p.Application, list(others))
	}
}

// measureScrapes finds the scrape interval, as the slowest of each side's, and
// whether the server had data before the application did.
func (d *discovery) measureScrapes(ctx context.Context, p *plan.Plan, pair pairing) error {
	grid := d.history()
	for _, side := range pair.sides() {
		t := side.current()[0]
		one := slices.Concat(p.Own(), p.Scope, promql.OneOf(p.HostLabel, t.labels[p.HostLabel]))
		for _, routes := range []promql.Matchers{pair.app.busiest(1), nil} {
			samples := fmt.Sprintf("%s[%ds]", p.Total.Series(plan.Count, one, routes), int(3*grid.Step.Seconds()))
			result, err := d.api.Query(ctx, samples, grid.begins(t.seen.last()+1))
			if err != nil {
				return err
			}
			if interval := medianInterval(result.Series); interval > 0 {
				p.Scrape = max(p.Scrape, interval)
				break
			}
		}
	}
	if p.Scrape == 0 {
		return errors.New("too few samples to tell the scrape interval\nWait for a few more scrapes")
	}
	p.Step = cmp.Or(d.Step, max(time.Minute, p.Scrape))
	if p.Step < p.Scrape {
		return fmt.Errorf("--step %s is shorter than the scrape interval, %s\nGive at least that",
			format.Duration(p.Step), format.Duration(p.Scrape))
	}
	result, err := d.api.Query(ctx, "topk(1, "+promql.Last("up", trafficWindow)+")", p.FirstSeenAfter.Add(-time.Minute))
	p.OlderSeries = result.Series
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

// list quotes some values for a message.
func list(items []string) string {
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	var quoted []string
	for _, item := range items[:min(len(items), 12)] {
		quoted = append(quoted, `"`+format.Plain(item)+`"`)
	}
	if more := len(items) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

// where returns the items that pass a test.
func where[S ~[]E, E any](items S, test func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !test(item) })
}
