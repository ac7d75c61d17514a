package model

import "slices"

// Headline returns the words in which a verdict is shown.
func (s State) Headline() string {
	switch s {
	case Worse:
		return "ROLL BACK"
	case Undecided:
		return "KEEP WATCHING"
	case Better:
		return "FASTER"
	case NoChange:
		return "NO CHANGE"
	default:
		return "CANNOT TELL"
	}
}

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
	}
	return r
}

// Find returns a comparison, for all routes if route is "", or nil.
func (r Result) Find(measure, stat, route string) *Comparison {
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		if c.Measure == measure && c.Stat == stat && (c.Route == nil && route == "" || c.Route != nil && *c.Route == route) {
			return c
		}
	}
	return nil
}
