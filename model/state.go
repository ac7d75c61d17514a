package model

import (
	"slices"
	"strings"

	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/present"
	"jitdash/internal/format"
)

// Headline returns the words in which a verdict is shown.
func (s State) Headline() string { return present.Headline(s) }

// State returns the most pressing verdict of all the results, and Unknown if
// there are none.
func (r Report) State() State {
	for _, state := range []State{Worse, Unknown, Undecided, Better, NoChange} {
		if slices.ContainsFunc(r.Results, func(r Result) bool { return r.Verdict.State == state }) {
			return state
		}
	}
	return Unknown
}

// Withheld returns the report with its figures intact and every verdict replaced
// by Unknown, for when the data is no longer current.
func (r Report) Withheld(reason string) Report {
	r.Results = slices.Clone(r.Results)
	for i := range r.Results {
		verdict := &r.Results[i].Verdict
		verdict.State, verdict.Reasons = Unknown, []string{reason}
		r.Results[i].Checks, r.Results[i].Progress = withheld(r.Results[i].Checks, reason), nil
		if r.Results[i].Best != nil {
			r.Results[i].Best, r.Results[i].Tied = new(false), false
		}
	}
	return r
}

// withheld makes the checks agree with the verdict: a query has failed, and no breach is current.
func withheld(checks []Check, reason string) []Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		if c.Code == string(judge.Queries) {
			checks[i] = Check{Code: c.Code, Standing: CannotTell, Text: reason}
		} else if c.Standing == Breached {
			checks[i].Standing = CannotTell
		}
	}
	return checks
}

// Name tells a result from the others of its report: "region=eu", "zjit" or "region=eu zjit".
// It is "" without a split or arms. Label values in it are raw.
func (r Result) Name() string { return strings.TrimSpace(format.Split(r.Split) + " " + r.Arm) }

// IsBest reports whether the result is that of the best arm.
func (r Result) IsBest() bool { return r.Best != nil && *r.Best }

// Find returns a comparison, for all routes if route is "", or nil.
func (r Result) Find(measure, stat, route string) *Comparison {
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		sameRoute := c.Route == nil && route == "" || c.Route != nil && *c.Route == route
		if c.Measure == measure && c.Stat == stat && sameRoute {
			return c
		}
	}
	return nil
}
