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
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// ErrNoKnownMetrics is the error for a server that has no requests or jobs of any application.
var ErrNoKnownMetrics = errors.New("no known metrics")

// nothingFound explains why there is no application.
func (d *discovery) nothingFound(ctx context.Context) error {
	if filter := d.filter; len(filter) > 0 {
		d.filter = nil
		if apps, err := d.findLatest(ctx, cmp.Or(d.kind, profile.Web)); err != nil || len(apps) > 0 {
			return cmp.Or(err, noMatch("--filter", promql.Selector{Matchers: filter}, apps))
		}
	}
	if d.scrapedOnce {
		return errors.New("too few samples: the application has been scraped only once\nWait for a few more scrapes")
	}
	period := fmt.Sprintf("the %s before %s",
		format.Duration(d.Until.Sub(d.history().First).Truncate(time.Hour)), d.Until.Format(time.RFC3339))
	if len(d.metrics) == 0 {
		return fmt.Errorf("%w: the server has no samples in %s\nFor older data, give --until", ErrNoKnownMetrics, period)
	}
	cause := fmt.Sprintf("none of the %d on the server is the latency of a Ruby application", len(d.metrics))
	if d.chosen != nil {
		cause = "the profile " + d.chosen.Name + " finds no " + d.chosen.Workload(d.kind).TotalTime.Metrics[0]
	}
	lines := []string{cause + " in " + period}
	if len(d.foreign) > 0 {
		lines = append(lines, "Left out as not Ruby: "+list(d.foreign)+". To compare one anyway, name its --profile.")
	}
	for _, p := range d.profiles {
		if w := p.Workload(d.kind); w != nil && w.Setup != "" && len(d.metrics.prefixes(p, w.Responses.Metric)) > 0 {
			lines = append(lines, w.Setup)
		}
	}
	advice := "Add the probe to the application (jitdash probe --install), or describe its metrics in a file for --profile."
	if d.chosen == nil && d.metrics.hasProbe(d.profiles) {
		advice = "The probe is there, but has timed nothing: send the application some work other than health checks."
	}
	return fmt.Errorf("%w: %s\n%s", ErrNoKnownMetrics, strings.Join(lines, "\n"), advice+" For older data, give --until.")
}

func (c catalog) hasProbe(profiles []*profile.Profile) bool {
	return slices.ContainsFunc(profiles, func(p *profile.Profile) bool {
		return p.Name == profile.Probe && slices.ContainsFunc(p.Signals[fleet.JITName], func(s profile.Source) bool {
			return len(c.prefixes(p, s.Metric)) > 0
		})
	})
}
