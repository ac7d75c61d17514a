package config

import (
	"fmt"
	"time"

	"jitdash/query"
)

// Comparison says what to compare, as the user typed it and as files keep it. Options resolves it.
type Comparison struct {
	Baseline  string `yaml:"baseline,omitempty" json:"baseline,omitempty"`
	Candidate string `yaml:"candidate,omitempty" json:"candidate,omitempty"`
	Arms      string `yaml:"arms,omitempty" json:"arms,omitempty"`

	BaselineName  string `yaml:"baseline_name,omitempty" json:"baseline_name,omitempty"`
	CandidateName string `yaml:"candidate_name,omitempty" json:"candidate_name,omitempty"`

	Filter   string    `yaml:"filter,omitempty" json:"filter,omitempty"`
	Split    string    `yaml:"split,omitempty" json:"split,omitempty"`
	Deploy   Deploy    `yaml:"deploy,omitempty" json:"deploy,omitempty"`
	Design   string    `yaml:"design,omitempty" json:"design,omitempty"`
	Switched Moment    `yaml:"switched,omitempty" json:"switched,omitempty"`
	Since    Moment    `yaml:"since,omitempty" json:"since,omitempty"`
	Until    Moment    `yaml:"until,omitempty" json:"until,omitempty"`
	Warmup   Duration  `yaml:"warmup,omitempty" json:"warmup,omitempty"`
	Step     Duration  `yaml:"step,omitempty" json:"step,omitempty"`
	Profile  string    `yaml:"profile,omitempty" json:"profile,omitempty"`
	Workload string    `yaml:"workload,omitempty" json:"workload,omitempty"`
	Measures []Measure `yaml:"measures,omitempty" json:"measures,omitempty"`

	IgnoreRoutes []string `yaml:"ignore_route,omitempty" json:"ignore_route,omitempty"`

	// ProfileText lets a recording carry the user's own profile.
	ProfileText string `yaml:"-" json:"profile_text,omitempty"`
}

// Measure is an extra figure given as PromQL.
type Measure struct {
	Name   string    `yaml:"name" json:"name"`
	Query  string    `yaml:"query" json:"query"`
	Unit   string    `yaml:"unit,omitempty" json:"unit,omitempty"`
	Better Direction `yaml:"better,omitempty" json:"better,omitempty"`
}

// Direction is "higher" or "lower".
type Direction string

// UnmarshalText checks and keeps the text.
func (d *Direction) UnmarshalText(text []byte) error {
	*d = Direction(text)
	if *d != "higher" && *d != "lower" {
		return fmt.Errorf("better is %q, and must be higher or lower", text)
	}
	return nil
}

// NamesGroups reports whether the comparison says what the two sides are.
func (c Comparison) NamesGroups() bool {
	return c.Baseline != "" || c.Candidate != "" || c.Arms != "" || c.Deploy != ""
}

// Options resolves the comparison's times against now, once.
func (c Comparison) Options(now time.Time) (query.Options, error) {
	o := query.Options{
		Baseline: c.Baseline, Candidate: c.Candidate, Arms: c.Arms, Filter: c.Filter, Split: c.Split,
		BaselineName: c.BaselineName, CandidateName: c.CandidateName,
		Profile: c.Profile, ProfileText: c.ProfileText, Workload: c.Workload,
		FindDeploy: c.Deploy == Auto, Deploy: Moment(c.Deploy).Before(now), Until: c.Until.Before(now),
		Step: c.Step.Or(0), Warmup: c.Warmup.Or(10 * time.Minute), IgnoreRoutes: c.IgnoreRoutes,
		Design: c.Design, Switched: c.Switched.Before(now),
	}
	end := now
	if !o.Until.IsZero() {
		end = o.Until.In(now.Location())
	}
	o.Since = c.Since.Before(end)
	if c.Since != "" && !o.Since.Before(end) {
		return o, fmt.Errorf("--since (%s) is not before the end of the window (%s)",
			o.Since.Format(time.RFC3339), end.Format(time.RFC3339))
	}
	for _, m := range c.Measures {
		measure := query.Measure{Name: m.Name, Query: m.Query, Unit: m.Unit, HigherIsBetter: m.Better == "higher"}
		o.Measures = append(o.Measures, measure)
	}
	return o, query.Check(o)
}

// comparisonOf is the reverse of Options, but for the extra measures.
func comparisonOf(o query.Options) Comparison {
	inMilliseconds := func(d time.Duration) Duration { return Duration(fmt.Sprintf("%dms", d.Milliseconds())) }
	return Comparison{
		Baseline: o.Baseline, Candidate: o.Candidate, Arms: o.Arms, Filter: o.Filter, Split: o.Split,
		BaselineName: o.BaselineName, CandidateName: o.CandidateName,
		Deploy: Deploy(At(o.Deploy)), Since: At(o.Since), Until: At(o.Until),
		Warmup: inMilliseconds(o.Warmup), Step: inMilliseconds(o.Step),
		Profile: o.Profile, ProfileText: o.ProfileText, Workload: o.Workload,
		IgnoreRoutes: o.IgnoreRoutes, Design: o.Design, Switched: At(o.Switched),
	}
}
