package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// presence marks the points of discovery's history at which something was there.
// Nil is nowhere.
type presence []bool

func (p presence) at(i int) bool { return i >= 0 && i < len(p) && p[i] }

func (p presence) combine(q presence, keep func(p, q bool) bool) presence {
	out := make(presence, max(len(p), len(q)))
	for i := range out {
		out[i] = keep(p.at(i), q.at(i))
	}
	return out
}

func (p presence) or(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p || q })
}
func (p presence) and(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p && q })
}
func (p presence) except(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p && !q })
}

// first and last return -1 for nowhere.
func (p presence) first() int { return slices.Index(p, true) }

func (p presence) last() int {
	for i, there := range slices.Backward(p) {
		if there {
			return i
		}
	}
	return -1
}

// history returns the coarse grid on which discovery looks back from d.at.
func (d *discovery) history() span {
	reach := day
	if !d.Since.IsZero() {
		reach = max(reach, d.at.Sub(d.Since))
	}
	if !d.Deploy.IsZero() {
		reach = max(reach, d.at.Sub(d.Deploy)+deployHistory)
	}
	step := max(glance, (reach / 300).Round(time.Minute))
	return span{d.at.Add(-(reach + step - 1) / step * step), d.at, step}
}

func (s span) points() int { return int(s.last.Sub(s.first)/s.step) + 1 }

// begins returns the start of the time that point i covers.
func (s span) begins(i int) time.Time { return s.first.Add(time.Duration(i-1) * s.step) }

// presence marks the points of a series that pass a test.
func (s span) presence(series promapi.Series, keep func(float64) bool) presence {
	p := make(presence, s.points())
	for _, point := range series.Points {
		if i := int((time.UnixMilli(point.Time).Sub(s.first) + s.step/2) / s.step); i >= 0 && i < len(p) {
			p[i] = keep == nil || keep(point.Value)
		}
	}
	return p
}

// study learns each application's routes, and then which targets it has had over
// time. Looking at the busiest route alone keeps a day of history cheap.
func (d *discovery) study(ctx context.Context, apps []*application) error {
	var routes survey
	for _, app := range apps {
		app.scope = slices.Concat(d.filter, app.identity(apps))
		routes.ask(promql.By("sum", app.routeLabels(), app.total.read("count", "rate", glance, app.own(), app.scope)), app.setRoutes)
	}
	if err := routes.run(ctx, d.client, instant(d.at)); err != nil {
		return err
	}
	var past, info survey
	grid := d.history()
	for _, app := range apps {
		// A group that has its own job may have gone silent, so the scope is left
		// open here and the targets of other applications are dropped afterwards.
		series := app.total.counter("count", app.own(), d.filter, app.busiest())
		past.ask(promql.Without("group", app.requestLabels(), promql.Over("count_over_time", series, grid.step)), func(found []promapi.Series) {
			d.addHistory(app, found, grid)
		})
	}
	if err := past.run(ctx, d.client, grid); err != nil {
		return err
	}
	for _, app := range apps {
		app.scope = slices.Concat(d.filter, app.identity(apps))
		app.addLabelGroupings()
		d.askInfo(&info, app, grid)
	}
	return info.run(ctx, d.client, grid)
}

func (a *application) setRoutes(found []promapi.Series) {
	for _, series := range found {
		a.routes = append(a.routes, traffic{series.Labels, value(series)})
	}
	slices.SortFunc(a.routes, func(x, y traffic) int {
		return cmp.Or(cmp.Compare(y.perSecond, x.perSecond), cmp.Compare(a.route(x.labels), a.route(y.labels)))
	})
}

func (a *application) busiest() promql.Matchers {
	return a.matchRoutes(a.routes[:min(len(a.routes), 1)])
}

// matchRoutes matches the given routes, and other pairings of their labels' values.
func (a *application) matchRoutes(routes []traffic) promql.Matchers {
	if len(routes) == 0 {
		return nil
	}
	var matchers promql.Matchers
	for _, name := range a.routeLabels() {
		var all []string
		for _, route := range routes {
			all = append(all, route.labels[name])
		}
		matchers = append(matchers, promql.OneOf(name, all...)...)
	}
	return matchers
}

func (d *discovery) addHistory(app *application, found []promapi.Series, grid span) {
	known := map[string]*target{}
	for _, t := range app.targets {
		t.seen = make(presence, grid.points())
		t.seen[len(t.seen)-1], known[labelKey(t.labels)] = true, t
	}
	ours := d.applicationKey(app.targets[0].labels)
	for _, series := range found {
		key := labelKey(series.Labels)
		if known[key] == nil && d.applicationKey(series.Labels) == ours {
			known[key] = &target{labels: series.Labels}
			app.targets = append(app.targets, known[key])
		}
		if t := known[key]; t != nil {
			t.seen = t.seen.or(grid.presence(series, nil))
		}
	}
}

// infoSource is a metric that says something of hosts.
type infoSource struct {
	promql.Selector
	label string // the one label of interest; "" for all
	key   profile.Key
	given bool // the user named it as a group
	ways  []join
}

// infoSources lists the metrics that could define the groups or show a JIT.
func (d *discovery) infoSources(app *application) []infoSource {
	var sources []infoSource
	for _, s := range []*promql.Selector{d.baseline, d.candidate} {
		if s != nil && s.Metric != "" {
			ways := []join{app.sameTarget()}
			for _, p := range d.profiles {
				ways = append(ways, app.joinsOf(p)...)
			}
			sources = append(sources, infoSource{Selector: *s, given: true, ways: ways})
		}
	}
	for _, p := range d.profilesFor(app) {
		for _, metric := range p.Info {
			if d.names.has(metric) {
				sources = append(sources, infoSource{Selector: promql.Selector{Metric: metric}, ways: app.joinsOf(p)})
			}
		}
		for _, key := range []profile.Key{fleet.JITName, profile.Key(fleet.JITEnabled), profile.Key(fleet.JITCode), fleet.RubyVersion} {
			for _, b := range d.candidates(app, p, key) {
				if !slices.Contains(p.Info, b.Metric) {
					selector := promql.Selector{Metric: b.Metric, Matchers: b.Match}
					sources = append(sources, infoSource{Selector: selector, label: b.Label, key: key, ways: []join{b.join}})
				}
			}
		}
	}
	return sources
}

func (d *discovery) askInfo(s *survey, app *application, grid span) {
	for _, source := range d.infoSources(app) {
		for _, way := range source.ways {
			expr := promql.Last(promql.Series(source.Metric, source.Matchers, way.near(app.labelSets())), grid.step)
			if source.key != "" || source.given {
				expr = promql.By("max", append(way.theirs(), source.label), expr)
			}
			s.ask(expr, func(found []promapi.Series) {
				if used, ok := app.joins[source.Metric]; !ok || maps.Equal(used, way) {
					app.addInfo(source, way, found, grid)
				}
			})
		}
	}
}

func (a *application) addInfo(source infoSource, way join, found []promapi.Series, grid span) {
	index := map[string][]*target{}
	for _, t := range a.targets {
		key := way.ourKey(t.labels)
		index[key] = append(index[key], t)
	}
	for _, series := range found {
		for _, t := range index[way.theirKey(series.Labels)] {
			a.joins[source.Metric] = way
			on := grid.presence(series, func(v float64) bool { return v > 0 })
			switch {
			case source.given:
				t.mark(source.Selector, grid.presence(series, func(v float64) bool {
					return source.Equals == nil && v > 0 || source.Equals != nil && v == *source.Equals
				}))
			case source.key == profile.Key(fleet.JITCode):
				t.jit.see(on.and(t.seen), nil)
			case source.key == profile.Key(fleet.JITEnabled):
				off := grid.presence(series, func(v float64) bool { return v == 0 })
				t.jit.see(on.and(t.seen), off.and(t.seen))
				t.mark(a.addSwitch(source.Selector, 0), off)
				t.mark(a.addSwitch(source.Selector, 1), on)
			default:
				for _, label := range slices.Sorted(maps.Keys(series.Labels)) {
					if _, joins := way[label]; !joins && (source.label != "" || !slices.Contains([]string{"job", "instance"}, label)) {
						t.mark(a.addValue(source.Selector, label, series.Labels[label]), on)
					}
				}
			}
		}
	}
}

func (t *target) mark(s promql.Selector, when presence) {
	if t.info == nil {
		t.info = map[string]presence{}
	}
	t.info[s.String()] = t.info[s.String()].or(when)
}

// jitState is the last history point, counted from 1, at which a target's JIT was seen on and off.
type jitState struct{ on, off int }

func (j *jitState) see(on, off presence) {
	j.on, j.off = max(j.on, on.last()+1), max(j.off, off.last()+1)
}

func (j jitState) running() bool { return j.on > 0 && j.on >= j.off }

func (a *application) labelSets() []map[string]string {
	sets := make([]map[string]string, len(a.targets))
	for i, t := range a.targets {
		sets[i] = t.labels
	}
	return sets
}
