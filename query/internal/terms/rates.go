package terms

import (
	"fmt"
	"slices"

	"github.com/prometheus/common/model"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// rate writes the rate of each of the side's series of a timer's part.
func (s side) rate(t plan.Timer, part plan.Part, match promql.Matchers) string {
	return s.rateOf(t, part, slices.Concat(match, s.matchers()))
}

// rateOf is rate for any series. A series that appears with a count of 1 has no rate until its next request,
// so under FirstCounts one that is new in a step gives all that it holds.
func (s side) rateOf(t plan.Timer, part plan.Part, matchers promql.Matchers) string {
	rate := t.Over("rate", part, s.RateWindow(), matchers)
	if !s.FirstCounts {
		return rate
	}
	before := fmt.Sprintf("last_over_time(%s[%s] offset %s)",
		t.Series(plan.Count, matchers), model.Duration(plan.MaxScrapeGap*s.Step), model.Duration(s.Step))
	reading := func(part plan.Part) string { return t.Over("last_over_time", part, s.RateWindow(), matchers) }
	// Counts of unknown age are not new: those of a target's first scrape, and more than a rare route could have.
	seconds := promql.Number(s.Step.Seconds())
	born := fmt.Sprintf("(%s <= %s unless %s) and ignoring (%s) %[3]s",
		reading(plan.Count), seconds, before, promql.Labels(s.RequestLabels()))
	if part != plan.Count {
		born = fmt.Sprintf("%s and ignoring (le) (%s)", reading(part), born)
	}
	return fmt.Sprintf("((%s) / %s or %s)", born, seconds, rate)
}
