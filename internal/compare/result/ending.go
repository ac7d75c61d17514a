package result

import (
	"slices"
	"time"
)

// Ending says how a comparison ended. The result that carries it is of the one group that is left.
type Ending struct {
	// Since is when the group came to run as it does now.
	Since time.Time `json:"since"`
	// Text says how that is: "YJIT is off in 4 of 4 workers since 14:02".
	Text string `json:"text"`
	// Title dates Last: "Last result, as of 14:01; the comparison has ended". It is "" without one.
	Title string `json:"title,omitempty"`
	// Last holds the comparison as it stood before the change: one result, or one for each arm. It is empty if the
	// window does not reach back so far. Its verdicts are history, and count for nothing in Report.State.
	Last []Result `json:"last,omitempty"`
}

// Alone reports whether the result is of one group, with nothing to compare it with. The group is then the
// candidate, and every figure of the baseline and every change is missing.
func (r Result) Alone() bool { return r.Design == "one_group" }

// LastComparison returns the last results of a comparison that has ended, as a report of their own, and the title
// that must stand above it. The title is "" if there are none.
func (r Report) LastComparison() (last Report, title string) {
	last = Report{Schema: r.Schema, Source: r.Source}
	for _, now := range r.Results {
		if now.Ended != nil && len(now.Ended.Last) > 0 {
			last.Results, title = slices.Concat(last.Results, now.Ended.Last), now.Ended.Title
		}
	}
	return last, title
}
