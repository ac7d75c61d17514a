package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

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
		if d.names.has("up") && app.hasLabel("job") {
			routes.ask(promql.Last(promql.Series("up", app.scope), glance)+" == 0", func(found []promapi.Series) {
				for _, series := range found {
					app.down = append(app.down, &target{labels: series.Labels})
				}
			})
		}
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
