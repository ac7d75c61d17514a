package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

const (
	// glance is the span over which discovery measures traffic, and its resolution in time.
	glance          = 10 * time.Minute
	maxApplications = 50
	maxHosts        = 5000
)

// application is the targets that one program runs on, seen through one family.
type application struct {
	*family
	scope     promql.Matchers // its series and no other application's
	hostLabel string
	targets   []*target
	down      []*target // those that failed their last scrape
	routes    []traffic // busiest first
	groupings []*grouping
	joins     map[string]join // how each info metric finds its targets
}

// target is one label set of an application, less the labels that vary by request.
type target struct {
	labels    map[string]string
	perSecond float64
	seen      presence
	info      map[string]presence // by the text of an info selector
	jit       jitState
}

type traffic struct {
	labels    map[string]string
	perSecond float64
}

// sighting is what a first look found of one family.
type sighting struct {
	*family
	targets    []*target
	recognised map[string]bool // by job
}

// findApplications looks for every family of the workload, and moves d.at back
// if their newest samples are older than it.
func (d *discovery) findApplications(ctx context.Context, workload string) ([]*application, error) {
	var families []*family
	for _, p := range d.profiles {
		if w := p.Workload(workload); w != nil && (d.chosen == nil || d.chosen == p) {
			families = append(families, d.names.families(p, w)...)
		}
	}
	apps, err := d.look(ctx, families, d.filter)
	if err != nil || len(apps) > 0 || len(families) == 0 {
		return apps, err
	}
	var newest int64
	err = d.askFamilies(ctx, families, d.history(), func(s *survey, f *family) {
		s.ask("group("+promql.Over("count_over_time", f.total.counter("count", f.own(), d.filter), glance)+")", func(found []promapi.Series) {
			for _, series := range found {
				for _, point := range series.Points {
					newest = max(newest, point.Time)
				}
			}
		})
	})
	if err != nil || newest == 0 || newest == d.at.UnixMilli() {
		return nil, err
	}
	d.at = time.UnixMilli(newest)
	return d.look(ctx, families, d.filter)
}

// askFamilies keeps native histograms to a query of their own, as an old server
// or VictoriaMetrics refuses the functions that read them.
func (d *discovery) askFamilies(ctx context.Context, families []*family, when span, ask func(*survey, *family)) error {
	var classic, native survey
	for _, f := range families {
		if f.total.native {
			ask(&native, f)
		} else {
			ask(&classic, f)
		}
	}
	if err := classic.run(ctx, d.client, when); err != nil {
		return err
	}
	err := native.run(ctx, d.client, when)
	if err != nil && strings.Contains(err.Error(), "histogram_count") {
		return nil
	}
	return err
}

func (d *discovery) look(ctx context.Context, families []*family, filter promql.Matchers) ([]*application, error) {
	var sightings []*sighting
	foreign := map[string]bool{}
	err := d.askFamilies(ctx, families, instant(d.at), func(s *survey, f *family) {
		seen := &sighting{family: f, recognised: map[string]bool{}}
		sightings = append(sightings, seen)
		rates := promql.Without("sum", f.requestLabels(), f.total.read("count", "rate", glance, f.own(), filter))
		s.ask(rates, func(found []promapi.Series) {
			for _, series := range found {
				seen.targets = append(seen.targets, &target{labels: series.Labels, perSecond: value(series)})
			}
		})
		if d.chosen != nil {
			return
		}
		if recognise := f.workload.Recognise; len(recognise) > 0 {
			s.askJobs(f.total.counter("count", recognise.Rename(f.spell)), seen.recognised)
		}
		for _, sign := range f.workload.Foreign {
			if d.names.has(sign.Metric) {
				s.askJobs(promql.Series(sign.Metric, sign.Matchers.Rename(f.spell)), foreign)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var apps []*application
	for _, seen := range sightings {
		seen.targets = slices.DeleteFunc(seen.targets, func(t *target) bool {
			job := t.labels["job"]
			if len(seen.workload.Foreign) > 0 && foreign[job] {
				d.foreign = append(d.foreign, job)
				return true
			}
			return d.chosen == nil && len(seen.workload.Recognise) > 0 && !seen.recognised[job]
		})
		apps = d.addApplications(apps, seen)
	}
	return apps, checkSize(apps)
}

func (s *survey) askJobs(series string, jobs map[string]bool) {
	s.ask(promql.By("group", []string{"job"}, promql.Last(series, glance)), func(found []promapi.Series) {
		for _, series := range found {
			jobs[series.Labels["job"]] = true
		}
	})
}

func value(s promapi.Series) float64 {
	if len(s.Points) == 0 {
		return 0
	}
	return s.Points[0].Value
}

// addApplications divides a sighting by application. Sightings come weightiest
// first, so an application that is already known keeps its family, unless that
// misses some of its hosts, as when only the candidate has the probe.
func (d *discovery) addApplications(apps []*application, seen *sighting) []*application {
	byKey := map[string][]*target{}
	for _, t := range seen.targets {
		key := d.applicationKey(t.labels)
		byKey[key] = append(byKey[key], t)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		app := &application{family: seen.family, targets: byKey[key], joins: map[string]join{}}
		slices.SortFunc(app.targets, func(a, b *target) int { return cmp.Compare(labelKey(a.labels), labelKey(b.labels)) })
		hosts := app.spellAll(app.workload.Host)
		app.hostLabel = hosts[max(slices.IndexFunc(hosts, app.hasLabel), 0)]
		known := slices.IndexFunc(apps, func(a *application) bool { return d.applicationKey(a.targets[0].labels) == key })
		if known < 0 {
			apps = append(apps, app)
		} else if app.hosts() > apps[known].hosts() && app.hasHostsOf(apps[known]) {
			apps[known] = app
		}
	}
	return apps
}

// applicationKey is equal for the targets of one application. A label that the
// user's selectors mention separates groups, and so not applications.
func (d *discovery) applicationKey(labels map[string]string) string {
	var parts []string
	for _, name := range applicationLabels {
		if !d.mentions(name) {
			parts = append(parts, stem(name, labels[name]))
		}
	}
	return strings.Join(parts, "\xff")
}

func (r *request) mentions(label string) bool {
	return slices.ContainsFunc([]*promql.Selector{r.baseline, r.candidate}, func(s *promql.Selector) bool {
		return s != nil && s.Metric == "" && slices.Contains(s.Matchers.Names(), label)
	})
}

func labelKey(labels map[string]string) string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		key.WriteString(name + "\xff" + labels[name] + "\xff")
	}
	return key.String()
}

func checkSize(apps []*application) error {
	if len(apps) > maxApplications {
		return fmt.Errorf("the server holds %d applications, and jitdash examines at most %d\nName yours with --filter, as in --filter 'job=\"shop\"'", len(apps), maxApplications)
	}
	for _, app := range apps {
		if hosts := app.hosts(); hosts > maxHosts {
			return fmt.Errorf("%s has %d hosts, and the limit is %d\nNarrow the comparison with --filter", app.name(), hosts, maxHosts)
		}
	}
	return nil
}

func (a *application) tooManyRoutes(n int) error {
	return fmt.Errorf("%s has %d routes, and the limit is %d\nIts route label probably holds ids or slugs. Leave those out with --filter '%s!~\"...\"'",
		a.name(), n, maxRoutes, a.routeLabels()[0])
}

func (a *application) hosts() int { return len(values(a.targets, a.hostLabel)) }

func (a *application) hasHostsOf(other *application) bool {
	return hasAny(values(a.targets, a.hostLabel), values(other.targets, other.hostLabel))
}

func (a *application) hasLabel(name string) bool {
	return slices.ContainsFunc(a.targets, func(t *target) bool { return t.labels[name] != "" })
}

// values returns the sorted values that a label takes, "" among them if it is ever absent.
func values(targets []*target, label string) []string {
	all := make([]string, len(targets))
	for i, t := range targets {
		all[i] = t.labels[label]
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// identity matches the application's values of the labels that tell applications apart.
func (a *application) identity(all []*application) promql.Matchers {
	var matchers promql.Matchers
	for _, name := range applicationLabels {
		if slices.ContainsFunc(all, func(other *application) bool { return other.total == a.total && other.hasLabel(name) }) {
			matchers = append(matchers, promql.OneOf(name, values(a.targets, name)...)...)
		}
	}
	return matchers
}

func (a *application) name() string {
	var parts []string
	for _, label := range applicationLabels {
		shortest := slices.MinFunc(values(a.targets, label), func(a, b string) int { return len(a) - len(b) })
		if shortest != "" && !slices.Contains(parts, shortest) && len(parts) < 3 {
			parts = append(parts, shortest)
		}
	}
	return strings.TrimSpace(format.Plain(strings.Join(parts, "/")) + " (" + a.profile.Name + ")")
}

// nothingFound explains why there is no application.
func (d *discovery) nothingFound(ctx context.Context) error {
	if filter := d.filter; len(filter) > 0 {
		d.filter = nil
		apps, err := d.findApplications(ctx, d.Workload)
		if err != nil {
			return err
		}
		if len(apps) > 0 {
			return noMatch("--filter", promql.Selector{Matchers: filter}, apps)
		}
	}
	span := "the " + format.Duration(d.Until.Sub(d.history().first).Truncate(time.Hour)) + " before " + d.Until.Format(time.RFC3339)
	if len(d.names) == 0 {
		return errors.New("no known metrics: the server has no samples in " + span + "\nFor older data, give --until.")
	}
	lines := []string{fmt.Sprintf("no known metrics: none of the %d on the server is the latency of a Ruby application in %s", len(d.names), span)}
	if d.chosen != nil {
		lines[0] = fmt.Sprintf("no known metrics: the profile %s finds no %s in %s", d.chosen.Name, d.chosen.Workload(d.Workload).TotalTime.Metrics[0], span)
	}
	if len(d.foreign) > 0 {
		lines = append(lines, "Left out as not Ruby: "+list(d.foreign)+". To compare one anyway, name its --profile.")
	}
	for _, p := range d.profiles {
		if w := p.Workload(d.Workload); w != nil && w.Setup != "" && len(d.names.prefixes(p, w.Responses.Metric)) > 0 {
			lines = append(lines, w.Setup)
		}
	}
	lines = append(lines, "Add the probe to the application (jitdash probe), or describe its metrics in a file for --profile. For older data, give --until.")
	return errors.New(strings.Join(lines, "\n"))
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
