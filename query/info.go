package query

import (
	"maps"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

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
