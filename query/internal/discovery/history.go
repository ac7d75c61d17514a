package discovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// history returns the coarse grid on which discovery looks back from d.newest.
func (d *discovery) history() grid {
	reach := 24 * time.Hour
	if !d.Since.IsZero() {
		reach = max(reach, d.newest.Sub(d.Since))
	}
	if !d.Deploy.IsZero() {
		reach = max(reach, d.newest.Sub(d.Deploy)+plan.DeployHistory)
	}
	if !d.Switched.IsZero() {
		reach = max(reach, d.newest.Sub(d.Switched)+plan.MostHistory)
	}
	step := max(trafficWindow, (reach / 300).Round(time.Minute))
	return grid{First: d.newest.Add(-(reach + step - 1) / step * step), Last: d.newest, Step: step}
}

// readHistory learns each application's routes, and then which targets it has had
// over time. Looking at the busiest route alone keeps a day of history cheap.
func (d *discovery) readHistory(ctx context.Context, apps []*application) error {
	var routes, past, info batch.Survey
	for _, app := range apps {
		app.scope = slices.Concat(d.filter, app.identity(apps))
		rates := app.Total.Over("rate", plan.Count, trafficWindow, app.Own(), app.scope)
		busy, seconds := map[string]float64{}, app.Total.Over("rate", plan.Sum, trafficWindow, app.Own(), app.scope)
		routes.AskEach(promql.By("sum", app.RouteLabels(), seconds), func(series promapi.Series) {
			busy[app.Route(series.Labels)] = batch.Value(series) * app.Total.Scale
		})
		routes.AskEach(promql.By("sum", app.RouteLabels(), rates), func(series promapi.Series) {
			app.routes = append(app.routes, route{series.Labels, batch.Value(series), busy[app.Route(series.Labels)]})
		})
		app.broken = d.askBroken(&routes, app.scope)
		if d.metrics.Has("up") && app.targets.have("job") {
			routes.AskEach(promql.Last(promql.Series("up", app.scope), trafficWindow)+" == 0", func(series promapi.Series) {
				app.down = append(app.down, &target{labels: series.Labels})
			})
		}
	}
	if err := routes.Run(ctx, d.api, d.now()); err != nil {
		return err
	}
	grid := d.history()
	for _, app := range apps {
		slices.SortFunc(app.routes, func(x, y route) int {
			return cmp.Or(cmp.Compare(y.perSecond, x.perSecond), cmp.Compare(app.Route(x.labels), app.Route(y.labels)))
		})
		// A group that has its own job may have gone silent, so the scope is left
		// open here and the targets of other applications are dropped afterwards.
		series := app.Total.Series(plan.Count, app.Own(), d.filter, app.busiest(1))
		samples := promql.Over("count_over_time", series, grid.Step)
		past.Ask(promql.Without("max", app.RequestLabels(), samples), func(found []promapi.Series) {
			addHistory(app, found, grid, d.applicationKey)
		})
	}
	if err := past.Run(ctx, d.api, batch.Times(grid)); err != nil {
		return err
	}
	for _, app := range apps {
		app.scope = slices.Concat(d.filter, app.identity(apps))
		app.addLabelGroupings()
		app.addDeployments()
		d.askInfo(&info, app, grid)
	}
	return info.Run(ctx, d.api, batch.Times(grid))
}

func addHistory(app *application, found []promapi.Series, grid grid, keyOf func(plan.Labels) string) {
	known := map[string]*target{}
	for _, t := range app.targets {
		t.seen = make(presence, grid.points())
		t.seen[len(t.seen)-1], t.born, known[t.labels.Key()] = true, float64(len(t.seen)), t
	}
	ours := keyOf(app.targets[0].labels)
	var scrapes float64 // in a whole step of the grid
	for _, series := range found {
		for _, point := range series.Points {
			scrapes = max(scrapes, point.Value)
		}
	}
	for _, series := range found {
		key := plan.Labels(series.Labels).Key()
		if known[key] == nil && keyOf(series.Labels) == ours && app.notForeign.Match(series.Labels) {
			known[key] = &target{labels: series.Labels, born: float64(grid.points())}
			app.targets = append(app.targets, known[key])
		}
		if t := known[key]; t != nil {
			seen := grid.presence(series, positive)
			t.seen, t.born = t.seen.or(seen), min(t.born, float64(seen.first()+1)-batch.Value(series)/scrapes)
		}
	}
}

// grid is the points of time at which history is read.
type grid batch.Times

func (g grid) points() int { return int(g.Last.Sub(g.First)/g.Step) + 1 }

// begins returns the start of the time that point i covers.
func (g grid) begins(i int) time.Time { return g.First.Add(time.Duration(i-1) * g.Step) }

// presence marks the points of a series that pass a test.
func (g grid) presence(series promapi.Series, test func(float64) bool) presence {
	p := make(presence, g.points())
	for _, point := range series.Points {
		if i := int((time.UnixMilli(point.Time).Sub(g.First) + g.Step/2) / g.Step); i >= 0 && i < len(p) {
			p[i] = test(point.Value)
		}
	}
	return p
}

func positive(v float64) bool { return v > 0 }
