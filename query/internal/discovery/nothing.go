package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// ErrNoKnownMetrics is the error for a server that has no requests or jobs of any application.
var ErrNoKnownMetrics = errors.New("no known metrics")

// ErrScrapedOnce is the error for an application whose requests have only one sample so far.
var ErrScrapedOnce = errors.New("too few samples: the application has been scraped only once")

// sampled is how often a family's total time was scraped, in windows of trafficWindow.
type sampled struct {
	*plan.Family
	windows    int     // that have a sample
	lastWindow float64 // the samples of a series in the last of them
}

// whyNoRate explains why a family that has samples gave no rate of requests.
func (s sampled) whyNoRate() error {
	name := s.Total.Metric(plan.Count)
	switch {
	case s.lastWindow < 2 && s.windows == 1:
		return fmt.Errorf("%w\nWait for a few more scrapes", ErrScrapedOnce)
	case s.lastWindow < 2:
		return fmt.Errorf("too few samples: %s has only one in the last %s that has any\n"+
			"Scrape it every minute or more often, or give an earlier --until", name, format.Duration(trafficWindow))
	case s.Total.Native:
		return fmt.Errorf("%s has no _sum and _count, and the server does not read it as a native histogram\n%s", name,
			strings.TrimSpace(s.Workload.Setup+" Export it as a summary or a histogram, or add the probe."))
	}
	return fmt.Errorf("%s has samples, but no rate could be read from them, and jitdash does not know why\n"+
		"Try rate(%[1]s[10m]) on the server", name)
}

// nothingFound explains why there is no application.
func (d *discovery) nothingFound(ctx context.Context) error {
	unrated, filter := d.unrated, d.filter
	hasSamples := func(s sampled) bool { return s.windows > 0 }
	if i := slices.IndexFunc(unrated, hasSamples); i >= 0 && len(d.foreign) == 0 {
		return unrated[i].whyNoRate()
	}
	var survey batch.Survey
	broken := d.askBroken(&survey, filter)
	if err := survey.Run(ctx, d.api, d.now()); err != nil {
		return err
	}
	unseen := d.unseen(broken, nil, nil)
	if len(filter) > 0 && len(unseen) == 0 {
		d.filter = nil
		if apps, err := d.findLatest(ctx, cmp.Or(d.kind, profile.Web)); err != nil || len(apps) > 0 {
			return cmp.Or(err, noMatch("--filter", promql.Selector{Matchers: filter}, apps))
		}
	}
	period := fmt.Sprintf("the %s before %s",
		format.Duration(d.Until.Sub(d.history().First).Truncate(time.Hour)), d.Until.Format(time.RFC3339))
	if len(d.metrics) == 0 {
		return fmt.Errorf("%w: the server has no samples in %s\nFor older data, give --until", ErrNoKnownMetrics, period)
	}
	work := map[bool]string{false: "a Ruby application", true: "Ruby jobs"}[d.kind == profile.Jobs]
	cause := fmt.Sprintf("none of the %d on the server is known as the latency of %s", len(d.metrics), work)
	if d.chosen != nil {
		cause = "the profile " + d.chosen.Name + " finds no " + d.chosen.Workload(d.kind).TotalTime.Metrics[0]
	}
	lines := append([]string{cause + " in " + period}, unseen...)
	if len(d.foreign) > 0 {
		lines = append(lines, "Left out as not Ruby: "+list(d.foreign)+". To compare one anyway, name its --profile.")
	}
	if i := slices.IndexFunc(unrated, func(s sampled) bool { return !hasSamples(s) && !s.Total.Native }); i >= 0 {
		lines = append(lines, fmt.Sprintf("%s is there, but no series of it has {%s}, as the profile %s expects.",
			unrated[i].Total.Metric(plan.Count), slices.Concat(unrated[i].Own(), filter), unrated[i].Profile.Name))
	}
	for _, p := range d.profiles {
		if w := p.Workload(d.kind); w != nil && w.Setup != "" && len(d.metrics.prefixes(p, w.Responses.Metric)) > 0 {
			lines = append(lines, w.Setup)
		}
	}
	advice := "Add the probe to the application (jitdash probe --install), or describe its metrics for --profile."
	if d.chosen == nil && d.metrics.hasProbe(d.profiles) {
		advice = "The probe is there, but has timed nothing: send the application some work other than health checks."
	}
	if len(unseen) == 0 {
		lines = append(lines, advice+" For older data, give --until.")
	}
	return fmt.Errorf("%w: %s", ErrNoKnownMetrics, strings.Join(lines, "\n"))
}

func (c catalog) hasProbe(profiles []*profile.Profile) bool {
	return slices.ContainsFunc(profiles, func(p *profile.Profile) bool {
		return p.Name == profile.Probe && slices.ContainsFunc(p.Signals[fleet.JITName], func(s profile.Source) bool {
			return len(c.prefixes(p, s.Metric)) > 0
		})
	})
}
