// Package config holds the settings of a run and reads them from the config
// file, from saved choices and from recordings. Flags fill the same Settings.
package config

import (
	"fmt"
	"reflect"
	"time"

	"jitdash/model"
	"jitdash/query"
)

// Settings are one layer of configuration. A zero field is not given.
type Settings struct {
	Source         string   `yaml:"source,omitempty"`
	HTTPConfigFile string   `yaml:"http_config_file,omitempty"`
	Headers        []string `yaml:"headers,omitempty"`

	// These are for metrics pages.
	Targets        string   `yaml:"targets,omitempty"`
	ScrapeInterval Duration `yaml:"scrape_interval,omitempty"`
	Record         string   `yaml:"record,omitempty"`
	Token          string   `yaml:"-"` // from JITDASH_TOKEN

	Comparison  `yaml:",inline"`
	Budgets     `yaml:",inline"`
	Preferences `yaml:",inline"`
}

// Comparison says what to compare.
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

// Budgets say how the comparison is judged.
type Budgets struct {
	MaxMemoryIncrease MemoryBudget `yaml:"max_memory_increase,omitempty" json:"max_memory_increase,omitempty"`
	MaxCrashes        Count        `yaml:"max_crashes,omitempty" json:"max_crashes,omitempty"`
	HostSpread        Percent      `yaml:"host_spread,omitempty" json:"host_spread,omitempty"`
	Require           Required     `yaml:"require,omitempty" json:"require,omitempty"`
}

// Preferences change no verdict.
type Preferences struct {
	Refresh Duration `yaml:"refresh,omitempty"`
	Timeout Duration `yaml:"timeout,omitempty"`
	Theme   string   `yaml:"theme,omitempty"`
	ASCII   *bool    `yaml:"ascii,omitempty"`
	Mouse   *bool    `yaml:"mouse,omitempty"`

	CorePrice Price `yaml:"core_price,omitempty"`
	GiBPrice  Price `yaml:"gib_price,omitempty"`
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
	if *d = Direction(text); *d != "higher" && *d != "lower" {
		return fmt.Errorf("better is %q, and must be higher or lower", text)
	}
	return nil
}

// NamesGroups reports whether the comparison says what the two sides are.
func (c Comparison) NamesGroups() bool {
	return c.Baseline != "" || c.Candidate != "" || c.Arms != "" || c.Deploy != ""
}

// Over returns s, with whatever it does not give taken from the layer below.
func (s Settings) Over(below Settings) Settings {
	if s.Deploy != "" {
		below.Baseline, below.Candidate, below.Arms, below.Design, below.Switched = "", "", "", "", ""
	} else if s.NamesGroups() {
		below.Deploy = ""
	}
	// Arms take the place of a candidate, and a candidate that of arms. Only in one layer does one narrow the other.
	if s.Arms != "" && s.Arms != below.Arms {
		below.Candidate, below.CandidateName = "", ""
	} else if s.Arms == "" && s.Candidate != "" {
		below.Arms = ""
	}
	// A name goes with its group.
	if s.Baseline != "" && s.Baseline != below.Baseline && below.Baseline != "" {
		below.BaselineName = ""
	}
	if s.Candidate != "" && s.Candidate != below.Candidate && below.Candidate != "" {
		below.CandidateName = ""
	}
	if s.Profile != "" {
		below.ProfileText = ""
	}
	fill(reflect.ValueOf(&s).Elem(), reflect.ValueOf(below))
	return s
}

func fill(into, from reflect.Value) {
	for i := range into.NumField() {
		if field := into.Field(i); field.Kind() == reflect.Struct {
			fill(field, from.Field(i))
		} else if field.IsZero() {
			field.Set(from.Field(i))
		}
	}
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
	if o.Since = c.Since.Before(end); c.Since != "" && !o.Since.Before(end) {
		return o, fmt.Errorf("--since (%s) is not before the end of the window (%s)",
			o.Since.Format(time.RFC3339), end.Format(time.RFC3339))
	}
	for _, m := range c.Measures {
		measure := query.Measure{Name: m.Name, Query: m.Query, Unit: m.Unit, HigherIsBetter: m.Better == "higher"}
		o.Measures = append(o.Measures, measure)
	}
	return o, o.Check()
}

// Experiment returns the budgets, with defaults for those not given.
func (b Budgets) Experiment() model.Experiment {
	e := model.DefaultExperiment()
	if b.HostSpread != "" {
		e.HostSpread = new(b.HostSpread.Or(0))
	}
	memory := valueOr(b.MaxMemoryIncrease, allowance{share: e.MaxMemoryIncrease}, parseMemoryBudget)
	e.MaxMemoryIncrease, e.MaxMemoryBytes, e.MaxCrashes = memory.share, memory.bytes, b.MaxCrashes.Or(e.MaxCrashes)
	e.Require = b.Require.Guardrails()
	return e
}
