package plan

import (
	"cmp"
	"time"

	"jitdash/internal/compare/fleet"
)

// Options say what to compare. Discovery finds whatever is left empty.
type Options struct {
	Baseline, Candidate string // selectors
	// BaselineName and CandidateName are shown for the groups. By default they come from the selectors.
	BaselineName, CandidateName string

	// Arms is a label. Each of its values is compared with the one baseline. Candidate, if given, narrows them.
	Arms string

	Filter string // matchers for both groups
	Split  string // a label, or "none"

	Profile     string // a built-in profile's name, or a file
	ProfileText string // the YAML of a profile, in place of Profile
	Workload    string // "web" or "jobs"

	Deploy     time.Time // compares before with after
	FindDeploy bool      // the same, for the latest deploy in the data

	Design   string    // "groups", "history", "crossover", "workers" or "one_group"; by default it follows the data
	Switched time.Time // when the candidate's hosts were switched, if no label or gauge shows it

	Since  time.Time
	Until  time.Time // now by default
	Step   time.Duration
	Warmup time.Duration // 0 keeps warm-up in

	Measures []fleet.Extra

	IgnoreRoutes []string // are shown and do not decide; * stands for any text
}

// NoSplit is the Split that pools all fleets.
const NoSplit = "none"

// BeforeAfter reports whether one group is to be compared with its own past.
func (o Options) BeforeAfter() bool { return o.FindDeploy || !o.Deploy.IsZero() }

// RequiredDesign returns the design that the user asks for, or "".
func (o Options) RequiredDesign() fleet.Design {
	if o.Design == "auto" {
		return ""
	}
	return fleet.Design(o.Design)
}

// Resolved returns the options that repeat the comparison with nothing left to find.
func (p *Plan) Resolved() Options {
	o := p.Options
	o.Filter, o.Split = p.Scope.String(), cmp.Or(p.Split, NoSplit)
	o.Profile, o.Workload = p.Profile.Name, string(p.Kind)
	o.Deploy, o.FindDeploy, o.Since, o.Step = p.Deploy, false, p.Began, p.Step
	if o.Arms != "" && !p.OneSided() {
		o.Baseline = p.Sides[0].Bare()
	} else if !p.OneSided() {
		o.Baseline, o.Candidate = p.Sides[0].Bare(), p.Sides[1].Bare()
	}
	return o
}
