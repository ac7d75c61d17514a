package discovery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// A target is stored twice when a pair of servers, or two jobs, scrape it. No label says so for sure:
// "replica" may number a host's workers, and "source" its scrapers. So the counters themselves are compared.

// maxCopyChecks bounds the queries that look for copies within one side.
const maxCopyChecks = 6

// copyFinder compares the counters of targets.
type copyFinder struct {
	api  *promapi.Client
	grid grid
}

// find finds the labels in which the copies of a target differ within a side.
func (c copyFinder) find(ctx context.Context, p *plan.Plan, pair pairing) error {
	for _, side := range pair.sides() {
		for _, twins := range suspectedCopies(p, side.targets.matching(p.Scope)) {
			labels := differing(twins[0].labels, twins[1].labels)
			if len(where(labels, func(label string) bool { return slices.Contains(p.Copies, label) })) == len(labels) {
				continue
			}
			if same, err := c.sameCounters(ctx, pair.app, twins); err != nil {
				return err
			} else if same {
				p.Copies = slices.Compact(slices.Sorted(slices.Values(append(p.Copies, labels...))))
			}
		}
	}
	if len(p.Copies) > 0 {
		p.Note("stored_twice", result.Info, "Some targets are stored more than once, under several "+
			"values of %s. Each request, error and crash is counted once.", format.Plain(strings.Join(p.Copies, " and ")))
	}
	return nil
}

// suspectedCopies pairs targets of one host. For each set of labels in which
// such pairs differ, it returns the pair that ran together longest.
func suspectedCopies(p *plan.Plan, all targets) [][2]*target {
	together := func(twins [2]*target) int { return twins[0].seen.and(twins[1].seen).count() }
	byHost, byLabels := map[string]targets{}, map[string][2]*target{}
	for _, t := range all {
		// Workers are never copies of each other.
		host := t.labels.Join(append([]string{p.HostLabel, p.Split}, p.Profile.Process.ID...), "\xff")
		for _, other := range byHost[host][:min(len(byHost[host]), maxCopyChecks)] {
			twins, labels := [2]*target{other, t}, strings.Join(differing(other.labels, t.labels), ",")
			if best, ok := byLabels[labels]; together(twins) > 0 && (!ok || together(twins) > together(best)) {
				byLabels[labels] = twins
			}
		}
		byHost[host] = append(byHost[host], t)
	}
	var suspects [][2]*target
	keys := slices.Sorted(maps.Keys(byLabels))
	slices.SortStableFunc(keys, func(a, b string) int { return strings.Count(a, ",") - strings.Count(b, ",") })
	for _, labels := range keys[:min(len(keys), maxCopyChecks)] {
		suspects = append(suspects, byLabels[labels])
	}
	return suspects
}

// differing returns the labels whose values differ, sorted.
func differing(a, b plan.Labels) []string {
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))))
	return where(slices.Compact(names), func(name string) bool { return a[name] != b[name] })
}

// drop leaves out each application that is another one's hosts, scraped by a second job.
// Of the two it keeps the one in which the groups can be told apart.
func (c copyFinder) drop(
	ctx context.Context, apps []*application, hasGroups func(*application) bool,
) ([]*application, error) {
	for _, app := range slices.Backward(slices.Clone(apps)) {
		for _, other := range apps {
			twins, covered := app.twinsIn(other)
			if other == app || !covered || hasGroups(app) && !hasGroups(other) {
				continue
			}
			if same, err := c.sameCounters(ctx, other, twins); err != nil {
				return nil, err
			} else if same {
				other.copies = append(other.copies, app.name())
				apps = where(apps, func(a *application) bool { return a != app })
				break
			}
		}
	}
	return apps, nil
}

// twinsIn reports whether another application has all of this one's hosts, and returns one host's target in each.
func (a *application) twinsIn(other *application) (twins [2]*target, covered bool) {
	if a.Total != other.Total || a.hostLabel != other.hostLabel {
		return twins, false
	}
	theirs := map[string]*target{}
	for _, t := range other.targets.current() {
		theirs[t.labels[a.hostLabel]] = t
	}
	for _, t := range a.targets.current() {
		twin := theirs[t.labels[a.hostLabel]]
		if twin == nil {
			return twins, false
		}
		if !covered || t.perSecond > twins[0].perSecond {
			twins, covered = [2]*target{t, twin}, true
		}
	}
	return twins, covered
}

// sameCounters reports whether two targets are readings of the same counters, by the
// seconds spent in the busiest routes while both were there.
func (c copyFinder) sameCounters(ctx context.Context, app *application, twins [2]*target) (bool, error) {
	byRequest := map[string][2][]fleet.Reading{}
	for i, t := range twins {
		var exact promql.Matchers
		for _, label := range append(slices.Sorted(maps.Keys(t.labels)), differing(twins[0].labels, twins[1].labels)...) {
			exact = append(exact, promql.OneOf(label, t.labels[label])...)
		}
		samples := fmt.Sprintf("%s[%ds]", app.Total.Series(plan.Sum, exact, app.busiest(5)), int(3*c.grid.Step.Seconds()))
		result, err := c.api.Query(ctx, samples, c.grid.begins(twins[0].seen.and(twins[1].seen).last()+1))
		if err != nil {
			return false, err
		}
		for _, series := range result.Series {
			key := plan.Labels(series.Labels).Join(app.RequestLabels(), "\xff")
			both := byRequest[key]
			both[i] = nil
			for _, point := range series.Points {
				both[i] = append(both[i], fleet.Reading(point))
			}
			for _, h := range series.Histograms {
				both[i] = append(both[i], fleet.Reading{Time: h.Time, Value: h.Sum})
			}
			byRequest[key] = both
		}
	}
	const skew = 1000 // ms between the clocks of two servers
	var agreement fleet.Agreement
	for _, both := range byRequest {
		agreement.Add(both[0], both[1], skew)
	}
	return agreement.Same(20), nil
}
