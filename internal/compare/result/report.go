package result

import (
	"maps"
	"math"
	"slices"
)

// Report is the whole answer for one source, in the shape of the JSON report.
type Report struct {
	Schema  int      `json:"schema"`
	Source  Source   `json:"source"`
	Results []Result `json:"results"` // one per split, and within a split one per arm; see also All
	// Load is set by jitdash lab --load.
	Load *Load `json:"load,omitempty"`

	// Command repeats the report in a shell. It is "" where none would.
	Command string `json:"-"`
}

// State returns the most urgent verdict of all the results, and Unknown if there are none.
func (r Report) State() Standing {
	if len(r.Results) == 0 {
		return Unknown
	}
	byUrgency := func(a, b Result) int { return a.Verdict.State.Urgency() - b.Verdict.State.Urgency() }
	return slices.MaxFunc(r.Results, byUrgency).Verdict.State
}

// All returns the results, and after them those of their jobs. Splits may share one of those.
func (r Report) All() []Result {
	all := slices.Clone(r.Results)
	for _, web := range r.Results {
		listed := func(r Result) bool { return r.Beside && r.Name() == web.Jobs.Name() }
		if web.Jobs != nil && !slices.ContainsFunc(all, listed) {
			all = append(all, *web.Jobs)
		}
	}
	return all
}

// bestFirst ranks the verdicts of arms.
var bestFirst = []Standing{Better, NoChange, Undecided, Unknown, Worse}

// Arms returns the results that are arms, split by split. The best comes first, then those that pass, and
// within one verdict the greatest gain. An arm that must be rolled back comes last, however fast it is.
func (r Report) Arms() []Result {
	order := func(arm Result) []float64 {
		split := slices.IndexFunc(r.Results, func(first Result) bool { return maps.Equal(first.Split, arm.Split) })
		place, change := slices.Index(bestFirst, arm.Verdict.State), math.Inf(1)
		if arm.IsBest() {
			place = -1
		}
		if c := arm.Deciding(); c != nil && c.Change.Known() {
			change = float64(c.Change)
		}
		return []float64{float64(split), float64(place), change}
	}
	arms := slices.DeleteFunc(slices.Clone(r.Results), func(r Result) bool { return r.Arm == "" })
	slices.SortStableFunc(arms, func(a, b Result) int { return slices.Compare(order(a), order(b)) })
	return arms
}

// Withheld returns the report with its figures intact and every verdict replaced
// by Unknown, for when the data is no longer current.
func (r Report) Withheld(reason string) Report {
	r.Results = slices.Clone(r.Results)
	for i := range r.Results {
		r.Results[i].withhold(reason)
	}
	return r
}

// withhold makes the checks agree with the verdict: polling has failed, and no breach is current.
func (r *Result) withhold(reason string) {
	r.Verdict.State, r.Verdict.Reasons, r.Progress = Unknown, []string{reason}, nil
	if r.Best != nil {
		r.Best, r.Tied = new(false), false
	}
	if r.Jobs != nil {
		r.Jobs = new(*r.Jobs)
		r.Jobs.withhold(reason)
	}
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		switch c := &r.Checks[i]; {
		case c.Topic == AboutPolling:
			c.Standing, c.Text = CannotTell, reason
		case c.Standing == Breached:
			c.Standing = CannotTell
		}
	}
}
