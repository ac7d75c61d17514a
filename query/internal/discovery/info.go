package discovery

import (
	"maps"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// infoSource is a metric that says something of hosts, with one way to find them.
type infoSource struct {
	promql.Selector
	join    plan.Join
	key     profile.Key // the signal that it holds, if any
	label   string      // the one label of interest; "" for all
	given   bool        // the user named it as a group
	setting string      // a second label of interest, by which the user wants arms
}

// infoSources lists the metrics that could define the groups or show a JIT.
func (d *discovery) infoSources(app *application) []infoSource {
	var sources []infoSource
	add := func(source infoSource, joins ...plan.Join) {
		for _, source.join = range joins {
			sources = append(sources, source)
		}
	}
	for _, s := range []*promql.Selector{d.baseline, d.candidate} {
		if s != nil && s.Metric != "" {
			add(infoSource{Selector: *s, given: true}, app.sameTarget())
			for _, p := range d.profiles {
				add(infoSource{Selector: *s, given: true}, app.joinsOf(p)...)
			}
		}
	}
	telling := []profile.Key{fleet.JITName, profile.Key(fleet.JITEnabled), profile.Key(fleet.JITCode), fleet.RubyVersion}
	telling = append(telling, profile.Key(fleet.JITLimit), profile.Key(fleet.JITCodeLimit))
	for _, p := range d.profilesFor(app) {
		for _, metric := range where(p.Info, d.metrics.Has) {
			add(infoSource{Selector: promql.Selector{Metric: metric}}, app.joinsOf(p)...)
		}
		for _, key := range telling {
			for _, s := range d.possibleSignals(app, p, key) {
				source := infoSource{Selector: promql.Selector{Metric: s.Metric, Matchers: s.Match}, label: s.Label, key: key}
				if key == fleet.JITName && d.Arms != s.Label && !app.targets.have(d.Arms) && !app.variesByRequest(d.Arms) {
					source.setting = d.Arms
				}
				if !slices.Contains(p.Info, s.Metric) {
					add(source, s.Join)
				}
			}
		}
	}
	return sources
}

func (d *discovery) askInfo(s *batch.Survey, app *application, grid grid) {
	for _, source := range d.infoSources(app) {
		expr := promql.Last(promql.Series(source.Metric, source.Matchers, source.join.Near(app.targets.labels())), grid.Step)
		if source.key != "" || source.given {
			expr = promql.By("max", append(source.join.Theirs(), source.label, source.setting), expr)
		}
		s.Ask(expr, func(found []promapi.Series) {
			if used, ok := app.infoJoins[source.Metric]; ok && !maps.Equal(used, source.join) {
				return
			}
			byKey := map[string]targets{}
			for _, t := range app.targets {
				key := source.join.OurKey(t.labels)
				byKey[key] = append(byKey[key], t)
			}
			for _, series := range found {
				for _, t := range byKey[source.join.TheirKey(series.Labels)] {
					app.infoJoins[source.Metric] = source.join
					app.addInfo(t, source, series, grid)
				}
			}
		})
	}
}

// addInfo notes what one series of an info metric says of a target.
func (a *application) addInfo(t *target, source infoSource, series promapi.Series, grid grid) {
	on := grid.presence(series, positive)
	switch {
	case source.given && source.Equals != nil:
		t.mark(source.Selector, grid.presence(series, func(v float64) bool { return v == *source.Equals }))
	case source.given:
		t.mark(source.Selector, on)
	case source.key.Is(fleet.JITCode):
		t.jit.see(on.and(t.seen), nil)
		t.says("compiled code", on)
		t.says("no compiled code", grid.presence(series, func(v float64) bool { return v == 0 }))
	case source.key.Is(fleet.JITEnabled):
		off := grid.presence(series, func(v float64) bool { return v == 0 })
		t.jit.see(on.and(t.seen), off.and(t.seen))
		t.mark(a.addSwitch(source.Selector, 0), off)
		t.mark(a.addSwitch(source.Selector, 1), on)
		t.says("JIT on", on)
		t.says("JIT off", off)
	case source.key.Is(fleet.JITLimit, fleet.JITCodeLimit):
		for i, point := range series.Points {
			if limit := point.Value; limit > 0 && (i == 0 || limit != series.Points[i-1].Value) {
				t.mark(a.addSwitch(source.Selector, limit), grid.presence(series, func(v float64) bool { return v == limit }))
				a.grouping(source.Metric, source.Metric).tunesJIT = true
			}
		}
	default:
		for _, label := range slices.Sorted(maps.Keys(series.Labels)) {
			if source.join[label] == "" && (source.label != "" || label != "job" && label != "instance") {
				t.mark(a.addValue(source.Selector, label, series.Labels[label]), on)
				g := a.grouping(source.Metric, label)
				if source.key == fleet.JITName {
					g.namesJIT, g.tunesJIT = label == source.label, label != source.label
				}
			}
			if label == source.label || label == "jit" || label == fleet.RubyVersion {
				t.says(series.Labels[label], on)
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

// jitHistory is the last point of the grid, counted from 1, at which a target's JIT was seen on and off.
type jitHistory struct{ on, off int }

func (j *jitHistory) see(on, off presence) {
	j.on, j.off = max(j.on, on.last()+1), max(j.off, off.last()+1)
}

func (j jitHistory) running() bool { return j.on > 0 && j.on >= j.off }
