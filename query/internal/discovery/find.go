package discovery

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

const (
	// trafficWindow is the time over which discovery measures traffic, and its resolution in time.
	trafficWindow   = 10 * time.Minute
	maxApplications = 50
	maxHosts        = 5000
)

// applications finds the applications that serve requests or, failing that, those that run jobs.
func (d *discovery) applications(ctx context.Context) ([]*application, error) {
	if err := d.readMetricNames(ctx); err != nil {
		return nil, err
	}
	kinds := []profile.Kind{cmp.Or(d.kind, profile.Web), cmp.Or(d.kind, profile.Jobs)}
	for _, kind := range slices.Compact(kinds) {
		apps, err := d.findLatest(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, app := range apps {
			d.prefixes = append(d.prefixes, app.Prefix)
		}
		if len(apps) > 0 {
			if err := d.readHistory(ctx, apps); err != nil {
				return nil, err
			}
			return copyFinder{d.api, d.history()}.drop(ctx, apps, d.hasGroups)
		}
	}
	return nil, d.nothingFound(ctx)
}

func (d *discovery) readMetricNames(ctx context.Context) error {
	names, partial, err := d.api.MetricNames(ctx, d.history().First, d.newest)
	d.metrics = slices.Sorted(slices.Values(names))
	return cmp.Or(err, batch.PartialError(partial))
}

// findLatest looks for every family of a workload, and moves d.newest back if their samples end before it.
func (d *discovery) findLatest(ctx context.Context, kind profile.Kind) ([]*application, error) {
	var families []*plan.Family
	for _, p := range d.profiles {
		if p.Workload(kind) != nil && (d.chosen == nil || d.chosen == p) {
			families = append(families, d.metrics.families(p, kind)...)
		}
	}
	apps, err := d.findCurrent(ctx, families)
	if err != nil || len(apps) > 0 {
		return apps, err
	}
	var newest int64
	err = d.askFamilies(ctx, families, batch.Times(d.history()), func(s *batch.Survey, f *plan.Family) {
		samples := promql.Over("count_over_time", f.Total.Series(plan.Count, f.Own(), d.filter), trafficWindow)
		s.Ask("max("+samples+")", func(found []promapi.Series) {
			seen := sampled{Family: f}
			for _, series := range found {
				for _, point := range series.Points {
					newest, seen.windows, seen.lastWindow = max(newest, point.Time), seen.windows+1, point.Value
				}
			}
			d.unrated = append(d.unrated, seen)
		})
	})
	if err != nil || newest == 0 || newest == d.newest.UnixMilli() {
		return nil, err
	}
	d.newest = time.UnixMilli(newest)
	return d.findCurrent(ctx, families)
}

// askFamilies keeps native histograms to a query of their own, as an old server
// or VictoriaMetrics refuses the functions that read them.
func (d *discovery) askFamilies(
	ctx context.Context, families []*plan.Family, at batch.Times, ask func(*batch.Survey, *plan.Family),
) error {
	var classic, native batch.Survey
	for _, f := range families {
		if f.Total.Native {
			ask(&native, f)
		} else {
			ask(&classic, f)
		}
	}
	if err := classic.Run(ctx, d.api, at); err != nil {
		return err
	}
	if err := native.Run(ctx, d.api, at); err != nil && !strings.Contains(err.Error(), "histogram_count") {
		return err
	}
	return nil
}

// findCurrent returns the applications that had traffic just before d.newest.
func (d *discovery) findCurrent(ctx context.Context, families []*plan.Family) ([]*application, error) {
	found := map[*plan.Family]targets{}
	recognised, foreign := map[*plan.Family]map[string]bool{}, foreignProcesses{} // the first by applicationKey
	err := d.askFamilies(ctx, families, d.now(), func(s *batch.Survey, f *plan.Family) {
		rates := promql.Without("sum", f.RequestLabels(), f.Total.Over("rate", plan.Count, trafficWindow, f.Own(), d.filter))
		s.AskEach(rates, func(series promapi.Series) {
			found[f] = append(found[f], &target{labels: series.Labels, perSecond: batch.Value(series)})
		})
		if d.chosen != nil {
			return
		}
		if recognise := f.Workload.Recognise; len(recognise) > 0 {
			recognised[f] = map[string]bool{}
			signs := promql.Over("count_over_time", f.Total.Series(plan.Count, recognise.Rename(f.ServerName)), trafficWindow)
			s.AskEach(promql.Without("group", f.RequestLabels(), signs), func(series promapi.Series) {
				recognised[f][d.applicationKey(series.Labels)] = true
			})
		}
		for _, sign := range f.Workload.Foreign {
			if d.metrics.Has(sign.Metric) {
				foreign.ask(s, promql.Series(sign.Metric, sign.Matchers.Rename(f.ServerName)))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var apps []*application
	for _, f := range families {
		var ruby, others targets
		for _, t := range found[f] {
			if len(f.Workload.Foreign) > 0 && foreign.include(t) {
				others, d.foreign = append(others, t), append(d.foreign, t.labels["job"])
			} else if recognised[f] == nil || recognised[f][d.applicationKey(t.labels)] {
				ruby = append(ruby, t)
			}
		}
		apps = d.addApplications(apps, f, ruby, others)
	}
	if own := where(apps, func(app *application) bool { return !app.Profile.Proxy }); len(own) > 0 && !d.listing {
		apps = own
	}
	return apps, checkSize(apps)
}

// addApplications divides a family's targets by application. Families come in order of
// priority, so an application that is already known keeps its family, unless that
// misses some of its hosts, as when only the candidate has the probe.
func (d *discovery) addApplications(apps []*application, f *plan.Family, found, foreign targets) []*application {
	slices.SortFunc(found, func(a, b *target) int { return cmp.Compare(a.labels.Key(), b.labels.Key()) })
	byKey := map[string]targets{}
	for _, t := range found {
		key := d.applicationKey(t.labels)
		byKey[key] = append(byKey[key], t)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		app := &application{Family: f, targets: byKey[key], infoJoins: map[string]plan.Join{}}
		app.findHostLabel()
		app.exclude(foreign.matching(app.identity([]*application{app})))
		known := slices.IndexFunc(apps, func(a *application) bool { return d.applicationKey(a.targets[0].labels) == key })
		if known < 0 {
			apps = append(apps, app)
		} else if ours, theirs := app.hosts(), apps[known].hosts(); len(ours) > len(theirs) && overlap(ours, theirs) {
			apps[known] = app
		}
	}
	return apps
}

// applicationKey is equal for the targets of one application. A label that the
// user's selectors mention separates groups, and so not applications.
func (d *discovery) applicationKey(labels plan.Labels) string {
	var parts []string
	for _, name := range applicationLabels {
		mentions := func(s *promql.Selector) bool { return s != nil && s.Metric == "" && s.Matchers.Mention(name) }
		if !mentions(d.baseline) && !mentions(d.candidate) && name != d.Arms {
			parts = append(parts, stem(name, labels[name]))
		}
	}
	return strings.Join(parts, "\xff")
}

func checkSize(apps []*application) error {
	if len(apps) > maxApplications {
		return fmt.Errorf("the server holds %d applications, and jitdash examines at most %d\n"+
			`Name yours with --filter, as in --filter 'job="shop"'`, len(apps), maxApplications)
	}
	for _, app := range apps {
		if hosts := len(app.hosts()); hosts > maxHosts {
			return fmt.Errorf("%s has %d hosts, and the limit is %d\nNarrow the comparison with --filter",
				app.name(), hosts, maxHosts)
		}
	}
	return nil
}
