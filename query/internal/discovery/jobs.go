package discovery

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// roleWords say what part of an application a process is, and not which application.
var roleWords = strings.Fields(`web puma unicorn pitchfork passenger rails ruby app server http api
	sidekiq resque solid solidqueue queue good goodjob delayed shoryuken job jobs worker workers background bg`)

// Jobs is what a server holds of the jobs that go with some requests.
type Jobs struct {
	// Sets has the options that compare each set of jobs between the same groups, busiest first.
	Sets []plan.Options
	// LeftOut has a finding on each set of jobs that may belong and is not compared.
	LeftOut []result.Finding
}

// FindJobs looks for the jobs of a plan's application.
func FindJobs(
	ctx context.Context, api *promapi.Client, web *plan.Plan, until time.Time, builtIn []*profile.Profile,
) (Jobs, error) {
	o, err := jobOptions(web, builtIn)
	if err != nil {
		return Jobs{}, err
	}
	o.Until = until
	// The jobs may run under another name than the one that the filter gives.
	narrow := web.Scope.Keep(func(label string) bool { return !slices.Contains(web.RequestLabels(), label) })
	wide := web.Filter.Keep(func(label string) bool {
		return narrow.Mention(label) && !slices.Contains(applicationLabels, label)
	})
	var d *discovery
	var apps []*application
	for _, filter := range []promql.Matchers{wide, narrow} { // a shared server may hold too many for the first
		o.Filter = filter.String()
		if d, err = newDiscovery(api, o, builtIn); err != nil {
			return Jobs{}, err
		}
		if err = d.readMetricNames(ctx); err != nil {
			return Jobs{}, err
		}
		if apps, err = d.findLatest(ctx, profile.Jobs); err == nil {
			break
		}
	}
	if err != nil || len(apps) == 0 {
		return Jobs{}, err
	}
	for _, app := range apps {
		d.prefixes = append(d.prefixes, app.Prefix)
	}
	if err := d.readHistory(ctx, apps); err != nil {
		return Jobs{}, err
	}
	if apps, err = (copyFinder{d.api, d.history()}).drop(ctx, apps, d.hasGroups); err != nil {
		return Jobs{}, err
	}
	return d.chooseJobs(web, apps), nil
}

// jobOptions keeps of the requests' options what holds for jobs too.
func jobOptions(web *plan.Plan, builtIn []*profile.Profile) (plan.Options, error) {
	r, err := parse(web.Options, builtIn)
	if err != nil {
		return plan.Options{}, err
	}
	o := web.Resolved()
	o.Workload, o.Step, o.Measures, o.Profile, o.Design = string(profile.Jobs), r.Step, nil, "", ""
	if r.RequiredDesign() == fleet.Groups {
		o.Design = r.Design
	} else if web.Alone() {
		o.Design, o.Baseline, o.Candidate, o.Arms = string(fleet.OneGroup), "", "", ""
	}
	if own := r.profiles[0]; o.ProfileText != "" && own.Web != nil && own.Jobs == nil {
		o.ProfileText = ""
	}
	// An info metric that defines a group was read from the web's processes alone.
	ofAnyProcess := func(s promql.Selector) string {
		s.Matchers = slices.DeleteFunc(slices.Clone(s.Matchers), func(m *labels.Matcher) bool {
			return s.Metric != "" && slices.ContainsFunc(r.profiles, func(p *profile.Profile) bool {
				return p.Process.Web.String() == m.String()
			})
		})
		return s.Bare()
	}
	if !web.OneSided() {
		o.Baseline = ofAnyProcess(web.Sides[0].Selector)
	}
	if !web.OneSided() && o.Arms == "" {
		o.Candidate = ofAnyProcess(web.Sides[1].Selector)
	}
	return o, nil
}

func (d *discovery) chooseJobs(web *plan.Plan, apps []*application) (jobs Jobs) {
	slices.SortStableFunc(apps, func(a, b *application) int {
		return cmp.Compare(b.targets.perSecond(), a.targets.perSecond())
	})
	for _, app := range apps {
		_, err := d.pair([]*application{app})
		ours := slices.ContainsFunc(web.Targets, func(t plan.Labels) bool { return sameProgram(t, app.targets[0].labels) })
		var why string
		switch {
		case ours && err != nil && len(downOnCandidate(web, app)) > 0:
			jobs.LeftOut = append(jobs.LeftOut, result.Newf(result.JobsLeftOut, result.CannotTell,
				"The candidate has run no jobs, and its hosts for them are down: %s", format.Some(downOnCandidate(web, app))))
			continue
		case ours && err != nil:
			why = "they do not run in both groups, or lack the label that tells the groups apart"
		case ours:
			set := d.Options
			set.Filter = app.scope.String()
			if web.Split == "" || !app.targets.have(web.Split) {
				set.Split = plan.NoSplit
			}
			jobs.Sets = append(jobs.Sets, set)
			continue
		case err == nil && !web.OneSided():
			why = "their name is that of another application. Judge them with --workload jobs and --filter"
		default:
			continue
		}
		jobs.LeftOut = append(jobs.LeftOut,
			result.Newf(result.JobsLeftOut, result.Warning, "The jobs of %s are not compared: %s.", app.name(), why))
	}
	return jobs
}

// downOnCandidate names the candidate's hosts for jobs that fail their scrapes, as when its build cannot boot there.
func downOnCandidate(web *plan.Plan, app *application) []string {
	if web.OneSided() || web.Sides[1].Metric != "" {
		return nil
	}
	down := where(app.down.matching(web.Sides[1].Matchers), func(t *target) bool {
		return !slices.Contains(plan.Values(web.Targets, "job"), t.labels["job"])
	})
	return down.values("instance")
}

// sameProgram reports whether the labels of a web target and a job target differ only in their roles, as shop-web and
// shop-sidekiq do. A queue may follow the role, as in shop-sidekiq-mailers.
// A name that is only a role, such as sidekiq, fits any application of its environment.
func sameProgram(web, jobs plan.Labels) bool {
	isRole := func(word string) bool { return slices.Contains(roleWords, word) }
	name := func(parts []string) string { return strings.Join(slices.DeleteFunc(slices.Clone(parts), isRole), "-") }
	return !slices.ContainsFunc(applicationLabels, func(label string) bool {
		ours, parts := name(words(stem(label, web[label]))), words(stem(label, jobs[label]))
		role := slices.IndexFunc(parts, isRole)
		namesQueue := role > 0 && name(parts[:role]) == ours
		unnamed := (ours == "" || name(parts) == "") && !slices.Contains(environmentLabels, label)
		return name(parts) != ours && !namesQueue && !unnamed
	})
}
