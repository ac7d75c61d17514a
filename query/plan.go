package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// plan is what discovery decided.
type plan struct {
	*discovery
	app    *application
	sides  []group         // baseline and candidate, or one group for before/after
	scope  promql.Matchers // for both sides
	filter promql.Matchers // the part of the scope that holds for other jobs' metrics too

	split       string
	splitValues []string
	deploy      time.Time

	scrape, step time.Duration
	began        time.Time
	beganUnknown bool             // the data reaches back further than discovery looked
	firstData    time.Time        // up to one history step before the first sample
	olderSeries  []promapi.Series // shows that the server had data before then

	withPercentiles []traffic // nil for every route
	bindings
	choices []Choice
	notes   []fleet.Note
}

func (p *plan) inform(code, text string) {
	p.notes = append(p.notes, fleet.Note{Code: code, Text: text})
}

func (p *plan) warn(code, text string) {
	p.notes = append(p.notes, fleet.Note{Code: code, Text: text, Warning: true})
}

// size stands for the number of the fleet's series.
func (p *plan) size() int { return len(p.app.targets) * len(p.app.routes) }

// large reports whether reading even a few steps in full takes a server seconds.
func (p *plan) large() bool { return p.size() > 4000 }

// leastSlice is how many steps of history to ask for, however large the replies.
// A query costs the server much the same for each series over one step or sixty.
func (p *plan) leastSlice() float64 { return min(max(float64(p.size())/20, 25), 60) }

func (p *plan) limitPercentiles() {
	routes := p.app.routes
	if len(routes) <= percentileRoutes {
		return
	}
	p.withPercentiles = routes[:percentileRoutes]
	var kept, all float64
	for i, route := range routes {
		if all += route.perSecond; i < percentileRoutes {
			kept = all
		}
	}
	p.inform("percentiles_capped", fmt.Sprintf("Percentiles cover the %d busiest of %d routes (%.0f%% of requests); means cover them all. Pick other routes with --filter.",
		percentileRoutes, len(routes), 100*kept/cmp.Or(all, 1)))
}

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
	plan := p.plan
	o := plan.Options
	o.Filter, o.Split, o.Profile = plan.scope.String(), cmp.Or(plan.split, "none"), plan.app.profile.Name
	o.Deploy, o.FindDeploy, o.Since, o.Step = plan.deploy, false, plan.began, plan.step
	if len(plan.sides) == 2 {
		o.Baseline, o.Candidate = bare(plan.sides[0].Selector), bare(plan.sides[1].Selector)
	}
	return Plan{
		Options: o, Application: plan.app.name(), Exporter: cmp.Or(plan.app.profile.Title, o.Profile),
		ScrapeInterval: plan.scrape, Choices: slices.Clone(plan.choices), Advice: plan.app.profile.Advice,
		Simulated: slices.Contains(values(plan.app.targets, "simulated"), "true"),
	}
}
